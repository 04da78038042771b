package engine

import (
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
)

// A draft is a letter that is being written in its message.
type draft struct {
	element.Scatter
	message *buffer.Buffer
	room    int
	last    int // the length of the one before it
}

func (d *draft) grow(room, size int) {
	d.room, d.Size = (room+1)&^1, size
	b, pairs := newMessage[byte](envelope{}, d.room/2*element.PairSize(size))
	copy(pairs, d.Bytes)
	d.message.Release()
	d.message, d.Bytes = b, pairs
}

// seal returns the message, and leaves d empty.
func (d *draft) seal(header envelope) *buffer.Buffer {
	b := d.message
	header.version = uint64(d.N)
	*headerOf[envelope](b) = header
	b.Bytes = b.Bytes[:element.SizeOf[envelope]()+(d.N+1)/2*element.PairSize(d.Size)]
	*d = draft{last: d.N}
	return b
}
