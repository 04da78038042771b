package rt

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/par"
)

// BlockEach is Block for par.ForEach. A Run is then the threads of one row, or
// some of them, and the compiled code is given their elements.
func BlockEach[T any](p Package, l *par.Lists[T], body func(i int, v T), compiled ...func(x *Exec, elements Locals[T])) {
	e, site := engine.ElementsOf(*(**engine.Store[T])(unsafe.Pointer(l))), reflect.ValueOf(body).Pointer()
	if !engine.Compiled(p.path, e.Domain(), site, len(compiled), func(version int, x *engine.Exec) {
		compiled[version]((*Exec)(unsafe.Pointer(x)), e.Values)
	}) {
		e.Batched(site, body)
	}
}

// EnterElement is Enter in a BlockEach.
func (x *Exec) EnterElement(r *Run, k int) { x.engine.Thread.ID = r.run.Flat + k }

// AtRow returns, in a BlockEach, the one element at the index of r's threads, or none if that is out of range.
func (v *View[V]) AtRow(r *Run) []V {
	if v.array == nil || r.run.First[2] >= v.array.Size[2] {
		return nil
	}
	return v.From(r)[:1]
}
