//go:build mpi

package mpi

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/wire"
)

const (
	// window bounds the open sends to one rank, since every poll goes through them.
	window = 16

	// leadSize is how much of a long payload goes with its header. Any will
	// make the decoder say where the rest belongs; this much keeps it aligned.
	leadSize = 64
)

// A parcel is a frame that could not be sent at once.
type parcel struct {
	wire.Frame
	users int // the queue, and the requests that read its payload
}

func (p *parcel) drop() {
	if p.users--; p.users == 0 {
		p.Finish()
	}
}

// Send implements transport.Transport.
func (c *Carrier) Send(f wire.Frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.peer(int(f.To))
	if len(p.queue) == 0 && p.sending < window && fitsSlot(f.Payload) {
		c.sendSlot(p, &f.Header, len(f.Payload), f.Payload)
		f.Finish()
		return
	}
	f.Keep()
	p.queue = append(p.queue, &parcel{Frame: f, users: 1})
	c.flush(p)
}

func fitsSlot(payload []byte) bool { return wire.HeaderSize+len(payload) <= slotSize }

// flush sends what the window allows, in pieces of at most wire.MaxPayload.
func (c *Carrier) flush(p *peer) {
	for len(p.queue) > 0 && p.sending < window {
		next := p.queue[0]
		piece := next.Payload[:min(len(next.Payload), wire.MaxPayload)]
		if fitsSlot(piece) {
			c.sendSlot(p, &next.Header, len(piece), piece)
		} else {
			c.sendSlot(p, &next.Header, len(piece), piece[:leadSize])
			c.sendBody(p, next, piece[leadSize:])
		}
		if len(piece) < len(next.Payload) {
			next.Payload, next.Size = next.Payload[len(piece):], next.Size+int64(len(piece))
			continue
		}
		p.queue[0], p.queue = nil, p.queue[1:]
		next.drop()
	}
}

func (c *Carrier) sendSlot(p *peer, h *wire.Header, length int, lead []byte) {
	r := c.newRequest(p)
	if r.slot == nil {
		r.slot = newSlot()
	}
	h.Encode((*[wire.HeaderSize]byte)(r.slot[:]), length)
	c.start(r, r.slot[:wire.HeaderSize+copy(r.slot[wire.HeaderSize:], lead)], slotTag)
}

func (c *Carrier) sendBody(p *peer, of *parcel, body []byte) {
	r := c.newRequest(p)
	r.parcel = of
	of.users++
	r.pinner.Pin(&body[0])
	c.start(r, body, bodyTag)
}

func (c *Carrier) start(r *request, data []byte, tag int) {
	if r.peer.sending++; c.stopped {
		return
	}
	if done, err := send(r.number, data, r.peer.rank, tag); err != nil {
		c.fail(fmt.Errorf("sending to rank %d: %w", r.peer.rank, err))
	} else if done {
		c.sent(r)
	}
}

func (c *Carrier) sent(r *request) {
	if r.peer.sending--; r.parcel != nil {
		r.parcel.drop()
	}
	c.release(r)
}
