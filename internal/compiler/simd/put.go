package simd

import (
	"go/types"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// mostPut is the size of the largest value that vectors put into a reducer, whose batch has to hold all the lanes'.
const mostPut = 32

func (w *widener) put(reducer *loop.Expr, v *value) {
	r := w.settle(w.eval(reducer), "reducer")
	if !r.isSteady() {
		w.refuse("put into the same reducer in all threads", "the threads choose between reducers")
	}
	pointer, ok := r.typ.(*types.Pointer)
	if !ok {
		w.refuseType(r.typ)
	}
	v = w.fitted(v, types.Unalias(pointer.Elem()).(*types.Named).TypeArgs().At(0))
	if w.layout(v.typ); sizes.Sizeof(v.typ) > mostPut {
		w.refuse("use a reducer for each field", "it puts a %s, which is large", typeName(v.typ))
	}
	if w.mask != nil {
		identity := w.runtime("Identity").Call(v.typ, r.scalar)
		w.check(w.nonNil(r.scalar), identity)
		w.fragile++ // so that a rare Put does not fill the batch
		v = w.choose(w.mask, v, steady(w.define(identity, "identity")))
	}
	v = w.settle(w.widen(v), "value")
	room := w.define(w.runtime("Room").Call(loop.Handle, r.scalar, w.width()).Doing(ir.Puts|ir.Panics), "room")
	w.effected = true
	w.storeAll(&site{element: v.typ, address: room, stride: loop.Number(1)}, v)
	w.count(putCost)
}

// putInSums is put for one of some Sums, which all lanes have to agree on. A masked lane puts 0.
func (w *widener) putInSums(sums, place *loop.Expr, v *value) {
	s, k := w.settle(w.eval(sums), "sums"), w.settle(w.eval(place), "sum")
	if !s.isSteady() || !k.isSteady() {
		w.refuse("put into the same sum in all threads", "the threads choose between sums")
	} else if !ir.IsBasic(v.typ, types.IsFloat) {
		w.refuse("use a Sum for each", "it puts a %s into Sums", typeName(v.typ))
	}
	w.check(w.runtime("Queued").Call(loop.Bool, s.scalar), nil)
	if w.mask != nil {
		w.check(w.runtime("HasSum").Call(loop.Bool, s.scalar, k.scalar), nil)
		w.fragile++
		v = w.choose(w.mask, v, number(0, v.typ))
	}
	v = w.settle(w.widen(v), "value")
	room := w.define(w.runtime("RoomInSum").Call(loop.Handle, s.scalar, k.scalar, w.width()).Doing(ir.Puts|ir.Panics), "room")
	w.effected, w.enters = true, true
	w.carries = max(w.carries, 1) // the queue's length, so that several vectors share the call
	w.storeAll(&site{element: v.typ, address: room, stride: loop.Number(1)}, v)
	w.count(putCost)
}
