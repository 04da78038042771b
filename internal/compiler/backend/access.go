package backend

import (
	"go/token"
	"go/types"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// ofThread restates the expressions that depend on the loop that they are in, and returns nil for others.
func (t *threadBuilder) ofThread(e *ir.Expr) *loop.Expr {
	switch {
	case e.Kind == ir.Local && t.isSpilled(e.AsVar()):
		return t.spilled(e.AsVar())
	case e.Kind == ir.Touch && e.AsAccess().Route != ir.Logged && e.AsAccess().Route != ir.Awaited:
		return t.read(e)
	case e.Kind == ir.Field:
		for _, row := range t.rows {
			if kept := row.Kept; kept != nil && e.Declared() == kept.Declared() && e.Args[0].AsVar() == kept.Args[0].AsVar() {
				return loop.New(loop.Kept{Access: row.Reads[0]}, e.Type, t.handles[row.Reads[0].Transfer])
			}
		}
	}
	return nil
}

func (t *threadBuilder) read(e *ir.Expr) (value *loop.Expr) {
	a := e.AsAccess()
	switch handle := t.handles[a.Transfer]; {
	case a.Route == ir.Own:
		value = t.own(a)
	case a.Route == ir.Closed:
		value = loop.New(loop.Halo{Access: a}, valueType(a), append([]*loop.Expr{handle}, t.exprs(e.Indices())...)...).Doing(ir.Gets | ir.Panics)
	case t.indexed && e.IsBudgeted():
		cursor := t.once(handle.Method("Cursor", loop.Handle, loop.Number(a.Ordinal)), t.base(a.Array)+"Cursor")
		value = cursor.Method("Get"+suffix(a.Dims), valueType(a), t.exprs(e.Indices())...).Doing(ir.Gets | ir.Panics)
	default:
		value = loop.New(loop.Reply{Access: a}, valueType(a), handle).Doing(ir.Gets)
	}
	if a.Seen {
		value = t.call("Seen", value.Type, append([]*loop.Expr{t.dataFor(a.Array.Expr, a), value}, t.exprs(e.Indices())...)...).Doing(ir.Gets | ir.Panics)
	}
	switch a.Op {
	case ir.RowLen:
		return t.call("Len", loop.Int, value)
	case ir.Row:
		return t.call("Clip", value.Type, value)
	}
	return value
}

// own returns the thread's own element of an array.
func (t *threadBuilder) own(a *ir.Access) *loop.Expr {
	open := t.call("Read", loop.Handle, t.exec, t.data(a.Array))
	for _, write := range t.loop.Plan.Writes {
		if write.Array == a.Array {
			open = t.writeView(write)
		}
	}
	view, slice := t.once(open, t.base(a.Array)+"View"), types.NewSlice(valueType(a))
	names := []string{t.base(a.Array) + "s", t.base(a.Array) + "Own"}
	if strings.HasSuffix(t.base(a.Array), "s") {
		names = names[1:]
	}
	method, place := "InRange", t.place()
	if t.plan.Element != nil {
		method, place = "AtRow", loop.Number(0)
	} else if !a.Checked {
		return t.load(view.Method("From", slice, t.run()), names[0], names[1:]...)
	}
	element := loop.New(loop.Index{}, slice.Elem(), t.perRun(view.Method(method, slice, t.run()), names[0], names[1:]...), place).Doing(ir.Varies)
	if a.Checked {
		return element.Doing(ir.Panics)
	}
	return element
}

func (b *builder) writeView(write ir.Write) *loop.Expr {
	return b.call("Write", loop.Handle, b.exec, b.data(write.Array), b.unrivalled(write)).Doing(ir.Writes)
}

// unrivalled returns the test that no array which others read is the one written.
func (b *builder) unrivalled(write ir.Write) *loop.Expr {
	var tests []*loop.Expr
	for _, rival := range write.Rivals {
		if rival == write.Array {
			return runtimeName(b.plan, "Shared")
		}
		tests = append(tests, b.distinct(write.Array, rival))
	}
	if tests == nil {
		return runtimeName(b.plan, "Private")
	}
	return allOf(tests)
}

// eval returns the statement for an expression whose value, if any, is dropped.
func (t *threadBuilder) eval(e *ir.Expr) *loop.Stmt {
	a := e.AsAccess()
	switch {
	case e.Kind == ir.Element, e.Kind == ir.Touch && a.Op.IsRead():
		return loop.Discard(unclipped(t.expr(e)))
	case e.Kind == ir.Touch && a.Route == ir.Logged && a.Transfer.Outbox != nil:
		return loop.Do(t.post(e).Doing(ir.Updates | ir.Panics))
	case e.Kind != ir.Touch || a.Route != ir.Own:
		return loop.Do(t.expr(e))
	}
	element, value := t.own(a), t.expr(e.Args[len(e.Args)-1])
	switch a.Op {
	case ir.Set:
		return loop.Assignment(element, token.ASSIGN, value)
	case ir.Add:
		return loop.Assignment(element, token.ADD_ASSIGN, value)
	}
	return loop.Do(t.call(string(a.Op), nil, element.Address(), value))
}
