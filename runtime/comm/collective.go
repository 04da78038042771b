package comm

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// A collective is one rank's part in one collective call. Its messages have a
// context apart from the user's, and a tag made of the call's number and kind,
// so ranks in different calls cannot take each other's data. The number wraps,
// which is harmless: messages with one tag are matched in the order of the calls.
//
// Its steps do nothing once one has failed, so an algorithm checks err once.
type collective struct {
	*Comm
	tag      int
	elements wire.Type
	err      error
}

type collectiveKind int

const (
	barrierKind collectiveKind = iota
	bcastKind
	reduceKind
	allreduceKind
	scanKind
	gatherKind
	scatterKind
	allgatherKind
	alltoallKind
	directAlltoallKind

	kindBits = 4
)

func begin[T any](c *Comm, kind collectiveKind) (call collective) {
	elements, err := typeOf[T]()
	call.init(c, kind, elements, err)
	return call
}

func (c *collective) init(comm *Comm, kind collectiveKind, elements wire.Type, err error) {
	c.Comm, c.tag, c.elements, c.err = comm, int(comm.collectives.Add(1)<<kindBits&MaxTag)|int(kind), elements, err
	if err == nil {
		c.err = comm.node.Err()
	}
}

func (c *collective) fail(format string, args ...any) {
	if c.err == nil {
		c.err = located(fmt.Errorf(format, args...))
	}
}

func (c *collective) checkRoot(root int) {
	if uint(root) >= uint(c.size) {
		c.fail("root %d is out of range: the communicator has ranks 0 to %d", root, c.size-1)
	}
}

func (c *collective) checkLength(name string, length, want int) {
	if length != want {
		c.fail("%s has %d elements, and needs %d", name, length, want)
	}
}

// checkCount fails the call unless a rank's part has the expected size in bytes.
func (c *collective) checkCount(from, size, want int) {
	if size != want {
		c.fail("ranks disagree on a count: rank %d gave %d elements where rank %d expects %d",
			from, size/c.elements.Size(), c.rank, want/c.elements.Size())
	}
}

func (c *collective) startSend(r *node.Request, data []byte, to int) {
	if c.err == nil {
		c.node.Send(r, node.Standard, c.context|node.Collective, c.group.jobRank(to), c.tag, c.elements, data)
	}
}

func (c *collective) startReceive(r *node.Request, into []byte, from int) {
	if c.err == nil {
		c.node.Receive(r, c.context|node.Collective, c.group.jobRank(from), c.tag, c.elements, into)
	}
}

// finish waits for a request even after a failure, since it may hold the
// caller's memory.
func (c *collective) finish(r *node.Request) {
	if r.Succeeded() {
		return
	}
	err := r.Wait()
	if err == nil && r.Result.Err != nil {
		if err = r.Result.Err; errors.Is(err, ErrTruncated) {
			err = fmt.Errorf("ranks disagree on a count: %w", ErrTruncated)
		}
		err = located(err)
	}
	c.err = cmp.Or(c.err, err)
}

func (c *collective) finishReceive(r *node.Request, into []byte, from int) {
	c.finish(r)
	c.checkCount(from, r.Result.Size, len(into))
}

func (c *collective) send(data []byte, to int) {
	var r node.Request
	c.startSend(&r, data, to)
	c.finish(&r)
}

func (c *collective) receive(into []byte, from int) {
	var r node.Request
	if c.err == nil {
		c.node.ReceiveSoon(&r, c.context|node.Collective, c.group.jobRank(from), c.tag, c.elements, into)
	}
	c.finishReceive(&r, into, from)
}

// receiveSized returns a message of any length, or nil if the call has failed.
func (c *collective) receiveSized(from int) *node.Buffer {
	var r node.Request
	if c.err == nil {
		c.node.ReceiveSized(&r, c.context|node.Collective, c.group.jobRank(from), c.tag, c.elements)
	}
	if c.finish(&r); c.err != nil {
		return nil
	}
	return r.Result.Buffer
}

// exchange sends first, so that the message travels while the receive is posted.
func (c *collective) exchange(data []byte, to int, into []byte, from int) {
	var out node.Request
	c.startSend(&out, data, to)
	c.receive(into, from)
	c.finish(&out)
}

// release pools a buffer, unless a failed job's transfer may still be using it.
func (c *collective) release(b *node.Buffer) {
	if c.err == nil {
		b.Release()
	}
}

// shifted returns the rank that is distance places after this one, around the ring.
func (c *collective) shifted(distance int) int { return (c.rank + distance + c.size) % c.size }

// span places this rank in the binomial tree of root. Counting from the root,
// its subtree is the ranks from its own to before its own plus span, as far as
// they exist: its children are each smaller power of two ahead of it, and its
// parent is span behind.
func (c *collective) span(root int) (span, ranksAhead int) {
	place := c.shifted(-root)
	for span = 1; span < c.size && place&span == 0; {
		span *= 2
	}
	return span, c.size - 1 - place
}

// Barrier returns once every rank of c has called it. Like every collective, it
// must be called by all ranks of c in the same order, by one goroutine at a time.
func (c *Comm) Barrier() error {
	call := begin[byte](c, barrierKind)
	for distance := 1; distance < c.size; distance *= 2 {
		call.exchange(nil, call.shifted(distance), nil, call.shifted(-distance))
	}
	if c.rank == 0 {
		c.node.Stats().Barriers.Add(1)
	}
	return call.err
}

// Bcast copies root's buf into every other rank's, which must be as long.
func Bcast[T any](c *Comm, buf []T, root int) error {
	call := begin[T](c, bcastKind)
	data := bytesOf(buf)
	if call.checkRoot(root); c.rank == root {
		call.reclaim(data, nil)
	} else {
		call.reclaim(nil, data)
	}
	if call.err != nil {
		return call.err
	}
	span, ahead := call.span(root)
	if c.rank != root {
		call.receive(data, call.shifted(-span))
	}
	for child := span / 2; child > 0; child /= 2 {
		if child <= ahead {
			call.send(data, call.shifted(child))
		}
	}
	return call.err
}
