package rewrite

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A jumpTarget is an enclosing statement of the output that break or continue can name.
type jumpTarget struct {
	source *ir.Label
	name   string
	loop   bool
	label  string // once a jump needs one
	used   bool
}

func (t *jumpTarget) declaration() string {
	if t.label == "" {
		return ""
	}
	return t.label + ":\n"
}

func (e *emitter) jump(keyword string, t *jumpTarget) string {
	t.used = true
	for _, inner := range slices.Backward(e.jumps) {
		if inner == t {
			return keyword + "\n"
		} else if inner.loop || keyword == "break" {
			break
		}
	}
	if t.label == "" {
		t.label = e.fresh(t.name)
	}
	return keyword + " " + t.label + "\n"
}

func (e *emitter) target(label *ir.Label) *jumpTarget {
	return e.jumps[slices.IndexFunc(e.jumps, func(t *jumpTarget) bool { return t.source == label })]
}

// header protects a composite literal, whose brace would start the body.
func header(x *ir.Expr, text string) string {
	if x.Any(func(part *ir.Expr) bool { return part.Name == ir.Literal }) {
		return "(" + text + ")"
	}
	return text
}

func (e *emitter) list(list []*ir.Stmt) string {
	texts := make([]string, len(list))
	for k := len(list) - 1; k >= 0; k-- {
		if s := list[k]; s.Kind == ir.For && k > 0 && list[k-1].Init && list[k-1].Pos.Line == s.Pos.Line {
			texts[k] = e.compound(list[k-1], s, func() string { return e.list(s.Body) }, nil)
			k--
		} else {
			texts[k] = e.stmt(s)
		}
	}
	return strings.Join(texts, "")
}

func (e *emitter) preamble(s *ir.Stmt) string {
	var text string
	for _, line := range s.Comments {
		text += "\t" + line + "\n"
	}
	return text + e.marks.at(s.Pos)
}

func (e *emitter) stmt(s *ir.Stmt) string {
	switch s.Kind {
	case ir.If, ir.For, ir.Range, ir.Scope:
		return e.compound(nil, s, func() string { return e.list(s.Body) }, func() string { return e.list(s.Else) })
	case ir.Break:
		return e.jump("break", e.target(s.Target))
	case ir.Continue:
		return e.jump("continue", e.target(s.Target))
	case ir.Goto:
		return fmt.Sprintf("%s = %d\n%s", e.state, s.State, e.jump("continue", e.loop.resume))
	case ir.SyncAt:
		return e.stop("Sync", s.State)
	case ir.Return, ir.Finish:
		text := e.jump("continue", e.loop.self)
		if s.Kind == ir.Return && e.loop.MarksEnded {
			if e.kernel.CountsReturns {
				text = e.exec + ".Returned()\n" + text
			}
			text = e.field(e.ended, "bool") + " = " + e.kernel.True + "\n" + text
		}
		return text
	}
	if before, text, after := e.simpleParts(s); text != "" {
		return before + e.preamble(s) + text + after
	}
	return ""
}

func (e *emitter) simple(s *ir.Stmt) string {
	before, text, after := e.simpleParts(s)
	return before + text + after
}

func (e *emitter) simpleParts(s *ir.Stmt) (before, text, after string) {
	return e.advancing(s.Effects()&ir.Raises != 0, func() string { return e.plain(s) })
}

func (e *emitter) plain(s *ir.Stmt) string {
	if s.Hazard() != 0 && e.loop != nil {
		e.loop.mayFail = true
	}
	switch s.Kind {
	case ir.Declare:
		return e.declare(s.Lhs[0].Var)
	case ir.Eval:
		return e.eval(s.Rhs[0])
	case ir.Want:
		read := s.Rhs[0]
		e.loop.mayFail = true
		want := fmt.Sprintf("%s[%d]", e.loop.want, read.Access.Ordinal)
		text := fmt.Sprintf("%s.At%s(%s)\n", want, suffix(read.Access.Dims), e.exprs(read.Indices()))
		if len(s.Rhs) > 1 {
			text += fmt.Sprintf("%s.Keep(&%s, %s)\n", e.rt, want, e.expr(s.Rhs[1]))
		}
		return text
	case ir.Trip:
		e.loop.mayFail = true
		return e.exec + ".Trip()\n"
	case ir.Await:
		read := s.Rhs[0]
		return fmt.Sprintf("if !%s.AtHand(%s, %d, %s, %s) {\n%s}\n", e.rt, e.worklist, read.Access.Transfer.Tag,
			e.dataFor(read.Args[0], read.Access), e.exprs(read.Indices()), e.stop("Suspend", s.State))
	}
	if s.Op == token.DEFINE {
		return e.define(s)
	}
	var targets []string
	for _, target := range s.Lhs {
		if target.Var != nil && s.Op == token.ASSIGN {
			e.assigned[target.Var], targets = true, append(targets, e.variable(target.Var))
		} else {
			targets = append(targets, e.expr(target))
		}
	}
	return assignment(strings.Join(targets, ", "), s.Op.String(), e.exprs(s.Rhs))
}

// assignment leaves out "x = x", which vet would report.
func assignment(targets, op, values string) string {
	if op == "=" && targets == values {
		return "_ = " + strings.ReplaceAll(values, ", ", "\n_ = ") + "\n"
	}
	return targets + " " + op + " " + values + "\n"
}

// use reports whether later code needs a variable, and returns the statement
// that Go wants if that code only assigns it.
func (e *emitter) use(v *ir.Var) (needed bool, silencer string) {
	read, assigned := e.read[v], e.assigned[v]
	delete(e.read, v)
	delete(e.assigned, v)
	if assigned && !read || read && v.Escapes && !v.Shared && v.Mutated && !e.spilled(v) && e.onlyInClosures(v) {
		silencer = "_ = " + e.of(v) + "\n"
	}
	return read || assigned, silencer
}

// onlyInClosures reports whether a variable is mentioned only in code that is kept as text, where it may not be read.
func (e *emitter) onlyInClosures(v *ir.Var) bool {
	var outside func(x *ir.Expr) bool
	outside = func(x *ir.Expr) bool {
		return x.Var == v || x.Kind != ir.Closure && slices.ContainsFunc(x.Args, outside)
	}
	return !ir.Any(e.loop.Statements(), func(s *ir.Stmt) bool { return slices.ContainsFunc(s.Rhs, outside) })
}

func (e *emitter) declare(v *ir.Var) string {
	needed, silencer := e.use(v)
	switch {
	case e.spilled(v) && ir.IsBasic(v.Type, types.IsNumeric):
		return e.variable(v) + " = 0\n"
	case e.spilled(v):
		return fmt.Sprintf("%s.Zero(&%s)\n", e.rt, e.variable(v))
	case !needed:
		return ""
	}
	return fmt.Sprintf("var %s %s\n%s", e.of(v), v.TypeText, silencer)
}

func (e *emitter) define(s *ir.Stmt) string {
	targets, op, after := slices.Repeat([]string{"_"}, len(s.Lhs)), "=", ""
	mixed := slices.ContainsFunc(s.Lhs, func(x *ir.Expr) bool { return x.Var != nil && !e.spilled(x.Var) })
	needed := s.Effects()&(ir.Impure|ir.Panics|ir.Loops) != 0
	for k, target := range s.Lhs {
		v := target.Var
		if v == nil {
			continue
		}
		switch used, silencer := e.use(v); {
		case e.spilled(v) && mixed:
			targets[k], op, after = e.of(v), ":=", after+e.variable(v)+" = "+e.of(v)+"\n"
		case e.spilled(v):
			targets[k] = e.variable(v)
		case used:
			targets[k], op, after = e.of(v), ":=", after+silencer
		}
		needed = needed || targets[k] != "_"
	}
	if !needed {
		return ""
	}
	return strings.Join(targets, ", ") + " " + op + " " + e.exprs(s.Rhs) + "\n" + after
}

func (e *emitter) eval(x *ir.Expr) string {
	a := x.Access
	switch {
	case x.Kind == ir.Element, x.Kind == ir.Touch && a.Op.IsRead():
		return "_ = " + e.unclipped(x) + "\n"
	case x.Kind == ir.Touch && a.Route == ir.Logged && a.Transfer.Outbox != nil:
		return e.post(x)
	case x.Kind != ir.Touch || a.Route != ir.Own:
		return e.expr(x) + "\n"
	}
	slice := e.ownSlice(a)
	element, value := e.element(slice), e.expr(x.Args[len(x.Args)-1])
	if e.loop.vectors != "" {
		if a.Op == ir.Add {
			value = element + ".Add(" + value + ")"
		}
		return fmt.Sprintf("%s.Store(&%s[%s])\n", value, slice, e.k)
	}
	if op := map[ir.Op]string{ir.Set: "=", ir.Add: "+="}[a.Op]; op != "" {
		return assignment(element, op, value)
	}
	return fmt.Sprintf("%s.%s(&%s, %s)\n", e.rt, a.Op, element, value)
}
