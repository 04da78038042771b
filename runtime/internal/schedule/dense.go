package schedule

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A Dense says how to put a rank's share and a pushed table together in one box, where an element
// lies by its index. Any linear index is linear there, however finely the array is dealt.
// What the rank has not been sent stays undefined.
type Dense struct {
	layout.Box
	moves  [InTable + 1][]element.Move // nil until they are needed
	wanted bool                        // look-ups have paid for it once
}

// A dense box may be so many times as large as what is put in it, and so many elements more.
const mostDenseWaste, freeDense = 4, 1 << 16

// DenseOf returns that of a pushed route to an array, or nil if its box would be mostly empty.
func (r *Route) DenseOf(array *layout.Layout) *Dense {
	if r.dense == nil {
		r.dense = &Dense{Box: layout.Box{Lo: array.Size}}
		r.eachLattice(array, func(_ Source, place layout.Index, l span.Lattice, _ int) {
			for k, s := range l {
				r.dense.Lo[k] = min(r.dense.Lo[k], array.Axes[k].Global(place[k], s.First))
				r.dense.Hi[k] = max(r.dense.Hi[k], array.Axes[k].Global(place[k], s.Last())+1)
			}
		})
	}
	if r.dense.Empty() || r.dense.Len() > mostDenseWaste*(r.Size+array.Share())+freeDense {
		return nil
	}
	return r.dense
}

// eachLattice visits what the rank has, by the local indices at a place. Each lies by rows, from an offset on.
func (r *Route) eachLattice(array *layout.Layout, visit func(in Source, place layout.Index, l span.Lattice, first int)) {
	if array.Share() > 0 {
		visit(InShard, array.Place(), span.LatticeOf(layout.Box{Hi: array.Count}), 0)
	}
	for part, w := range r.patches {
		for _, p := range w.patches {
			visit(InTable, array.Coord(r.Parts[part].Owner), p.Lattice, p.first)
		}
	}
}

// Offsets returns those of the elements at some indices.
func (d *Dense) Offsets(index *[3]layout.Linear) (offsets layout.Linear) {
	for axis, apart := 2, 1; axis >= 0; axis-- {
		offsets.Add(&index[axis], apart)
		offsets.First -= d.Lo[axis] * apart
		apart *= d.Hi[axis] - d.Lo[axis]
	}
	return offsets
}

// A stretch is some of a stride's local indices, as two nested loops in which the global ones are linear too.
type stretch struct {
	from, to     int // the first's place in the stride, and its global index
	inner, outer struct{ n, from, to int }
}

func stretchesOf(axis *layout.Axis, place int, s layout.Stride) (all []stretch) {
	add := func(from, n, laps, period int) {
		t := stretch{from: from, to: axis.Global(place, s.First+from*s.Step)}
		t.inner.n, t.inner.from, t.inner.to = n, 1, s.Step
		t.outer.n, t.outer.from, t.outer.to = laps, period, period*s.Step*axis.Ranks
		if n > 0 && laps > 0 {
			all = append(all, t)
		}
	}
	switch cycle := axis.Cycle; {
	case cycle == 0:
		add(0, s.N, 1, 0)
	case s.Step == 1:
		head := min((cycle-s.First%cycle)%cycle, s.N)
		whole := (s.N - head) / cycle
		add(0, head, 1, 0)
		add(head, cycle, whole, cycle)
		add(head+whole*cycle, s.N-head-whole*cycle, 1, 0)
	default: // every period-th lies at the same place in its block
		period := cycle / layout.GCD(s.Step, cycle)
		for k := range min(period, s.N) {
			add(k, 1, (s.N-k+period-1)/period, period)
		}
	}
	return all
}

func (d *Dense) plan(r *Route, array *layout.Layout) {
	r.eachLattice(array, func(in Source, place layout.Index, l span.Lattice, first int) {
		var on [3][]stretch
		for k, s := range l {
			on[k] = stretchesOf(&array.Axes[k], place[k], s)
		}
		for n := range len(on[0]) * len(on[1]) * len(on[2]) {
			m, index := element.Move{From: layout.Linear{First: first}}, [3]layout.Linear{}
			for k, apart := 2, 1; k >= 0; k, apart, n = k-1, apart*l[k].N, n/len(on[k]) {
				t, outer := &on[k][n%len(on[k])], layout.Counters+k
				m.From.First += t.from * apart
				m.Extent[k], m.From.Step[k], index[k].Step[k] = t.inner.n, t.inner.from*apart, t.inner.to
				m.Extent[outer], m.From.Step[outer], index[k].Step[outer] = t.outer.n, t.outer.from*apart, t.outer.to
				index[k].First = t.to
			}
			m.To = d.Offsets(&index)
			d.moves[in] = append(d.moves[in], m.Simplified())
		}
	})
}

// Densely returns the elements of a table that has arrived, in the box of its route's Dense. That must be affordable,
// but may not have been asked for yet: a sweep's plan can outlive the route that it was made with.
func (t *Table) Densely() element.Items {
	if t.dense.N == 0 {
		s, d := t.shard, t.Route.DenseOf(t.shard.Layout)
		if d.moves[InShard] == nil && d.moves[InTable] == nil {
			d.plan(t.Route, s.Layout)
		}
		t.dense = s.Type.Borrow(d.Len())
		for in, from := range [...]element.Items{InShard: s.Data, InTable: t.Values.Items} {
			for k := range d.moves[in] {
				s.Type.Move(t.dense.Items, from, &d.moves[in][k])
			}
		}
	}
	return t.dense.Items
}

// ReleaseDense returns that memory to the pool.
func (t *Table) ReleaseDense() { t.dense.Release() }

// A look-up takes as long as it does to copy some elements. A few, as on a rim, are not worth weighing.
const copiedPerLookUp, fewLookUps = 32, 64

// CountLookUp counts a call of Element, and returns the route's Dense once those have cost as much as that would.
func (t *Table) CountLookUp() *Dense {
	if d := t.Route.dense; d != nil && d.wanted {
		return d
	} else if t.lookUps++; t.lookUps%fewLookUps != 0 {
		return nil
	}
	d := t.Route.DenseOf(t.shard.Layout)
	if d == nil || d.Len() > t.lookUps*copiedPerLookUp {
		return nil
	}
	d.wanted = true
	return d
}
