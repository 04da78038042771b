package engine

import (
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A bundle collects some pushes, to send each peer one message.
type bundle struct {
	open      bool
	arcs      []*exchange.Arc // of those that are held back
	convoys   schedule.Convoys[follower]
	followers []follower // of those pushes
}

// A follower is a push of a later block.
type follower struct {
	share *Share
	arc   *exchange.Arc
	route *schedule.Route
}

// longestFollower bounds the bytes of a follower's share. A step over more hides a message, and a forecast keeps its arrays.
const longestFollower = 32 << 20

// Bundle holds back the pushes that follow, until Send.
func (x *Exec) Bundle() { x.world.bundle.open = true }

// Send sends them, with those that are likely to follow.
func (x *Exec) Send() {
	defer x.world.Recorder.Work().End()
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
func (s *Share) pushInConvoy(x *Exec, a *exchange.Arc, r *schedule.Route) *Copy {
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
	w.SendBundle()
	w.bundle.arcs = w.bundle.arcs[:0]
}
