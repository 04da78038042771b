package comm

import (
	"bytes"

	"github.com/commopt/commopt/runtime/internal/node"
)

// reclaim comes before a call touches the user's buffers. Its error ends the
// job, since the other ranks would wait for what this one then leaves undone.
func (c *Comm) reclaim(read, written []byte) error {
	err := c.node.Reclaim(read, written)
	if err != nil {
		err = located(err)
		c.node.Fail(err)
	}
	return err
}

func (c *collective) reclaim(read, written []byte) {
	if c.err == nil {
		c.err = c.Comm.reclaim(read, written)
	}
}

// apart returns send, or a copy if it overlaps recv, for a call that writes to
// recv before it has read all of send.
func apart(send, recv []byte) []byte {
	if node.Overlap(send, recv) {
		return bytes.Clone(send)
	}
	return send
}
