package backend

import (
	"go/types"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

var outboxKinds = map[ir.Op]string{ir.Set: "Sets", ir.Add: "Adds", ir.Min: "Mins", ir.Max: "Maxes"}

// post returns an update that goes to an outbox.
func (t *threadBuilder) post(e *ir.Expr) *loop.Expr {
	a := e.AsAccess()
	open := t.call("Appends", loop.Handle, t.exec, t.expr(a.Array.Expr))
	if a.Op != ir.Append {
		open = t.call("Updates", loop.Handle, t.exec, t.data(a.Array), runtimeName(t.plan, outboxKinds[a.Op]), t.unrivalled(*a.Transfer.Outbox))
	}
	outbox, indices := t.once(open, t.base(a.Array)+"Out"), t.exprs(e.Indices())
	index, value := indices[0], t.expr(e.Args[len(e.Args)-1])
	if a.Dims > 1 {
		index = outbox.Method("Flat"+suffix(a.Dims), loop.Int, indices...)
	}
	switch {
	case a.Op == ir.Set || a.Op == ir.Append:
		return outbox.Method(string(a.Op), nil, index, value)
	case a.Op == ir.Add && ir.IsBasic(a.Element, types.IsInteger):
		return t.call("CountAt", nil, outbox, index, value)
	}
	return t.call(string(a.Op)+"At", nil, outbox, index, value)
}
