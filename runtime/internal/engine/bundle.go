package engine

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/message"
)

// A bundle collects some pushes, to send each peer one message. That has the tag of the first with something for the peer.
type bundle struct {
	open            bool
	last            *arc
	sends, receives []leg
	parts           []*buffer.Buffer
	idle            []*joint
}

// A leg is one of the sends or the parts of a copy's route.
type leg struct {
	*Copy
	peer, at int
}

// A joint is a message with parts for several copies.
type joint struct {
	Expected
	parts []*buffer.Buffer // once it has arrived
	left  int
}

// Bundle holds back the pushes that follow, until Send.
func (x *Exec) Bundle() { x.world.bundle.open = true }

// Send sends them.
func (x *Exec) Send() {
	defer x.world.recorder.Work().End()
	x.world.sendBundle()
	x.world.bundle.open = false
}

// bundles reports whether a leg of n elements is held back. A long one is not worth its copies.
func (c *Copy) bundles(n int) bool {
	t := c.share.Type
	return c.share.world.bundle.last != nil && t.Row == nil && n*t.Size <= 1<<20
}

func (w *World) sendBundle() {
	b := &w.bundle
	b.receives, b.sends, b.last = byPeer(b.receives, w.expectLegs), byPeer(b.sends, w.postLegs), nil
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

func (w *World) postLegs(legs []leg) {
	parts := w.bundle.parts[:0]
	for _, l := range legs {
		parts = append(parts, l.pack(l.at))
	}
	all := parts[0]
	if w.bundle.parts = parts; len(legs) > 1 {
		for k, l := range legs[1:] { // each arc is charged its own bytes
			l.arc.bytes.Add(int64(len(parts[k+1].Bytes)))
			legs[0].arc.bytes.Add(-int64(len(parts[k+1].Bytes)))
		}
		all = message.Bundle(w.now(), parts)
	}
	clear(parts)
	w.post(legs[0].arc, unasked, legs[0].peer, all)
}

func (w *World) expectLegs(legs []leg) {
	e, idle := w.expect(legs[0].arc, unasked, legs[0].peer), w.bundle.idle
	if len(legs) > 1 {
		if len(idle) == 0 {
			idle = append(idle, new(joint))
		}
		j := idle[len(idle)-1]
		j.Expected, j.left, j.parts, e.joint, w.bundle.idle = e, len(legs), j.parts[:0], j, idle[:len(idle)-1]
	}
	for k, l := range legs {
		e.part = k
		l.expected[l.at] = e
	}
}

// partOf waits for a joint, and takes one of its parts.
func (w *World) partOf(j *joint, part int) (b *buffer.Buffer) {
	if len(j.parts) == 0 {
		j.parts = message.Unbundle(j.parts, w.receive(j.Expected))
	}
	if b, j.parts[part], j.left = j.parts[part], nil, j.left-1; j.left == 0 {
		w.bundle.idle = append(w.bundle.idle, j)
	}
	return b
}
