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

	elements *elementThreads // if the threads are not one per index

	planned *plans // see plans
	last    lastBlock
}

// Line returns a domain of one dimension, dealt in blocks of cycle indices, or
// in contiguous shares if that is 0.
func (w *World) Line(n, cycle int) Domain {
	if cycle > n {
		cycle = max(n, 1)
	}
	return w.dealt(layout.Deal{N: n, Cycle: cycle})
}

// Grid returns a domain of contiguous boxes.
func (w *World) Grid(sizes ...int) Domain { return w.newDomain(layout.Grid(w.size, sizes...)) }

func (w *World) newDomain(axes []layout.Axis) Domain {
	layout.Check(axes)
	s := &indexSpace{Layout: layout.New(w.rank, axes...), world: w}
	for _, a := range s.Axes[3-s.Dims:] {
		s.print = s.print.Ints(a.N, a.Ranks, a.Cycle)
		if a.Uneven != nil {
			s.print = s.print.Ints(a.Uneven.Starts...)
		}
	}
	return Domain{s, s.Whole()}
}

// World returns that of d.
func (d Domain) World() *World {
	if d.space == nil {
		panic(errors.New("par: use of a zero Domain; make one with Block, Cyclic or the like"))
	}
	return d.space.world
}

// Layout returns that of d, which may have more indices.
func (d Domain) Layout() *layout.Layout { return d.space.Layout }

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

// Owner returns the rank that holds an index.
func (d Domain) Owner(i, j, k int) int {
	d.World()
	s := d.space
	if !s.Has(i, j, k) {
		panic(s.OutOfRange(i, j, k))
	}
	return s.RankAt(layout.Index{s.Axes[0].Owner(i), s.Axes[1].Owner(j), s.Axes[2].Owner(k)})
}

// Cuts returns a domain of one dimension, in the pieces that lie between some cuts.
func (w *World) Cuts(n int, cuts []int) Domain { return w.dealt(layout.Cuts(n, cuts)) }

func (w *World) dealt(deal layout.Deal) Domain {
	d := w.newDomain([]layout.Axis{deal.Over(w.size)})
	d.space.deal = deal
	return d
}

// Product returns the pairs of indices of two domains of one dimension.
func Product(rows, columns Domain) Domain {
	w := rows.World()
	if columns.World() != w {
		panic(errors.New("par: the domains of a Product belong to different worlds"))
	}
	d := w.newDomain(layout.Product(w.size, rows.space.deal, columns.space.deal))
	return d.Slice(1, rows.box.Lo[2], rows.box.Hi[2]).Slice(2, columns.box.Lo[2], columns.box.Hi[2])
}
