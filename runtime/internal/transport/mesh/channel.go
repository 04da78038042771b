package mesh

import (
	"sync"
	"sync/atomic"

	"github.com/commopt/commopt/runtime/internal/wire"
)

// forwardLimit is the backlog at which a channel stops the links that forward
// into it. That cannot deadlock: in a tree no frame turns back, and a frame's
// destination always takes it.
const forwardLimit = 2 * wire.MaxPayload

// A channel is the frames on their way out to one neighbour, in order.
type channel struct {
	mesh     *Mesh
	peer     int
	process  atomic.Int32 // the peer's, if its memory is within reach
	lastUsed atomic.Int64 // by the mesh's clock

	mu      sync.Mutex
	link    *link // nil while there is no connection to write to
	queue   []wire.Frame
	next    int // the first frame of queue that is not fully written
	backlog int // the bytes in queue from there
	head    [wire.HeaderSize]byte
	written int     // of the piece of that frame that head describes
	stalled []*link // stopped by forwardLimit

	claimed bool          // by a connection, from its acceptance to its end
	freed   chan struct{} // closed when that claim ends
	dialing bool
}

func newChannel(m *Mesh, peer int) *channel { return &channel{mesh: m, peer: peer} }

func (c *channel) send(f *wire.Frame) {
	c.mu.Lock()
	c.submit(f)
	c.mu.Unlock()
}

// forward sends a frame that came by another link, and stops that link if too
// much is waiting.
func (c *channel) forward(f *wire.Frame, from *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.submit(f); c.backlog > forwardLimit && !from.paused.Swap(true) {
		c.stalled = append(c.stalled, from)
		from.pipe.attend()
	}
}

// submit writes f at once if it can, and queues it otherwise.
func (c *channel) submit(f *wire.Frame) {
	if c.mesh.plan.onDemand {
		c.touch()
		c.dialIfNeeded()
	}
	first := c.next == len(c.queue)
	if first && c.write(f) {
		f.Finish()
		return
	}
	f.Keep()
	if c.next > len(c.queue)/2 && len(c.queue) == cap(c.queue) {
		live := copy(c.queue, c.queue[c.next:])
		clear(c.queue[live:])
		c.queue, c.next = c.queue[:live], 0
	}
	c.queue = append(c.queue, *f)
	c.backlog += wire.HeaderSize + len(f.Payload)
	if first {
		c.setBlocked(true)
	}
}

// flush writes what it can of the queue.
func (c *channel) flush() (moved bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	backlog, written := c.backlog, c.written
	for ; c.next < len(c.queue); c.next++ {
		f := &c.queue[c.next]
		before := len(f.Payload)
		done := c.write(f)
		if c.backlog -= before - len(f.Payload); !done {
			break
		}
		c.backlog -= wire.HeaderSize + len(f.Payload)
		f.Finish()
		*f = wire.Frame{}
	}
	c.setBlocked(c.next < len(c.queue))
	if c.backlog <= forwardLimit/2 {
		for _, l := range c.stalled {
			l.paused.Store(false)
			l.pipe.attend()
		}
		c.stalled = c.stalled[:0]
	}
	return c.backlog != backlog || c.written != written
}

// write continues f, and reports whether all of it has been written. It stops
// after a piece of wire.MaxPayload, which it trims from f, so that other links
// get their turn during a long message.
func (c *channel) write(f *wire.Frame) (done bool) {
	l := c.link
	if l == nil {
		return false
	}
	piece := f.Payload[:min(len(f.Payload), wire.MaxPayload)]
	if c.written == 0 {
		f.Encode(&c.head, len(piece))
	}
	n, err := l.pipe.write(c.head[min(c.written, wire.HeaderSize):], piece[max(0, c.written-wire.HeaderSize):])
	if err != nil {
		c.detach()
		l.broke(err)
		return false
	}
	if c.written += n; c.written < wire.HeaderSize+len(piece) {
		return false
	}
	if c.written = 0; len(piece) < len(f.Payload) {
		f.Payload, f.Size = f.Payload[len(piece):], f.Size+int64(len(piece))
		return false
	}
	if f.Kind == wire.Bye {
		c.detach()
		l.noteBye()
	}
	return true
}

// detach stops writing to the link.
func (c *channel) detach() {
	c.setBlocked(false)
	c.link = nil
}

// setBlocked tells the link's driver whether to call flush when there is room.
func (c *channel) setBlocked(blocked bool) {
	if l := c.link; l != nil && l.blocked.Swap(blocked) != blocked {
		l.pipe.attend()
	}
}
