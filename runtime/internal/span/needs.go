package span

import (
	"cmp"
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// Needs is what one rank's threads may read of an array.
type Needs []piece

// Needs returns what the threads that reader runs within box may read.
func (p *Pattern) Needs(domain *layout.Layout, box layout.Box, reader int) (needs Needs) {
	var strides [3][]stride
	for axis, place := range domain.Coord(reader) {
		domain.Axes[axis].Strides(place, box.Lo[axis], box.Hi[axis], func(s stride, _ int) {
			strides[axis] = append(strides[axis], s)
		})
	}
	for axis, used := range p.Axes() {
		if !used {
			strides[axis] = strides[axis][:min(len(strides[axis]), 1)]
		}
	}
	for _, i := range strides[0] {
		for _, j := range strides[1] {
			for _, k := range strides[2] {
				needs = p.pieces(needs, threads{i, j, k})
			}
		}
	}
	return needs
}

// A Segment is N elements that are adjacent both in the array and in a share.
type Segment struct{ Flat, Offset, N int }

// From returns the needed elements that owner holds, each once, in ascending order.
func (needs Needs) From(array *layout.Layout, owner int) []Segment {
	place := array.Coord(owner)
	n1, n2 := array.Axes[1].Count(place[1]), array.Axes[2].Count(place[2])
	var segments []Segment
	var on [3][]Segment
pieces:
	for _, read := range needs {
		for axis := range on {
			if on[axis] = held(on[axis][:0], read[axis], array.Axes[axis], place[axis]); len(on[axis]) == 0 {
				continue pieces
			}
		}
		each(on[0], func(i, p int) {
			each(on[1], func(j, q int) {
				for _, s := range on[2] {
					segments = append(segments, Segment{array.Flat(i, j, s.Flat), (p*n1+q)*n2 + s.Offset, s.N})
				}
			})
		})
	}
	return merged(segments)
}

// held appends the values that a place holds on one axis.
func held(segments []Segment, values set, axis layout.Axis, place int) []Segment {
	lo, hi := 0, axis.N
	if axis.Cycle == 0 {
		lo, hi = axis.Before(place), axis.Before(place+1)
	}
	for _, s := range values {
		switch s = within(s, lo, hi-1); {
		case s.N == 0:
		case s.Step == 1:
			axis.Strides(place, s.First, s.Last()+1, func(mine stride, local int) {
				if mine.Step == 1 {
					segments = append(segments, Segment{mine.First, local, mine.N})
					return
				}
				for k := range mine.N {
					segments = append(segments, Segment{mine.First + k*mine.Step, local + k, 1})
				}
			})
		case axis.Cycle == 1 && s.Step%axis.Ranks == 0 && axis.Owner(s.First) != place:
		default:
			for k := range s.N {
				if p, local := axis.Locate(s.First + k*s.Step); p == place {
					segments = append(segments, Segment{s.First + k*s.Step, local, 1})
				}
			}
		}
	}
	return merged(segments)
}

func each(segments []Segment, visit func(global, local int)) {
	for _, s := range segments {
		for k := range s.N {
			visit(s.Flat+k, s.Offset+k)
		}
	}
}

func merged(segments []Segment) []Segment {
	slices.SortFunc(segments, func(a, b Segment) int { return cmp.Compare(a.Flat, b.Flat) })
	result := segments[:0]
	for _, s := range segments {
		if n := len(result); n > 0 && s.Flat <= result[n-1].Flat+result[n-1].N {
			last := &result[n-1]
			last.N = max(last.N, s.Flat+s.N-last.Flat)
		} else {
			result = append(result, s)
		}
	}
	return result
}
