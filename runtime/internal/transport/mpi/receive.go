//go:build mpi

package mpi

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/wire"
)

// move polls once and acts on what it finds, unless someone else is at it.
func (c *Carrier) move() (moved bool) {
	if !c.reading.TryLock() {
		return false
	}
	defer c.reading.Unlock()
	message, from, moved := c.collect()
	if from == nil {
		return moved
	}
	if err := from.decoder.Feed(message); err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.fail(fmt.Errorf("receiving from rank %d: %w", from.rank, err))
	}
	return true
}

// collect is the part of move that calls MPI. Delivery, which may send, is not.
func (c *Carrier) collect() (message []byte, from *peer, sent bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return nil, nil, false
	}
	watched := len(c.slots)
	if len(c.vacant) == watched {
		watched = 0
	}
	message, source, completed, err := poll(watched)
	if err != nil {
		c.fail(err)
	}
	for _, number := range completed {
		c.vacate(c.slots[number])
	}
	c.flush()
	if message != nil {
		from = c.peer(source)
	}
	return message, from, len(completed) > 0
}

// Place implements wire.Handler.
func (p *peer) Place(h *wire.Header, length int) ([]byte, error) {
	if h.Kind != wire.Data {
		return nil, nil
	}
	return p.carrier.sink.Place(*h, length)
}

// Handle implements wire.Handler.
func (p *peer) Handle(f *wire.Frame) error {
	if int(f.From) != p.rank || int(f.To) != p.carrier.world.Rank {
		return fmt.Errorf("%w: the way from rank %d to rank %d is not by here", wire.ErrMalformed, f.From, f.To)
	}
	p.carrier.sink.Deliver(*f)
	return nil
}
