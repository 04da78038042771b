package analyzer

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/compile"
	"github.com/commopt/commopt/analyzer/internal/effects"
	"github.com/commopt/commopt/analyzer/internal/lower"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/ir"
)

// A block is a call of par.For, For2 or For3, and what is planned for it.
type block struct {
	plan.Block
	file  *view.File
	call  *ast.CallExpr
	dims  int
	stack []ast.Node // from the file inwards

	context lower.Context
	result  *compile.Result // nil if it stays batched
}

// unrollings is how many nested loops may be written out to find a block's arrays.
const unrollings = 3

func (p *planner) compile(b *block) {
	b.Pos, b.Mode = p.view.Fset.Position(b.call.Pos()), plan.Compiled
	for _, n := range b.stack {
		if d, ok := n.(*ast.FuncDecl); ok {
			b.Func = d.Name.Name
		}
	}
	unroll := make(map[ast.Stmt]bool)
	for range unrollings + 1 {
		known := len(unroll)
		refusal := p.attempt(b, unroll)
		if refusal != nil && b.result == nil {
			b.Mode, b.Reason, b.ReasonPos, b.Advice = plan.Batched, refusal.Reason, refusal.Pos, refusal.Advice
			if !b.ReasonPos.IsValid() {
				b.ReasonPos = b.Pos
			}
		}
		if refusal != nil || len(unroll) == known {
			break
		}
	}
}

// attempt compiles b with some loops unrolled, and adds those that it would like to be.
func (p *planner) attempt(b *block, unroll map[ast.Stmt]bool) (refusal *ir.Refusal) {
	defer func() {
		// Batched mode is right for every block, so a fault here need not stop the build.
		if value := recover(); value != nil {
			refusal = &ir.Refusal{Reason: fmt.Sprint(plan.InternalError, value), Advice: "report this as a bug in commopt"}
		}
	}()
	return ir.Try(func() {
		if b.file.Source == nil {
			ir.Refuse(b.Pos, "move the block to a file that does not import C", "the file uses cgo")
		}
		if len(b.call.Args) != 2 {
			ir.Refuse(b.Pos, "pass the domain and the body separately", "the domain and the body come from one call")
		}
		context := lower.Context{View: p.view, Oracle: p.oracle, Scope: scope.At(p.view, p.edits, b.call.Pos()), Portable: p.InPlace, Unroll: unroll}
		lowered := lower.Body(context, b.call, b.dims)
		b.result, b.context = compile.Block(lowered, context.Scope, p.factsAt(b.call)), context
		for _, v := range b.result.Unroll {
			unroll[lowered.Unrollable[v]] = true
		}
	})
}

// facts answers the compiler's questions about one block.
type facts struct {
	*effects.Oracle
	view    *view.View
	written effects.Written
}

func (p *planner) factsAt(call *ast.CallExpr) facts {
	written := p.oracle.Written(call.Lparen)
	for pos := range written {
		if call.Pos() < pos && pos < call.End() {
			delete(written, pos) // a thread's own
		}
	}
	return facts{p.oracle, p.view, written}
}

func (f facts) WritesAnything() bool { return len(f.written) > 0 }

func (f facts) Written(obj types.Object) bool {
	if obj == nil {
		return f.written[token.NoPos]
	}
	return f.written[obj.Pos()] || f.written[token.NoPos] && f.view.Variable(obj).Addressed
}

func (f facts) Fresh(obj types.Object) bool {
	v := f.view.Variable(obj)
	call, ok := v.Value.(*ast.CallExpr)
	return ok && v.Fixed() && createsData(f.view.File(obj.Pos()).Info, call)
}

func createsData(info *types.Info, call *ast.CallExpr) bool {
	callee := typeutil.Callee(info, call)
	return view.In(callee, view.Par) && strings.HasPrefix(callee.Name(), "New")
}
