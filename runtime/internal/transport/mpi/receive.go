//go:build mpi

package mpi

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// move polls once and acts on what it finds, unless someone else is at it.
func (c *Carrier) move() (moved bool) {
	if !c.reading.TryLock() {
		return false
	}
	defer c.reading.Unlock()
	slot, from, moved := c.collect()
	for _, p := range c.received {
		p.check(p.resume())
	}
	if from != nil {
		from.check(from.take(slot))
	}
	return moved
}

// collect is the part of move that calls MPI. Delivery, which may send, is not.
func (c *Carrier) collect() (slot []byte, from *peer, moved bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.received, c.done = c.received[:0], c.done[:0]; c.stopped {
		return nil, nil, false
	}
	open := len(c.requests)
	if len(c.vacant) == open {
		open = 0
	}
	slot, source, completed, err := poll(open)
	if err != nil {
		c.fail(err)
	}
	for _, number := range completed {
		c.done = append(c.done, c.requests[number])
	}
	for _, r := range c.done {
		if p := r.peer; r.receives {
			c.received = append(c.received, p)
			c.release(r)
		} else {
			c.sent(r)
			c.flush(p)
		}
	}
	if slot != nil {
		from = c.peer(source)
	}
	return slot, from, slot != nil || len(c.done) > 0
}

// take decodes a slot, and asks for the body that it lacks.
func (p *peer) take(slot []byte) error {
	if p.awaiting {
		p.held = append(p.held, buffer.Clone(slot))
		return nil
	}
	if err := p.decoder.Feed(slot); err != nil {
		return err
	}
	body := p.decoder.Missing()
	if p.awaiting = len(body) > 0; !p.awaiting {
		return nil
	}
	c := p.carrier
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return nil
	}
	r := c.newRequest(p)
	r.receives = true
	r.pinner.Pin(&body[0])
	return receive(r.number, body, p.rank)
}

// resume delivers the frame whose body has come, and those that it held up.
func (p *peer) resume() error {
	p.awaiting = false
	err := p.decoder.Filled(len(p.decoder.Missing()))
	for err == nil && !p.awaiting && len(p.held) > 0 {
		slot := p.held[0]
		p.held[0], p.held = nil, p.held[1:]
		err = p.take(slot.Bytes)
		slot.Release()
	}
	return err
}

func (p *peer) check(err error) {
	if c := p.carrier; err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.fail(fmt.Errorf("receiving from rank %d: %w", p.rank, err))
	}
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
