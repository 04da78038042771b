package span

import (
	"iter"
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// Needs is what some threads may read of an array.
type Needs struct {
	pattern *Pattern
	pieces  []piece
}

// Needs returns what the threads that reader runs within box may read of an array.
func (p *Pattern) Needs(domain *layout.Layout, box layout.Box, reader int, array *layout.Layout) Needs {
	var blocks, laps [3][]stride
	needs, place := Needs{pattern: p}, domain.Coord(reader)
	for _, r := range p.Reads {
		var on [3][]stride
		for k, used := range p.AxesOf(r[:]...) {
			axis, held := &domain.Axes[k], &array.Axes[k]
			lo, hi := axis.Below(place[k], box.Lo[k]), axis.Below(place[k], box.Hi[k])
			switch {
			case lo == hi:
			case !used:
				on[k] = []stride{axis.StrideAt(place[k], lo, hi-lo)}
			case axis.Cycle > 1 && (hi-lo)/axis.Cycle > max(fewBlocks, axis.Cycle) && axis.Cycle == held.Cycle && axis.Ranks == held.Ranks && p.isShift(r[k], k):
				// A stencil needs the same few places of every block.
				for local := lo + len(laps[k]); local < lo+axis.Cycle; local++ {
					laps[k] = append(laps[k], stride{First: axis.Global(place[k], local), Step: axis.Cycle * axis.Ranks, N: (hi - local + axis.Cycle - 1) / axis.Cycle})
				}
				on[k] = laps[k]
			case blocks[k] == nil:
				axis.Strides(place[k], box.Lo[k], box.Hi[k], func(s stride, _ int) { blocks[k] = append(blocks[k], s) })
				fallthrough
			default:
				on[k] = blocks[k]
			}
		}
		eachProduct(on, func(threads Lattice) { needs.pieces = p.pieces(needs.pieces, r, threads) })
	}
	return needs
}

// fewBlocks are quickly taken one by one, which keeps their elements together.
const fewBlocks = 8

// isShift reports whether an expression is the threads' index on an axis plus a little, but for edges.
func (p *Pattern) isShift(ref Ref, axis int) bool {
	switch n := p.nodes[ref]; n.Op {
	case Plus, Mod, Min, Max:
		return p.isShift(n.A, axis)
	case IfBelow, IfAbove, IfEqual:
		return p.isShift(n.B, axis) || p.isShift(n.C, axis)
	}
	_, near := p.distance(ref, axis)
	return near
}

// NeedsOf returns what some threads may read, whichever ranks run them.
func (p *Pattern) NeedsOf(threads Lattice) Needs {
	needs := Needs{pattern: p}
	for _, r := range p.Reads {
		needs.pieces = p.pieces(needs.pieces, r, threads)
	}
	return needs
}

// On returns some strides that hold the needed indices along an axis of the array, in range or not.
func (needs Needs) On(axis int) iter.Seq[layout.Stride] {
	return func(yield func(layout.Stride) bool) {
		for k := range needs.pieces {
			for _, s := range needs.pieces[k].values[axis] {
				if !yield(s) {
					return
				}
			}
		}
	}
}

func eachProduct[S ~[]stride](on [3]S, visit func(Lattice)) {
	for _, i := range on[0] {
		for _, j := range on[1] {
			for _, k := range on[2] {
				visit(Lattice{i, j, k})
			}
		}
	}
}

// Meets reports whether two needs may have an element in common.
func (needs Needs) Meets(other Needs) bool {
	for _, a := range needs.pieces {
	pieces:
		for _, b := range other.pieces {
			for axis, values := range a.values {
				if !slices.ContainsFunc(values, func(s stride) bool {
					return slices.ContainsFunc(b.values[axis], func(t stride) bool { return meets(s, t) })
				}) {
					continue pieces
				}
			}
			return true
		}
	}
	return false
}

// From returns the needed elements that owner holds, by their local indices there.
func (needs Needs) From(array *layout.Layout, owner int) (found []Lattice) {
	place := array.Coord(owner)
	var add func(pieces []piece)
	add = func(pieces []piece) {
		for k := range pieces {
			p := &pieces[k]
			on, some := p.heldAt(array, place)
			if !some {
				continue
			}
			if axis := needs.pattern.diagonal(p); axis >= 0 {
				first, second := p.threads.split(axis, p.threads[axis].N/2)
				add(needs.pattern.pieces(needs.pattern.pieces(nil, p.read, first), p.read, second))
			} else {
				eachProduct(on, func(l Lattice) { found = join(found, l) })
			}
		}
	}
	add(needs.pieces)
	slices.SortStableFunc(found, func(a, b Lattice) int { return a.First().Compare(b.First()) })
	return found
}

// diagonal returns an axis of the threads that two of a piece's indices move with, or -1.
// The product of their values is then more than the threads read, unless it is about one for each, as with i/4 and i%4.
func (p *Pattern) diagonal(of *piece) int {
	for axis, threads := range of.threads {
		moving, room := 0, threads.N+threads.N/8
		for k, ref := range of.read {
			if lo, hi := of.values[k].bounds(); threads.N > 1 && lo < hi && p.follows(ref, axis) {
				moving, room = moving+1, room/of.values[k].count()
			}
		}
		if moving > 1 && room == 0 {
			return axis
		}
	}
	return -1
}

// heldAt returns, for each axis, the local indices of p's values at a place.
func (p *piece) heldAt(array *layout.Layout, place layout.Index) (on [3]set, some bool) {
	for axis, values := range p.values {
		for _, s := range values {
			on[axis] = on[axis].held(s, array.Axes[axis], place[axis])
		}
		if on[axis] = joined(on[axis]); len(on[axis]) == 0 {
			return on, false
		}
	}
	return on, true
}

// held adds the local indices of those values of s that a place holds.
func (t set) held(s stride, axis layout.Axis, place int) set {
	switch s = within(s, 0, axis.N-1); {
	case s.N == 0:
		return t
	case axis.Cycle == 0:
		s = within(s, axis.Before(place), axis.Before(place+1)-1)
		s.First -= axis.Before(place)
		return t.with(s)
	case s.Step == 1:
		return t.with(from(axis.Below(place, s.First), axis.Below(place, s.Last()+1)-1))
	}
	// Every period-th value lies a whole number of laps further on.
	lap := axis.Cycle * axis.Ranks
	period := lap / layout.GCD(s.Step, lap)
	for k := range min(period, s.N) {
		if p, local := axis.Locate(s.First + k*s.Step); p == place {
			t = t.with(stride{First: local, Step: s.Step / (lap / period) * axis.Cycle, N: (s.N - k + period - 1) / period})
		}
	}
	return t
}
