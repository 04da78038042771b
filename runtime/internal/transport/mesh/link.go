package mesh

import (
	"fmt"
	"sync/atomic"

	"github.com/commopt/commopt/runtime/internal/wire"
)

// A link is one connection to a neighbour. It handles the frames that come by it.
type link struct {
	mesh    *Mesh
	channel *channel // to the same neighbour
	pipe    pipe
	decoder *wire.Decoder

	paused  atomic.Bool // it is not to be read: see forwardLimit
	blocked atomic.Bool // its channel waits for room to write
	broken  atomic.Bool

	leaving  atomic.Bool  // its channel has taken a Bye for it
	heardBye atomic.Bool  // nothing more will come
	byes     atomic.Int32 // written and heard
}

// Place implements wire.Handler.
func (l *link) Place(h *wire.Header, length int) ([]byte, error) {
	if h.Kind != wire.Data || int(h.To) != l.mesh.rank {
		return nil, nil
	}
	return l.mesh.sink.Place(*h, length)
}

// Handle implements wire.Handler.
func (l *link) Handle(f *wire.Frame) error {
	m := l.mesh
	if m.channels[f.From] != l.channel || m.channels[f.To] == l.channel {
		return fmt.Errorf("%w: the way from rank %d to rank %d is not by here", wire.ErrMalformed, f.From, f.To)
	}
	switch {
	case f.Kind == wire.Bye:
		return l.onBye()
	case int(f.To) != m.rank:
		m.channels[f.To].forward(f, l)
	default:
		if m.plan.onDemand {
			l.channel.touch()
		}
		m.sink.Deliver(*f)
	}
	return nil
}

// broke reports the link's first error. The end of the stream is none after a Bye.
func (l *link) broke(err error) {
	if !l.broken.Swap(true) && !l.heardBye.Load() {
		l.mesh.fail(fmt.Errorf("lost the connection to rank %d: %w", l.channel.peer, err))
	}
}

// close ends the connection. With linger, what was written is still delivered.
func (l *link) close(linger bool) {
	c := l.channel
	c.mu.Lock()
	if c.link == l {
		c.detach()
	}
	c.mu.Unlock()
	l.pipe.close(linger)
}
