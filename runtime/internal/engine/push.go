package engine

import (
	"fmt"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// Push starts to bring what x.Pattern may read of s, and resets the pattern.
func (s *Share) Push(x *Exec, tag int) *Copy {
	return s.push(x.world.arcIn(x.space, tag), s.patternRoute(x))
}

// patternRoute returns the route of x.Pattern, and resets that.
func (s *Share) patternRoute(x *Exec) *route {
	w := x.world
	key := x.Pattern.Digest().With(uint64(x.print)).With(uint64(s.space.print))
	w.step("the indices used by the block", key.With(s.id))
	defer x.Pattern.Reset()
	return s.space.plans().routes.get(key, func() *route { return closedRoute(key, &x.Pattern, x.domain, s.Layout) })
}

// Local returns this rank's share, as the phase began with it.
func (c *Copy) Local() (element.Items, *layout.Layout) { return c.share.Data, c.share.Layout }

// Element returns a local element, or one of a pushed copy that has arrived.
func (c *Copy) Element(i, j, k int) unsafe.Pointer {
	s := c.share
	if offset, ok := s.Near(i, j, k); ok {
		return s.Type.At(s.Data, offset)
	}
	if s.Has(i, j, k) {
		if slot, adjacent := c.route.finder.Find(s.Flat(i, j, k)); adjacent > 0 {
			return s.Type.At(c.table.Items, slot)
		}
	}
	offset := s.Position(i, j, k) - s.Base
	if uint(offset) >= uint(s.Data.N) {
		panic(fmt.Errorf("par: index %s is not among those worked out for this read; "+
			"a number captured into an index must not change during the block", s.Format(layout.Index{i, j, k})))
	}
	return s.Type.At(s.Data, offset)
}
