package backend

import (
	"go/token"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// ofThread restates the expressions that depend on the loop that they are in, and returns nil for others.
func (t *threadBuilder) ofThread(e *ir.Expr) *loop.Expr {
	switch {
	case e.Kind == ir.Local && t.isSpilled(e.AsVar()):
		return t.spilled(e.AsVar())
	case e.Kind == ir.Touch && e.AsAccess().Route != ir.Logged && (e.AsAccess().Route != ir.Awaited || e.AsAccess().InView):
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
	case a.Route == ir.InRows:
		value = t.inRows(e)
	case a.Route == ir.Own:
		value = t.own(e)
	case a.Route == ir.Closed && a.OfMember():
		value = t.memberInHalo(e)
	case a.Route == ir.Awaited:
		value = loop.New(operationOf(e), e.Type, t.exprs(e.Args)...).Doing(e.Effects)
	case a.Route == ir.Closed:
		value = loop.New(loop.Halo{Access: a}, valueType(a), append([]*loop.Expr{handle}, t.exprs(e.Indices())...)...).Doing(ir.Gets | ir.Panics)
	case t.indexed && e.IsBudgeted():
		cursor := t.once(handle.Method("Cursor", loop.Handle, loop.Number(a.Ordinal)), t.base(a.Array)+"Cursor")
		method, args := "Get"+suffix(a.Dims), t.exprs(e.Indices())
		if a.Dims == 1 && t.plan.Element == nil {
			method, args = entersItself, []*loop.Expr{t.exec, t.run(), t.place(), args[0]}
		}
		value = cursor.Method(method, valueType(a), args...).Doing(ir.Gets | ir.Panics)
	default:
		value = loop.New(loop.Reply{Access: a}, valueType(a), handle).Doing(ir.Gets)
	}
	if a.InView {
		value = t.seenInView(e, value)
	} else if a.Seen {
		value = t.call("Seen", value.Type, append([]*loop.Expr{t.dataFor(e.Args[0], a), value}, t.exprs(e.Indices())...)...).Doing(ir.Gets | ir.Panics)
	}
	switch a.Op {
	case ir.RowLen:
		return t.call("Len", loop.Int, value)
	case ir.Row:
		return t.call("Clip", value.Type, value)
	}
	return value
}

// change returns the statement that makes an update of an element in memory.
func (v *values) change(a *ir.Access, element, value *loop.Expr) *loop.Stmt {
	switch {
	case a.Op == ir.Set:
		return loop.Assignment(element, token.ASSIGN, value)
	case a.Component != "":
		return loop.Do(v.call("AddEach["+a.Component+"]", nil, element.Address(), value).Doing(ir.Updates))
	case a.Op == ir.Add:
		return loop.Assignment(element, token.ADD_ASSIGN, value)
	}
	return loop.Do(v.call(string(a.Op), nil, element.Address(), value))
}

// eval returns the statements for an expression whose value, if any, is dropped.
func (t *threadBuilder) eval(e *ir.Expr) []*loop.Stmt {
	a := e.AsAccess()
	switch {
	case e.Kind == ir.Element, e.Kind == ir.Touch && a.Op.IsRead():
		return []*loop.Stmt{loop.Discard(unclipped(t.expr(e)))}
	case e.Kind == ir.Touch && a.Route == ir.Logged && a.Transfer.Outbox != nil:
		return []*loop.Stmt{loop.Do(t.post(e))}
	case e.Kind == ir.Touch && a.Route == ir.InRows:
		return t.updateInRows(e)
	case e.Kind != ir.Touch || a.Route != ir.Own:
		return []*loop.Stmt{loop.Do(t.expr(e))}
	}
	return t.update(e)
}
