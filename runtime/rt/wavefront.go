package rt

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/wave"
	"github.com/commopt/commopt/runtime/par"
)

// Wavefront2 is Block for par.Wavefront2.
func Wavefront2(p Package, d par.Domain2, step0, step1 int, body func(i, j int), compiled ...func(*Exec, *Wave)) {
	o := wave.NewOrder(engine.Domain(d), "Wavefront2", step0, step1)
	runWave(p, engine.Domain(d), o, reflect.ValueOf(body).Pointer(), func(_, i, j int) { body(i, j) }, compiled)
}

// Wavefront3 is Block for par.Wavefront3.
func Wavefront3(p Package, d par.Domain3, step0, step1, step2 int, body func(i, j, k int), compiled ...func(*Exec, *Wave)) {
	runWave(p, engine.Domain(d), wave.NewOrder(engine.Domain(d), "Wavefront3", step0, step1, step2), reflect.ValueOf(body).Pointer(), body, compiled)
}

func runWave(p Package, d engine.Domain, o *wave.Order, site uintptr, body func(i, j, k int), compiled []func(*Exec, *Wave)) {
	if !engine.Compiled(p.path, d, site, len(compiled), func(version int, x *engine.Exec) {
		x.Pattern.Reset()
		compiled[version]((*Exec)(unsafe.Pointer(x)), &Wave{*wave.New(o, x), (*Exec)(unsafe.Pointer(x))})
	}) {
		o.InTurns(site, body)
	}
}

// A Wave takes a rank's threads in the order of a wavefront.
type Wave struct {
	wave wave.Wave
	x    *Exec
}

// Fits is the guard that the threads can be ordered. It comes after each Hold.
func (w *Wave) Fits() bool { return w.wave.Fits() }

// Next moves to the next threads of one row, and reports whether there are any.
func (w *Wave) Next() bool { return w.wave.Next() }

// Plane returns the first of their three indices.
func (w *Wave) Plane() int { return w.wave.At[0] }

// Row returns their last index but one.
func (w *Wave) Row() int { return w.wave.At[1] }

// Columns returns the last index of the first of them, that which comes after the last, and the step from one to the next.
func (w *Wave) Columns() (first, end, step int) { return w.wave.At[2], w.wave.End, w.wave.Step }

// Enter makes the thread with a last index the one that panics belong to.
func (w *Wave) Enter(column int) { w.x.engine.Thread.ID = w.wave.Flat + column }

// Held is the rows of an array that the threads of a Wave use.
type Held[V any] struct {
	rows *wave.Rows
	wave *Wave
}

// Hold says what the threads may read of a, before the block starts.
func Hold[V any](w *Wave, tag int, a Data[V], reads ...Reach) Held[V] {
	h := Held[V]{new(wave.Rows), w}
	if s := shareOf(a); s != nil {
		h.rows = w.wave.Hold(s, tag)
	}
	w.use(h.rows, reads, false)
	return h
}

// Updating says what they may update, and returns h.
func (h Held[V]) Updating(updates ...Reach) Held[V] {
	h.wave.use(h.rows, updates, true)
	return h
}

func (w *Wave) use(rows *wave.Rows, all []Reach, updates bool) {
	if w.x.describe(all); rows.Array != nil && all != nil {
		w.wave.Use(rows, w.x.engine.Pattern.Clone(), updates)
	}
	w.x.engine.Pattern.Reset()
}

// Row returns all of an array of one dimension.
func (h Held[V]) Row() []V { return h.Row2(0) }

// Row2 returns a row, which is empty if it is out of range.
func (h Held[V]) Row2(i int) []V {
	if all := h.rows.All; uint(i) < uint(len(all)) {
		return element.As[V](all[i])
	}
	return nil
}

// Row3 is Row2 in three dimensions.
func (h Held[V]) Row3(i, j int) []V {
	if plane := h.Row2(i); len(plane) > 0 && uint(j) < uint(h.rows.Array.Size[1]) {
		return plane[j*h.rows.Array.Size[2]:][:h.rows.Array.Size[2]]
	}
	return nil
}

// An outOfRange is the panic for a bad index. Unlike a call, making one leaves a function small enough to be inlined.
type outOfRange struct {
	rows    *wave.Rows
	i, j, k int
}

func (e outOfRange) Error() string {
	if e.rows.Array == nil {
		return "par: use of a nil array"
	}
	return e.rows.Array.OutOfRange(e.i, e.j, e.k).Error()
}

// In returns an element, given what Row has returned.
func (h Held[V]) In(row []V, i int) *V { return h.In3(row, 0, 0, i) }

// In2 is In in two dimensions.
func (h Held[V]) In2(row []V, i, j int) *V { return h.In3(row, 0, i, j) }

// In3 is In in three dimensions.
func (h Held[V]) In3(row []V, i, j, k int) *V {
	if uint(k) >= uint(len(row)) {
		panic(outOfRange{h.rows, i, j, k})
	}
	return &row[k]
}

// At2 is In2 for a row that has not been looked up.
func (h Held[V]) At2(i, j int) *V { return h.In3(h.Row2(i), 0, i, j) }

// At3 is At2 in three dimensions.
func (h Held[V]) At3(i, j, k int) *V { return h.In3(h.Row3(i, j), i, j, k) }

// Value returns its argument, as an element.
func (Held[V]) Value(value V) V { return value }
