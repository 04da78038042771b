package span

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// These find a rank's peers in time that grows with their number, and not with that of
// all ranks. They may name a few too many.

// Owners returns the ranks that may hold some of what is needed, in ascending order.
func (needs Needs) Owners(array *layout.Layout) (owners []int) {
	for _, p := range needs.pieces {
		var places [3][]int
		for axis, values := range p.values {
			for _, s := range values {
				places[axis] = appendPlaces(places[axis], s, array.Axes[axis])
			}
			places[axis] = distinct(places[axis])
		}
		for _, i := range places[0] {
			for _, j := range places[1] {
				for _, k := range places[2] {
					owners = append(owners, array.RankAt(layout.Index{i, j, k}))
				}
			}
		}
	}
	return distinct(owners)
}

func distinct(list []int) []int {
	slices.Sort(list)
	return slices.Compact(list)
}

func appendPlaces(places []int, s stride, axis layout.Axis) []int {
	if s = within(s, 0, axis.N-1); s.N == 0 {
		return places
	}
	first, n := axis.Owner(s.First), 1
	switch {
	case axis.Cycle == 0:
		n = axis.Owner(s.Last()) - first + 1
	case s.Step%(axis.Cycle*axis.Ranks) != 0:
		n = min(s.Last()/axis.Cycle-s.First/axis.Cycle+1, axis.Ranks)
	}
	for k := range n {
		places = append(places, (first+k)%axis.Ranks)
	}
	return places
}

// Readers returns the places of the ranks whose threads may read what this rank holds of an
// array. An axis that the pattern ignores has the first place that runs a thread.
func (p *Pattern) Readers(domain *layout.Layout, box layout.Box, array *layout.Layout) []layout.Index {
	s := search{Pattern: p, domain: domain, array: array, box: box, owner: array.Place(), used: p.Axes()}
	s.within(s.candidates())
	return s.found
}

// IsReader reports whether an owner finds this rank, or one that needs the same, among its Readers.
// Only then does it send, even if the sets of this rank's own threads are larger than they need be.
func (p *Pattern) IsReader(domain *layout.Layout, box layout.Box, array *layout.Layout, owner int) bool {
	s := search{Pattern: p, domain: domain, array: array, box: box, owner: array.Coord(owner), used: p.Axes(), only: new(domain.Place())}
	s.within(s.candidates())
	return s.found != nil
}

// A search halves a box of places for as long as their threads reach an owner.
type search struct {
	*Pattern
	domain, array *layout.Layout
	box           layout.Box
	owner         layout.Index
	used          [3]bool
	only          *layout.Index // the place of interest, if there is just one
	found         []layout.Index
}

func (s *search) candidates() (places layout.Box) {
	for k, axis := range s.domain.Axes {
		if held := s.array.Axes[k]; !s.used[k] {
			places.Lo[k] = axis.Owner(s.box.Lo[k])
			places.Hi[k] = places.Lo[k] + 1
		} else if places.Hi[k] = axis.Ranks; axis.Cycle > 0 && axis.Cycle == held.Cycle && axis.Ranks == held.Ranks {
			places.Lo[k], places.Hi[k] = s.neighbours(k, axis, s.owner[k])
		}
	}
	return places
}

func (s *search) within(places layout.Box) {
	threads, halve := s.box, -1
	for k, axis := range s.domain.Axes {
		if s.only != nil && s.used[k] && (s.only[k]-places.Lo[k]+axis.Ranks)%axis.Ranks >= places.Hi[k]-places.Lo[k] {
			return
		}
		if s.used[k] && axis.Cycle == 0 {
			threads.Lo[k], threads.Hi[k] = max(s.box.Lo[k], axis.Before(places.Lo[k])), min(s.box.Hi[k], axis.Before(places.Hi[k]))
			if places.Hi[k]-places.Lo[k] > 1 {
				halve = k
			}
		}
	}
	if threads.Empty() || !s.reaches(threads) {
		return
	}
	if halve >= 0 {
		first, second := places, places
		first.Hi[halve] = (places.Lo[halve] + places.Hi[halve]) / 2
		second.Lo[halve] = first.Hi[halve]
		s.within(first)
		s.within(second)
		return
	}
	rows, columns := s.domain.Axes[1], s.domain.Axes[2]
	for i := places.Lo[1]; i < places.Hi[1]; i++ {
		for j := places.Lo[2]; j < places.Hi[2]; j++ {
			at := layout.Index{places.Lo[0], i % rows.Ranks, j % columns.Ranks}
			if rows.Holds(at[1], s.box.Lo[1], s.box.Hi[1]) && columns.Holds(at[2], s.box.Lo[2], s.box.Hi[2]) {
				s.found = append(s.found, at)
			}
		}
	}
}

func (s *search) reaches(threads layout.Box) bool {
	return slices.ContainsFunc(s.Reads, func(r Read) bool {
		return slices.ContainsFunc(s.pieces(nil, r, LatticeOf(threads)), func(p piece) bool {
			_, some := p.heldAt(s.array, s.owner)
			return some
		})
	})
}

// neighbours returns, for threads that are dealt in turn as the array is, a range of places
// that holds all which read from one. It counts on past the last place.
func (p *Pattern) neighbours(k int, axis layout.Axis, place int) (lo, hi int) {
	reach := 0
	for _, r := range p.Reads {
		distance, known := p.distance(r[k], k)
		if !known {
			return 0, axis.Ranks
		}
		reach = max(reach, (distance+axis.Cycle-1)/axis.Cycle)
	}
	if reach >= axis.Ranks/2 {
		return 0, axis.Ranks
	}
	lo = (place - reach + axis.Ranks) % axis.Ranks
	return lo, lo + 2*reach + 1
}

// distance bounds how far an expression is from the thread's index on an axis.
func (p *Pattern) distance(ref Ref, axis int) (most int, known bool) {
	switch n := p.nodes[ref]; n.Op {
	case Axis:
		return 0, n.K == axis
	case Nothing:
		return 0, true
	case Plus:
		most, known = p.distance(n.A, axis)
		return min(most+max(n.K, -n.K), huge), known && -huge <= n.K && n.K <= huge
	case Sum:
		if most, known = p.distance(n.A, axis); !known || p.AxesOf(n.B) != [3]bool{} {
			return 0, false
		}
		lo, hi, _ := p.Bounds(n.B, Lattice{})
		return min(most+max(0, -min(lo, huge), hi), huge), true
	case IfBelow, IfAbove, IfEqual:
		most, known = p.distance(n.B, axis)
		other, both := p.distance(n.C, axis)
		return max(most, other), known && both
	}
	return 0, false
}
