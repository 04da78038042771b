package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

func (e *emitter) wait(t *ir.Transfer) string {
	return e.marks.at(t.Sinks[0].Pos) + e.handles[t] + ".Wait()\n"
}

func (e *emitter) request(t *ir.Transfer) string {
	if t.Array == nil {
		return fmt.Sprintf("%s.ScatterAny() // arc %d\n", e.exec, t.Tag)
	}
	head := fmt.Sprintf("(%s, %d, %s", e.exec, t.Tag, e.dataFor(t.Array.Expr, t.Sinks[0].Access))
	var call string
	switch {
	case t.Route == ir.Logged && t.Strategy == string(plan.Local):
		return e.rt + ".Log" + head + ")\n"
	case t.Bounded:
		return e.rt + ".Scatter" + head + ", " + arguments(e.reaches(t)) + ")\n"
	case t.Route == ir.Logged:
		return e.rt + ".Scatter" + head + ")\n"
	case t.Route == ir.Closed:
		call = ".Push" + head + ", " + arguments(e.reaches(t)) + ")"
	default:
		want := e.fresh("want")
		defer delete(e.taken, want)
		inspector := fmt.Sprintf("func(%s []%s.Wants) {\n%s}", want, e.rt, e.inspector(t.Inspector, want))
		if call = fmt.Sprintf(".Gather%s, %d, %s)", head, len(t.Sinks), inspector); t.Key != nil {
			call = fmt.Sprintf(".Schedule%s, %d, %s, %s)", head, len(t.Sinks), e.key(t.Key), inspector)
		}
	}
	if call = e.rt + call + "\n"; e.waits {
		call = e.handles[t] + " := " + call
	}
	return fmt.Sprintf("\t// Arc %d: %s.\n%s%s", t.Tag, t.Strategy, e.marks.at(t.Sinks[0].Pos), call)
}

func (e *emitter) key(k *ir.Key) string {
	var parts []string
	for _, array := range k.Contents {
		parts = append(parts, e.rt+".Contents("+e.data(array)+")")
	}
	for _, value := range k.Values {
		parts = append(parts, e.rt+".Value("+e.expr(value)+")")
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return e.rt + ".Keys(" + arguments(parts) + ")"
}

func (e *emitter) reaches(t *ir.Transfer) (all []string) {
	for _, sink := range t.Sinks {
		if one := e.reach(sink.Access.Forms); !slices.Contains(all, one) {
			all = append(all, one)
		}
	}
	return all
}

func (e *emitter) reach(forms []*ir.Form) string {
	var spans []string
	for _, f := range forms {
		spans = append(spans, e.span(f))
	}
	return e.rt + ".At(" + strings.Join(spans, ", ") + ")"
}

func (e *emitter) span(f *ir.Form) string {
	switch {
	case f.Op == ir.Axis:
		return fmt.Sprintf("%s.%c()", e.exec, 'I'+f.N)
	case f.Op == ir.Uniform:
		return fmt.Sprintf("%s.Const(%s)", e.exec, e.expr(f.K))
	case f.Op == ir.Between && f.A.Op == ir.Uniform && f.B.Op == ir.Uniform:
		return fmt.Sprintf("%s.Range(%s, %s)", e.exec, e.expr(f.A.K), e.expr(f.B.K))
	case f.Op == ir.Between, f.Op == ir.Sum:
		return fmt.Sprintf("%s.%s(%s)", e.span(f.A), f.Op, e.span(f.B))
	}
	applied := fmt.Sprintf("%s.%s(%s)", e.span(f.A), f.Op, e.expr(f.K))
	switch {
	case !f.IsChoice():
		return applied
	case f.C.Op == ir.Nowhere:
		return fmt.Sprintf("%s.When(%s)", e.span(f.B), applied)
	case f.B.Op == ir.Nowhere:
		return fmt.Sprintf("%s.Unless(%s)", e.span(f.C), applied)
	}
	return fmt.Sprintf("%s.If(%s, %s, %s)", e.rt, applied, e.span(f.B), e.span(f.C))
}
