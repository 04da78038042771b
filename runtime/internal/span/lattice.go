package span

import (
	"cmp"
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Lattice is the product of one stride per axis.
type Lattice [3]stride

// LatticeOf returns all the indices of a box.
func LatticeOf(b layout.Box) (l Lattice) {
	for axis := range l {
		l[axis] = from(b.Lo[axis], b.Hi[axis]-1)
	}
	return l
}

// Len returns the number of indices in l.
func (l *Lattice) Len() int { return l[0].N * l[1].N * l[2].N }

// Has reports whether an index is in l.
func (l *Lattice) Has(at layout.Index) bool {
	for axis, s := range l {
		if d := at[axis] - s.First; d < 0 || at[axis] > s.Last() || s.Step > 1 && d%s.Step != 0 {
			return false
		}
	}
	return true
}

// First returns the least index of l.
func (l *Lattice) First() layout.Index { return layout.Index{l[0].First, l[1].First, l[2].First} }

// Last returns the greatest index of l.
func (l *Lattice) Last() layout.Index { return layout.Index{l[0].Last(), l[1].Last(), l[2].Last()} }

// split cuts l after the first n indices of an axis.
func (l Lattice) split(axis, n int) (first, second Lattice) {
	s := l[axis]
	first, second = l, l
	first[axis].N = n
	second[axis] = stride{First: s.First + n*s.Step, Step: s.Step, N: s.N - n}
	return first, second
}

// hull returns the shortest stride that holds two others.
func hull(a, b stride) stride {
	first, last := min(a.First, b.First), max(a.Last(), b.Last())
	step := max(a.First, b.First) - first
	for _, s := range [2]stride{a, b} {
		if s.N > 1 {
			step = layout.GCD(step, s.Step)
		}
	}
	if step == 0 {
		return one(first)
	}
	return stride{First: first, Step: step, N: (last-first)/step + 1}
}

// Two sets are replaced by their hull if that is no larger than both together. So a
// hull holds nothing extra unless the two overlap, and never costs more than sending both.

// joined replaces the neighbours among some strides by their hulls.
func joined(all set) set {
	slices.SortFunc(all, func(a, b stride) int { return cmp.Or(a.First-b.First, b.N-a.N, a.Step-b.Step) })
	result := all[:0]
	for _, s := range all {
		if n := len(result) - 1; n >= 0 && hull(result[n], s).N <= result[n].N+s.N {
			result[n] = hull(result[n], s)
		} else {
			result = append(result, s)
		}
	}
	return result
}

// lookBack is how many of the latest lattices a new one may join, which keeps that linear.
const lookBack = 32

// join adds l to a list, or its hull with some of those.
func join(list []Lattice, l Lattice) []Lattice {
	for k := len(list) - 1; k >= max(len(list)-lookBack, 0); k-- {
		other := &list[k]
		if both := (Lattice{hull(l[0], other[0]), hull(l[1], other[1]), hull(l[2], other[2])}); both.Len() <= l.Len()+other.Len() {
			return join(slices.Delete(list, k, k+1), both)
		}
	}
	return append(list, l)
}

// meets reports whether two strides may have a value in common.
func meets(a, b stride) bool {
	a, b = within(a, b.First, b.Last()), within(b, a.First, a.Last())
	return a.N > 0 && b.N > 0 && (a.First-b.First)%layout.GCD(a.Step, b.Step) == 0
}
