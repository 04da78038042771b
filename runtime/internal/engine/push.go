package engine

import (
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// Push starts to bring what x.Pattern may read of s, and resets the pattern.
func (s *Share) Push(x *Exec, tag int) *Copy {
	if x.proxy != nil {
		defer x.Pattern.Reset()
		return x.proxy.Push(s, tag)
	}
	c := s.pushInConvoy(x, x.world.ArcIn(x.space, tag), s.patternRoute(x))
	// A dense copy is large, so an array keeps only those of the latest block that reads it.
	c.block = x.blocks
	for _, other := range s.copies {
		if other.block != x.blocks {
			other.ReleaseDense()
		}
	}
	return c
}

// patternRoute returns the route of x.Pattern, and resets that.
func (s *Share) patternRoute(x *Exec) *schedule.Route {
	defer s.world.Recorder.Work().End()
	defer x.Pattern.Reset()
	key := s.patternKey(x)
	x.world.step("the indices used by the block", key.With(s.id))
	return s.routeFor(x, key)
}

func (s *Share) patternKey(x *Exec) digest.Digest {
	return x.Pattern.Digest().With(uint64(x.print)).With(uint64(s.space.print))
}

func (s *Share) routeFor(x *Exec, key digest.Digest) *schedule.Route {
	return s.space.plans().routes.Get(key, func() *schedule.Route {
		return schedule.ClosedRoute(key, &x.Pattern, x.domain.space.Layout, x.domain.box, s.Layout)
	})
}
