package rewrite

import (
	"go/token"
	"slices"
	"strings"

	"github.com/dave/dst"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// originOf gives a statement that has no position the one around it.
func (p *codePrinter) originOf(s *loop.Stmt) origin {
	if !s.Pos.IsValid() {
		return origin{Position: p.from.Position}
	}
	return origin{s.Pos, s.HasExpr(func(e *loop.Expr) bool {
		text, ok := e.Op.(*loop.Opaque)
		return ok && isMultiline(text)
	})}
}

// markOf returns the origin of s, which is being printed. Only a report needs the calls of a helper.
// Most lines of a hot loop can be in none, and name their file plainly.
func (p *codePrinter) markOf(s *loop.Stmt) origin {
	mayStop := func(e *loop.Expr) bool {
		return e.Effects&(ir.Panics|ir.Loops|ir.Messages|ir.Unknown) != 0 || loop.Is[*loop.Func](e)
	}
	if s.HasExpr(mayStop) || loop.AnyExpr(slices.Concat(s.Head, s.Post), mayStop) {
		return p.from
	}
	return origin{ir.AsWritten(p.from.Position), p.from.counts}
}

// marked is above for an operand that starts a line only if a failure in it has to name a later one than the code before it.
func (p *codePrinter) marked(e *loop.Expr, prec int) dst.Expr {
	pos := p.advanceTo(e)
	x := p.above(e, prec)
	if pos.IsValid() {
		x.Decorations().Before = dst.NewLine
		p.marks.before(x, origin{pos, p.from.counts})
	}
	return x
}

// advanceTo returns where an operand may first fail, if that is further down in the statement than what has been printed.
func (p *codePrinter) advanceTo(e *loop.Expr) (first token.Position) {
	var visit func(e *loop.Expr)
	visit = func(e *loop.Expr) {
		if e.Pos.IsValid() && e.Pos.Filename == p.from.Filename && (!first.IsValid() || e.Pos.Line < first.Line) {
			first = e.Pos
		}
		if text, ok := e.Op.(*loop.Opaque); ok && isMultiline(text) {
			return // its operands get marks of their own
		}
		for _, arg := range e.Args {
			visit(arg)
		}
	}
	if visit(e); first.Line <= p.line {
		return token.Position{}
	}
	p.line = first.Line
	return first
}

func isMultiline(text *loop.Opaque) bool {
	return slices.ContainsFunc(text.Text, func(part string) bool { return strings.Contains(part, "\n") })
}
