//go:build mpi

package mpi

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/wire"
)

// window bounds the slots that one rank can keep busy, so that a slow one does
// not hold up the messages to others.
const window = 8

// A slot holds one outgoing message. It is busy until the receiver's MPI has
// taken that, which waits for no slot there, so ranks cannot block each other.
type slot struct {
	number int
	memory *[slotSize]byte
	to     *peer
	frame  *queued // of which it holds a piece, if that was queued
}

// A queued frame is finished only when MPI has sent all of it. A sender that
// lent the payload polls until then; once it computes, MPI is seldom called.
type queued struct {
	wire.Frame
	copied int // bytes of the payload
	users  int // the queue, and the slots
}

func (q *queued) drop() {
	if q.users--; q.users == 0 {
		q.Finish()
	}
}

// Send implements transport.Transport.
func (c *Carrier) Send(f wire.Frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.peer(int(f.To))
	if len(p.queue) == 0 && p.sending < window && c.hasSlot() && len(f.Payload) <= pieceSize && f.Lender == nil {
		s := c.occupy(p)
		c.start(s, s.begin(&f.Header, len(f.Payload), f.Payload))
		f.Finish()
		return
	}
	f.Keep()
	p.queue = append(p.queue, &queued{Frame: f, users: 1})
	c.offerTurn(p)
	c.flush()
}

func (c *Carrier) offerTurn(p *peer) {
	if !p.hasTurn && len(p.queue) > 0 && p.sending < window {
		p.hasTurn, c.turns = true, append(c.turns, p)
	}
}

// flush sends a piece to each peer in turn, while there are slots.
func (c *Carrier) flush() {
	for len(c.turns) > 0 && c.hasSlot() {
		p := c.turns[0]
		p.hasTurn, c.turns = false, c.turns[1:]
		c.sendPiece(p)
		c.offerTurn(p)
	}
}

// sendPiece starts a new frame after every wire.MaxPayload, which pieceSize divides.
func (c *Carrier) sendPiece(p *peer) {
	q, s := p.queue[0], c.occupy(p)
	rest := q.Payload[q.copied:]
	piece := rest[:min(len(rest), pieceSize)]
	var length int
	if q.copied%wire.MaxPayload == 0 {
		h := q.Header
		h.Size += int64(q.copied)
		length = s.begin(&h, min(len(rest), wire.MaxPayload), piece)
	} else {
		length = copy(s.memory[:], piece)
	}
	s.frame = q
	q.users++
	if q.copied += len(piece); q.copied == len(q.Payload) {
		p.queue[0], p.queue = nil, p.queue[1:]
		q.drop()
	}
	c.start(s, length)
}

// begin fills s with the start of a frame that has total bytes of payload.
func (s *slot) begin(h *wire.Header, total int, piece []byte) (length int) {
	h.Encode((*[wire.HeaderSize]byte)(s.memory[:]), total)
	return wire.HeaderSize + copy(s.memory[wire.HeaderSize:], piece)
}

func (c *Carrier) start(s *slot, length int) {
	if c.stopped {
		return
	}
	if done, err := send(s.number, length, s.to.rank); err != nil {
		c.fail(fmt.Errorf("sending to rank %d: %w", s.to.rank, err))
	} else if done {
		c.vacate(s)
	}
}

func (c *Carrier) hasSlot() bool { return len(c.vacant) > 0 || len(c.slots) < outgoingSlots }

// occupy takes the slot that was used last, which is likeliest to be in the cache.
func (c *Carrier) occupy(to *peer) *slot {
	if len(c.vacant) == 0 {
		s := &slot{number: len(c.slots), memory: outgoing(len(c.slots))}
		c.slots, c.vacant = append(c.slots, s), append(c.vacant, s)
	}
	s := c.vacant[len(c.vacant)-1]
	c.vacant, s.to = c.vacant[:len(c.vacant)-1], to
	to.sending++
	return s
}

func (c *Carrier) vacate(s *slot) {
	if s.frame != nil {
		s.frame.drop()
	}
	s.frame, c.vacant = nil, append(c.vacant, s)
	s.to.sending--
	c.offerTurn(s.to)
}
