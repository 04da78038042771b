package backend

import (
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

var outboxKinds = map[ir.Op]string{ir.Set: "Sets", ir.Add: "Adds", ir.Min: "Mins", ir.Max: "Maxes"}

// post returns an update that goes to an outbox.
func (t *threadBuilder) post(e *ir.Expr) *loop.Expr {
	a, indices, value := e.AsAccess(), t.exprs(e.Indices()), t.expr(e.Args[len(e.Args)-1])
	if a.Op == ir.Append {
		return t.once(t.call("Appends", loop.Handle, t.exec, t.expr(a.Array.Expr)), t.base(a.Array)+"Out").Method("Append", nil, indices[0], value)
	}
	kind := outboxKinds[a.Op]
	if slices.ContainsFunc(a.Transfer.Sinks, func(other *ir.Expr) bool { return other.AsAccess().Op != a.Op }) {
		kind = "Mixed"
	}
	open := t.call("Updates", loop.Handle, t.exec, t.data(a.Array), runtimeName(t.plan, kind), t.unrivalled(*a.Transfer.Outbox))
	outbox := t.once(open, t.base(a.Array)+"Out")
	place := outbox.Method("Place"+suffix(a.Dims), loop.Int, indices...)
	switch {
	case a.Op == ir.Set:
		return outbox.Method("Set", nil, place, value)
	case kind == "Adds" && ir.IsBasic(a.Element, types.IsInteger):
		return t.call("CountAt", nil, outbox, place, value)
	}
	return t.call(string(a.Op)+"At", nil, outbox, place, value)
}
