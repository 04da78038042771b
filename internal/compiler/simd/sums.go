package simd

import (
	"go/types"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// place returns the operand that says which of some Sums a Put is to, or nil.
func (e effect) place() *loop.Expr {
	if e.isPut() && len(e.Rhs[0].Args) == 3 {
		return e.Rhs[0].Args[1]
	}
	return nil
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
