package rewrite

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
)

func (e *emitter) expr(x *ir.Expr) string { return x.Print(e.replace) }

func (e *emitter) exprs(list []*ir.Expr) string {
	texts := make([]string, len(list))
	for k, x := range list {
		texts[k] = e.expr(x)
	}
	return strings.Join(texts, ", ")
}

func (e *emitter) replace(x *ir.Expr) string {
	switch {
	case x.Kind == ir.Local:
		e.read[x.Var] = true
		return e.variable(x.Var)
	case x.Kind == ir.Field && e.keptField(x) != "":
		return e.keptField(x)
	case x.Kind == ir.Builtin && x.Name == "len":
		return "len(" + e.unclipped(x.Args[0]) + ")"
	case x.Kind == ir.Touch:
		text := e.access(x)
		if text != "" && x.Access.Op == ir.Row {
			return e.rt + ".Clip(" + text + ")"
		}
		return text
	case x.Effects&ir.Panics != 0 && e.loop != nil:
		e.loop.mayFail = true
	}
	return ""
}

// unclipped is expr for a value that nothing appends to.
func (e *emitter) unclipped(x *ir.Expr) string {
	if x.Kind == ir.Touch && x.Access.Route != ir.Awaited {
		return e.access(x)
	}
	return e.expr(x)
}

func (e *emitter) spilled(v *ir.Var) bool {
	return e.loop != nil && !e.loop.own[v] && slices.Contains(e.kernel.Spilled, v)
}

func (e *emitter) variable(v *ir.Var) string {
	if e.spilled(v) {
		return e.field(e.of(v), "")
	}
	return e.of(v)
}

// perRun returns the name of a value that is computed at the start of each run.
func (e *emitter) perRun(source string, names ...string) string {
	w := e.loop
	if w.slices[source] == "" {
		w.slices[source] = e.fresh(names...)
		w.perRun = append(w.perRun, w.slices[source]+" := "+source+"\n")
	}
	return w.slices[source]
}

// element returns the thread's element of a slice that is cut for each run.
func (e *emitter) element(slice string) string {
	if e.loop.vectors != "" {
		return fmt.Sprintf("%s.Load(&%s[%s])", e.loop.vectors, slice, e.kth())
	}
	return slice + "[" + e.kth() + "]"
}

func (e *emitter) ownSlice(access *ir.Access) string {
	w, a := e.loop, access.Array
	if w.views[a] == "" {
		w.views[a] = e.fresh(e.base(a) + "View")
		w.outer = append(w.outer, fmt.Sprintf("%s := %s.Read(%s, %s)\n", w.views[a], e.rt, e.exec, e.data(a)))
	}
	source := fmt.Sprintf("%s.From(%s)[:%s]", w.views[a], e.thisRun(), e.count)
	if e.kernel.Element != nil {
		source, w.mayFail = fmt.Sprintf("%s.AtRow(%s)", w.views[a], e.thisRun()), w.mayFail || access.Checked
	} else if access.Checked {
		source, w.mayFail = fmt.Sprintf("%s.InRange(%s)", w.views[a], e.thisRun()), true
	}
	if strings.HasSuffix(e.base(a), "s") {
		return e.perRun(source, e.base(a)+"Own")
	}
	return e.perRun(source, e.base(a)+"s", e.base(a)+"Own")
}

// access returns the text of a read, or "" if it stays as the user wrote it.
func (e *emitter) access(x *ir.Expr) (text string) {
	a, w := x.Access, e.loop
	switch {
	case a.Route == ir.Logged || a.Route == ir.Awaited:
		w.mayFail = true
		return ""
	case a.Route == ir.Own && e.kernel.Element != nil:
		text = e.ownSlice(a) + "[0]"
	case a.Route == ir.Own:
		text = e.element(e.ownSlice(a))
	case a.Route == ir.Streamed:
		text = e.streamed(x)
	default:
		text = e.closed(x)
	}
	if a.Seen {
		text, w.mayFail = fmt.Sprintf("%s.Seen(%s, %s, %s)", e.rt, e.dataFor(a.Array.Expr, a), text, e.exprs(x.Indices())), true
	}
	if a.Op == ir.RowLen {
		return e.rt + ".Len(" + text + ")"
	}
	return text
}

// post returns an update that goes to an outbox.
func (e *emitter) post(x *ir.Expr) string {
	a, w := x.Access, e.loop
	outbox := w.outboxes[a.Transfer]
	if outbox == "" {
		outbox = e.fresh(e.base(a.Array) + "Out")
		open := fmt.Sprintf("%s.Appends(%s, %s)", e.rt, e.exec, e.expr(a.Array.Expr))
		if a.Op != ir.Append {
			kind := map[ir.Op]string{ir.Set: "Sets", ir.Add: "Adds", ir.Min: "Mins", ir.Max: "Maxes"}[a.Op]
			open = fmt.Sprintf("%s.Updates(%s, %s, %[1]s.%[4]s, %[5]s)", e.rt, e.exec, e.data(a.Array), kind, e.private(*a.Transfer.Outbox))
		}
		w.outboxes[a.Transfer], w.outer = outbox, append(w.outer, outbox+" := "+open+"\n")
	}
	w.mayFail = true
	index, value := e.exprs(x.Indices()), e.expr(x.Args[len(x.Args)-1])
	if a.Dims > 1 {
		index = fmt.Sprintf("%s.Flat%d(%s)", outbox, a.Dims, index)
	}
	if a.Op == ir.Set || a.Op == ir.Append {
		return fmt.Sprintf("%s.%s(%s, %s)\n", outbox, a.Op, index, value)
	}
	function := string(a.Op)
	if a.Op == ir.Add && ir.IsBasic(a.Element, types.IsInteger) {
		function = "Count"
	}
	return fmt.Sprintf("%s.%sAt(%s, %s, %s)\n", e.rt, function, outbox, index, value)
}
