package engine

import (
	"errors"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Domain is a layout, and the box of it that has threads.
type Domain struct {
	space *indexSpace
	box   layout.Box
}

type indexSpace struct {
	*layout.Layout
	world *World
	print digest.Digest
	deal  layout.Deal // that it was made by, in one dimension

	elements *elementThreads         // if the threads are not one per index
	name     func(thread int) string // likewise

	planned *plans // see plans
	last    lastBlock
}

// NewDomain returns all the indices of a layout.
func (w *World) NewDomain(axes []layout.Axis) Domain {
	layout.Check(axes)
	s := &indexSpace{Layout: layout.New(w.Rank(), axes...), world: w}
	for _, a := range s.Axes[3-s.Dims:] {
		s.print = s.print.Ints(a.N, a.Ranks, a.Cycle)
		if a.Uneven != nil {
			s.print = s.print.Ints(a.Uneven.Starts...)
		}
	}
	return Domain{s, s.Whole()}
}

// Named returns d with other names for its threads, which are given by their flat indices.
func (d Domain) Named(name func(thread int) string) Domain {
	space := *d.space
	space.name = name
	return Domain{&space, d.box}
}

// World returns that of d.
func (d Domain) World() *World {
	if d.space == nil {
		panic(errors.New("par: use of a zero Domain; make one with Block, Cyclic or the like"))
	}
	return d.space.world
}

// Layout returns that of d, which may have more indices.
func (d Domain) Layout() *layout.Layout {
	d.World()
	return d.space.Layout
}

// LayoutKey is the same for domains that have one layout.
func (d Domain) LayoutKey() digest.Digest { return d.space.print }

// Key is the same for domains that also have the same threads.
func (d Domain) Key() digest.Digest { return d.space.print.Ints(d.box.Lo[:]...).Ints(d.box.Hi[:]...) }

// Box returns the indices that have threads.
func (d Domain) Box() layout.Box {
	d.World()
	return d.box
}

// Extent returns the number of threads along an axis.
func (d Domain) Extent(axis int) int { return d.box.Hi[axis] - d.box.Lo[axis] }

// Slice keeps the threads in lo..hi-1 on one axis.
func (d Domain) Slice(axis, lo, hi int) Domain {
	b := d.box
	b.Lo[axis], b.Hi[axis] = lo, hi
	d.box = d.box.Meet(b)
	return d
}

// Dealt returns a domain of one dimension.
func (w *World) Dealt(deal layout.Deal) Domain {
	d := w.NewDomain([]layout.Axis{deal.Over(w.Size())})
	d.space.deal = deal
	return d
}

// Deal returns what Dealt was given.
func (d Domain) Deal() layout.Deal { return d.space.deal }
