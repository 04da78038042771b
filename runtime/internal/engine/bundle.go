package engine

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A bundle collects some pushes, to send each peer one message. That has the tag of the first with something for the peer.
type bundle struct {
	open            bool
	arcs            []*arc // of those that are held back
	convoys         schedule.Convoys[follower]
	followers       []follower // of those pushes
	sends, receives []leg
	parts           []*buffer.Buffer
	idle            []*joint
}

// A follower is a push of a later block.
type follower struct {
	share *Share
	arc   *arc
	route *schedule.Route
}

// longestFollower bounds the bytes of a follower's share. A step over more hides a message, and a forecast keeps its arrays.
const longestFollower = 32 << 20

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

// Send sends them, with those that are likely to follow.
func (x *Exec) Send() {
	defer x.world.recorder.Work().End()
	b := &x.world.bundle
	for _, f := range b.followers {
		if f.share.keptCopy(f.route) == nil {
			f.share.push(f.arc, f.route).foreseen = true
		}
	}
	x.world.sendBundle()
	b.open, b.followers = false, nil
}

// pushInConvoy is push for a block's own call.
func (s *Share) pushInConvoy(x *Exec, a *arc, r *schedule.Route) *Copy {
	b, c := &s.world.bundle, s.keptCopy(r)
	if c != nil && !c.foreseen || x.Apart || r.Relayed || s.Type.Row != nil || s.Len()/s.Ranks()*s.Type.Size > longestFollower {
		return s.push(a, r)
	} else if !b.convoys.Follow(follower{s, a, r}, s.changed) && len(b.followers) == 0 {
		b.followers = b.convoys.Lead(r.Key.With(s.id).Ints(a.Tag))
	}
	if len(b.followers) > 0 && !b.open {
		x.Bundle()
		defer x.Send()
	}
	c = s.push(a, r)
	c.foreseen = false
	return c
}

// bundles reports whether a leg of n elements is held back. A long one is not worth its copies.
func (c *Copy) bundles(n int) bool {
	t := c.share.Type
	return len(c.share.world.bundle.arcs) > 0 && t.Row == nil && n*t.Size <= 1<<20
}

func (w *World) sendBundle() {
	b := &w.bundle
	b.receives, b.sends, b.arcs = byPeer(b.receives, w.expectLegs), byPeer(b.sends, w.postLegs), b.arcs[:0]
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
