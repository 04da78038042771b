package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// compound writes a statement that has a body, with the statement before it if that is its own.
func (e *emitter) compound(init, s *ir.Stmt, body, otherwise func() string) string {
	if s.Kind == ir.If {
		return e.branch(s, body, otherwise)
	}
	if isDot(s) {
		return e.dot(s)
	}
	t := &jumpTarget{source: s.Target, name: s.Target.Name, loop: s.IsLoop()}
	e.jumps = append(e.jumps, t)
	var row *rowWriter
	if s.Row != nil {
		row = e.beginRow(s)
	}
	inside := body()
	e.jumps = e.jumps[:len(e.jumps)-1]

	var before, head string
	switch {
	case row != nil:
		before, head, inside = e.endRow(row, s, inside)
		return before + head + " {\n" + inside + "}\n"
	case s.Kind == ir.Scope:
		if !t.used {
			return inside
		}
		head, inside = "switch", "default:\n"+inside
	case s.Kind == ir.Range:
		before, head, _ = e.advancing(true, func() (head string) {
			head, inside = e.rangeHeader(s, inside)
			return head
		})
	default:
		before, head = e.forHeader(init, s)
	}
	return before + t.declaration() + e.preamble(s) + head + " {\n" + inside + "}\n"
}

func (e *emitter) branch(s *ir.Stmt, body, otherwise func() string) string {
	test, then, rest := s.Rhs[0], body(), otherwise()
	if then == "" && rest != "" {
		test, then, rest = ir.Not(test), rest, ""
	}
	before, condition, _ := e.advancing(true, func() string { return e.expr(test) })
	text := before + e.preamble(s) + "if " + header(test, condition) + " {\n" + then + "}"
	switch chained := withoutMark(rest, e.marks); {
	case rest == "":
		return text + "\n"
	case len(s.Else) == 1 && s.Else[0].Kind == ir.If && strings.HasPrefix(chained, "if ") && !s.Else[0].HasExpr(isStreamed) && s.Else[0].Rhs[0].AllEffects()&ir.Panics == 0:
		return text + " else " + chained
	}
	return text + " else {\n" + rest + "}\n"
}

func withoutMark(text string, m *marks) string {
	if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "\t//"+m.nonce) {
		return rest
	}
	return text
}

func (e *emitter) rangeHeader(s *ir.Stmt, inside string) (head, body string) {
	var targets []string
	for k, target := range s.Lhs {
		if target.Var == nil {
			continue
		}
		if used, silencer := e.use(target.Var); used {
			targets, inside = append(targets, slices.Repeat([]string{"_"}, k-len(targets))...), silencer+inside
			targets = append(targets, e.of(target.Var))
		}
	}
	if head = "for "; targets != nil {
		head += strings.Join(targets, ", ") + " := "
	}
	if ir.RangeEffects(s.Rhs[0].Type)&ir.Panics != 0 && e.loop != nil {
		e.loop.mayFail = true
	}
	return head + "range " + header(s.Rhs[0], e.unclipped(s.Rhs[0])), inside
}

func (e *emitter) forHeader(init, s *ir.Stmt) (before, head string) {
	var first, test, post string
	if len(s.Post) > 0 {
		post = strings.TrimSpace(e.simple(s.Post[0]))
	}
	if len(s.Rhs) > 0 {
		test = header(s.Rhs[0], e.expr(s.Rhs[0]))
	}
	if init != nil {
		first = strings.TrimSpace(e.simple(init))
		if before = e.preamble(init); strings.ContainsAny(first, "\n{") || init.Kind == ir.Declare {
			before, first = before+first+"\n", ""
		}
	}
	if first == "" && post == "" {
		return before, "for " + test
	}
	return before, fmt.Sprintf("for %s; %s; %s", first, test, post)
}
