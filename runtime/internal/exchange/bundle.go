package exchange

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/message"
)

// A Bundle holds back some messages, to send each peer one. That has the tag of the first with something for the peer.
type Bundle struct {
	sends, receives []leg
	parts           []*buffer.Buffer
	idle            []*joint
}

// A leg is a message that is held back, or the receive for one.
type leg struct {
	arc     *Arc
	peer    int
	message *buffer.Buffer
	into    *Expected
}

// A joint is a message with several parts.
type joint struct {
	Expected
	parts []*buffer.Buffer // once it has arrived
	left  int
}

// Post takes over a message that goes unasked.
func (b *Bundle) Post(a *Arc, to int, m *buffer.Buffer) {
	b.sends = append(b.sends, leg{arc: a, peer: to, message: m})
}

// Expect has SendBundle set the receive for one.
func (b *Bundle) Expect(a *Arc, from int, into *Expected) {
	b.receives = append(b.receives, leg{arc: a, peer: from, into: into})
}

// SendBundle sends what has been held back, as messages of the latest step.
func (end *End) SendBundle() {
	b := &end.Bundle
	b.receives, b.sends = byPeer(b.receives, end.expectLegs), byPeer(b.sends, end.postLegs)
}

// byPeer visits the legs of each, and returns none.
func byPeer(legs []leg, visit func([]leg)) []leg {
	slices.SortStableFunc(legs, func(a, b leg) int { return a.peer - b.peer })
	for lo, hi := 0, 1; hi <= len(legs); hi++ {
		if hi == len(legs) || legs[hi].peer != legs[lo].peer {
			visit(legs[lo:hi])
			lo = hi
		}
	}
	clear(legs)
	return legs[:0]
}

func (end *End) postLegs(legs []leg) {
	parts := end.Bundle.parts[:0]
	for _, l := range legs {
		parts = append(parts, l.message)
	}
	all := message.Stamped(parts[0], end.Now())
	if end.Bundle.parts = parts; len(legs) > 1 {
		for k, l := range legs[1:] { // each arc is charged its own bytes
			l.arc.bytes.Add(int64(len(parts[k+1].Bytes)))
			legs[0].arc.bytes.Add(-int64(len(parts[k+1].Bytes)))
		}
		all = message.Bundle(end.Now(), parts)
	}
	clear(parts)
	end.Post(legs[0].arc, Unasked, legs[0].peer, all)
}

func (end *End) expectLegs(legs []leg) {
	e, idle := end.Expect(legs[0].arc, Unasked, legs[0].peer), end.Bundle.idle
	if len(legs) > 1 {
		if len(idle) == 0 {
			idle = append(idle, new(joint))
		}
		j := idle[len(idle)-1]
		j.Expected, j.left, j.parts, e.joint, end.Bundle.idle = e, len(legs), j.parts[:0], j, idle[:len(idle)-1]
	}
	for k, l := range legs {
		e.part = k
		*l.into = e
	}
}

// partOf waits for a joint, and takes one of its parts.
func (end *End) partOf(j *joint, part int) (b *buffer.Buffer) {
	if len(j.parts) == 0 {
		j.parts = message.Unbundle(j.parts, end.Receive(j.Expected))
	}
	if b, j.parts[part], j.left = j.parts[part], nil, j.left-1; j.left == 0 {
		end.Bundle.idle = append(end.Bundle.idle, j)
	}
	return b
}
