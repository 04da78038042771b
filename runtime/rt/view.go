package rt

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A View is the elements of an array that belong to one thread each, until the phase ends.
type View[V any] struct {
	items  []V
	layout *sweep.View
	array  *layout.Layout
	old    []V // the share, if items lack what the threads do not set
}

func viewOf[V any](s *engine.Share, v engine.View) View[V] {
	return View[V]{element.As[V](v.Items), v.Layout, s.Layout, element.As[V](v.Old)}
}

// Read returns the elements at the threads' own indices. It must come after any Write of the same loop.
func Read[V any](x *Exec, a Data[V]) View[V] {
	s := shareOf(a)
	if s == nil {
		return View[V]{}
	}
	return viewOf[V](s, s.Read(&x.engine))
}

// The argument private of Write, where it is known without a test.
const Private, Shared = true, false

// A Rival is a halo that may or may not reach the elements of a view.
type Rival struct{ copy *engine.Copy }

// Rival returns h as one.
func (h *Halo[V]) Rival() Rival { return Rival{h.copy} }

// Write is Read for updating. Private says that in this phase no other thread reads a, but
// through the rivals. If one may read what is updated, the updates are kept aside until the phase ends.
func Write[V any](x *Exec, a Data[V], private bool, rivals ...Rival) View[V] {
	return write(x, a, engine.Writing{Private: private}, rivals)
}

// Overwrite is Write for a loop in which each thread sets its element before it reads that.
func Overwrite[V any](x *Exec, a Data[V], private bool, rivals ...Rival) View[V] {
	return write(x, a, engine.Writing{Private: private, Overwrites: true}, rivals)
}

// OverwriteInside is Overwrite but for some threads, for which the loop calls [View.Fill].
func OverwriteInside[V any](x *Exec, a Data[V], private bool, rivals ...Rival) View[V] {
	return write(x, a, engine.Writing{Private: private, FillsRest: true}, rivals)
}

// A Shape says that a view has a region for each thread, such as its row.
type Shape struct{ adjacent bool }

// Around returns the shape that holds some offsets from a key, which is linear in the thread's
// indices. No two threads may have an element in common.
func (x *Exec) Around(key Reach, offsets ...Reach) Shape {
	x.describe([]Reach{key})
	x.describe(offsets)
	return Shape{}
}

// Adjacent says that a region is one element of a row, and that the next thread has the next.
func (Shape) Adjacent() Shape { return Shape{adjacent: true} }

// Regions is Write for a shape.
func Regions[V any](x *Exec, a Data[V], shape Shape, private bool, rivals ...Rival) View[V] {
	return write(x, a, engine.Writing{Private: private, Region: true, Adjacent: shape.adjacent}, rivals)
}

func write[V any](x *Exec, a Data[V], w engine.Writing, rivals []Rival) View[V] {
	s := shareOf(a)
	if s == nil {
		x.engine.Pattern.Reset()
		return View[V]{}
	}
	w.Rivals = make([]*engine.Copy, 0, 8)
	for _, r := range rivals {
		w.Rivals = append(w.Rivals, r.copy)
	}
	return viewOf[V](s, s.Write(&x.engine, &w))
}

// From returns the elements from that of r's first thread on, if adjacent threads have adjacent ones.
func (v *View[V]) From(r *Run) []V { return v.from(r, (*sweep.View).Origin) }

// Fill gives their elements to threads that may leave them as they are.
func (v *View[V]) Fill(r *Run) {
	if at := r.run.Offset; v.old != nil {
		copy(v.items[at:][:r.run.N], v.old[at:])
	}
}

// from takes its slow path as a parameter, which keeps it small enough to be inlined.
func (v *View[V]) from(r *Run, start func(*sweep.View, *layout.Run) int) []V {
	if v.layout == nil {
		return v.items[r.run.Offset:]
	}
	return v.items[start(v.layout, &r.run):]
}

// InRange returns the own elements of those of r's threads that have one, in an array that may not cover the domain.
func (v *View[V]) InRange(r *Run) []V {
	if v.layout == nil && v.array != nil {
		return v.From(r)[:r.run.N]
	} else if at := r.run.First; v.array != nil && v.array.Has(at[0], at[1], at[2]) {
		return v.From(r)[:min(r.run.N, (v.array.Size[2]-1-at[2])/r.run.Step+1)]
	}
	return nil
}

// The element of a region is Items()[Origin(r) + k*Step() + (i-iKey)*Stride(2) + (j-jKey)*Stride(1) + (l-lKey)],
// for the k-th thread of r. An axis on which all regions have the width 1 is left out.

// Items returns the memory of the regions.
func (v *View[V]) Items() []V { return v.items }

// Origin returns the offset for the first thread of r.
func (v *View[V]) Origin(r *Run) int {
	if v.layout == nil {
		return r.run.Offset
	}
	return v.layout.Origin(&r.run)
}

// Step returns how far the regions of adjacent threads are apart.
func (v *View[V]) Step() int {
	if v.layout == nil {
		return 1
	}
	return v.layout.Step[2]
}

// Stride returns how far the elements are apart along the axis that has so many after it.
func (v *View[V]) Stride(later int) int {
	if v.layout == nil {
		return 0
	}
	return v.layout.Step[layout.Counters+2-later]
}

// Spans reports whether the regions reach a distance from the key, on the axis that has so many after it.
func (v *View[V]) Spans(later, distance int) bool {
	return uint(distance-v.layout.Lo[2-later]) < uint(v.layout.Width[2-later])
}

// AllInRange reports whether no index of a region can be out of range.
func (v *View[V]) AllInRange() bool { return v.layout != nil && v.layout.InRange }

// Check returns an element's offset, or panics if its indices are out of range.
func (v *View[V]) Check(offset int, index ...int) int {
	if i, j, k := axes(index); !v.array.Has(i, j, k) {
		panic(v.array.OutOfRange(i, j, k))
	}
	return offset
}

// Value returns its argument, as an element.
func (v *View[V]) Value(value V) V { return value }

// Seen returns the element at an offset if that is the thread's own, and otherwise what it has read.
func (v *View[V]) Seen(read V, own bool, offset int) V {
	if own {
		return v.items[offset]
	}
	return read
}
