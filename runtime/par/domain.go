package par

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Domain is the indices 0..n-1, each owned by a rank, or a slice of them.
type Domain engine.Domain

// A Domain2 is a rectangle of index pairs, each owned by a rank.
type Domain2 engine.Domain

// A Domain3 is a box of index triples, each owned by a rank.
type Domain3 engine.Domain

// dealt deals blocks of cycle indices or, if that is 0, contiguous shares.
func (w *World) dealt(n, cycle int) Domain {
	return Domain(w.engine.Dealt(layout.Deal{N: n, Cycle: min(cycle, max(n, 1))}))
}

// Block deals 0..n-1 in contiguous shares whose sizes differ by at most one.
func Block(w *World, n int) Domain { return w.dealt(n, 0) }

// Cyclic deals 0..n-1 to the ranks in turn.
func Cyclic(w *World, n int) Domain { return w.dealt(n, 1) }

// BlockCyclic deals 0..n-1 to the ranks in turn, block indices at a time.
func BlockCyclic(w *World, n, block int) Domain {
	if block < 1 {
		panic(fmt.Errorf("par: BlockCyclic needs a block of at least 1, not %d", block))
	}
	return w.dealt(n, block)
}

// Cuts deals 0..n-1 in contiguous pieces: one starts at 0, and one at each of
// the cuts, which must not descend. Piece k of m goes to rank k*w.Size()/m, so
// with one cut fewer than there are ranks, rank k has piece k.
//
// Equal cuts give an empty piece.
func Cuts(w *World, n int, cuts ...int) Domain { return Domain(w.engine.Dealt(layout.Cuts(n, cuts))) }

// Product returns the pairs of an index of rows and one of columns. The ranks
// form a grid, and each domain is dealt by its own rule along its side of that.
// The grid is that of [Block2], unless another leaves fewer ranks without a
// piece of a [Cuts]. So if columns has no cuts, row i is all on rows.Owner(i).
//
// If the columns are cut, a row lies on several ranks. One of them also has the row's element of a
// vector over rows, and the others are sent it when they read it. The exception is a Block whose
// length is no multiple of w.Size(): a few rows at the ends of its shares lie elsewhere.
func Product(rows, columns Domain) Domain2 {
	r, c := engine.Domain(rows), engine.Domain(columns)
	w := r.World()
	if c.World() != w {
		panic(errors.New("par: the domains of a Product belong to different worlds"))
	} else if r.Layout().Listed() != nil || c.Layout().Listed() != nil {
		panic(errors.New("par: a Product cannot be made of a domain by owner; let the elements be arrays instead"))
	}
	all := Domain2(w.NewDomain(layout.Product(w.Size(), r.Deal(), c.Deal())))
	return all.Slice(r.Box().Lo[2], r.Box().Hi[2], c.Box().Lo[2], c.Box().Hi[2])
}

// Block2 cuts an n0×n1 rectangle over the squarest grid of ranks.
func Block2(w *World, n0, n1 int) Domain2 {
	return Domain2(w.engine.NewDomain(layout.Grid(w.Size(), n0, n1)))
}

// Block3 cuts an n0×n1×n2 box over the grid of ranks that is most like a cube.
func Block3(w *World, n0, n1, n2 int) Domain3 {
	return Domain3(w.engine.NewDomain(layout.Grid(w.Size(), n0, n1, n2)))
}

// Slabs cuts an n0×n1×n2 box along one axis only, from 0 to 2, so that each rank has whole planes.
func Slabs(w *World, n0, n1, n2, axis int) Domain3 {
	layout.CheckAxis("Slabs", axis, 3)
	return Domain3(w.engine.NewDomain(layout.Along(w.Size(), []int{n0, n1, n2}, func(k int) bool { return k == axis })))
}

// Pencils cuts such a box along the other two axes, so that each rank has whole lines along this one.
func Pencils(w *World, n0, n1, n2, axis int) Domain3 {
	layout.CheckAxis("Pencils", axis, 3)
	return Domain3(w.engine.NewDomain(layout.Along(w.Size(), []int{n0, n1, n2}, func(k int) bool { return k != axis })))
}

// Len returns the number of threads in d.
func (d Domain) Len() int { return engine.Domain(d).Extent(2) }

// Dims returns the number of threads in d along each dimension.
func (d Domain2) Dims() (n0, n1 int) { return engine.Domain(d).Extent(1), engine.Domain(d).Extent(2) }

// Dims returns the number of threads in d along each dimension.
func (d Domain3) Dims() (n0, n1, n2 int) {
	n1, n2 = Domain2(d).Dims()
	return engine.Domain(d).Extent(0), n1, n2
}

// Slice keeps those of d's threads that are in lo..hi-1, with their indices and owners.
func (d Domain) Slice(lo, hi int) Domain { return Domain(engine.Domain(d).Slice(2, lo, hi)) }

// Slice keeps those of d's threads that are in a rectangle, with their indices and owners.
func (d Domain2) Slice(lo0, hi0, lo1, hi1 int) Domain2 {
	return Domain2(engine.Domain(d).Slice(1, lo0, hi0).Slice(2, lo1, hi1))
}

// Slice keeps those of d's threads that are in a box, with their indices and owners.
func (d Domain3) Slice(lo0, hi0, lo1, hi1, lo2, hi2 int) Domain3 {
	return Domain3(engine.Domain(d).Slice(0, lo0, hi0).Slice(1, lo1, hi1).Slice(2, lo2, hi2))
}

// Owner returns the rank that owns an index.
func (d Domain) Owner(i int) int { return engine.Domain(d).Layout().Owner(0, 0, i) }

// Owner returns the rank that owns an index.
func (d Domain2) Owner(i, j int) int { return engine.Domain(d).Layout().Owner(0, i, j) }

// Owner returns the rank that owns an index.
func (d Domain3) Owner(i, j, k int) int { return engine.Domain(d).Layout().Owner(i, j, k) }

// For runs a block: one thread for each index of d, on the rank that owns it.
//
// If d is a slice of a domain, only its indices get threads. The threads' updates have taken effect
// for any call that follows, but For is no barrier for files, clocks or messages.
func For(d Domain, body func(i int)) {
	engine.Batched(engine.Domain(d), reflect.ValueOf(body).Pointer(), func(_, _, i int) { body(i) })
}

// For2 is [For] in two dimensions.
func For2(d Domain2, body func(i, j int)) {
	engine.Batched(engine.Domain(d), reflect.ValueOf(body).Pointer(), func(_, i, j int) { body(i, j) })
}

// For3 is [For] in three dimensions.
func For3(d Domain3, body func(i, j, k int)) {
	engine.Batched(engine.Domain(d), reflect.ValueOf(body).Pointer(), body)
}

// ForEach runs a block with one thread for each element that l has when it
// starts: v, in row i, on the rank that owns i. Threads are ordered by row, and
// within a row as its elements are. Empty rows cost nothing.
//
// The block may update l itself: its threads keep the elements that they began with. If three
// threads Append to a row, the next ForEach runs three threads for it. If they use SetRow, only the
// last one's elements remain.
//
// Once l has been through ForEach or Clear, both take time only for the rows that have had
// elements. So a search costs only as much as its frontier, if it clears and reuses its lists, and
// the arrays that it reads at i have their layout.
func ForEach[T any](l *Lists[T], body func(i int, v T)) {
	engine.ElementsOf(l.store).Batched(reflect.ValueOf(body).Pointer(), body)
}
