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

	home   *view.File // where its code goes
	copied bool

	context lower.Context
	result  *compile.Result // nil if it stays batched
}

// unrollings is how many nested loops may be written out to find a block's arrays.
const unrollings = 3

// compile plans a block. The context has a scope only for a copy.
func (p *planner) compile(b *block, context lower.Context) {
	b.Pos, b.Mode = p.view.Fset.Position(b.call.Pos()), plan.Compiled
	for _, n := range b.stack {
		if d, ok := n.(*ast.FuncDecl); ok {
			b.Func = d.Name.Name
		}
	}
	unroll := make(map[ast.Stmt]bool)
	for range unrollings + 1 {
		known := len(unroll)
		refusal := p.attempt(b, context, unroll)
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

// guarded returns why a step of planning gave up, if it did.
func guarded(step func()) (refusal *ir.Refusal) {
	defer func() {
		// Batched mode is right for every block, so a fault here need not stop the build.
		if value := recover(); value != nil {
			refusal = &ir.Refusal{Reason: fmt.Sprint(plan.InternalError, value), Advice: "report this as a bug in commopt"}
		}
	}()
	return ir.Try(step)
}

// attempt compiles b with some loops unrolled, and adds those that it would like to be.
func (p *planner) attempt(b *block, context lower.Context, unroll map[ast.Stmt]bool) *ir.Refusal {
	return guarded(func() {
		if b.file.Source == nil {
			ir.Refuse(b.Pos, "move the block to a file that does not import C", "the file uses cgo")
		}
		if len(b.call.Args) != 2 {
			ir.Refuse(b.Pos, "pass the domain and the body separately", "the domain and the body come from one call")
		}
		if context.Unroll = unroll; context.Scope == nil {
			context.Scope = scope.At(p.view, p.edits, b.call.Pos())
		}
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
	domain  ast.Expr
}

func (p *planner) factsAt(call *ast.CallExpr) facts {
	written := p.oracle.Written(call.Lparen)
	for pos := range written {
		if call.Pos() < pos && pos < call.End() {
			delete(written, pos) // a thread's own
		}
	}
	return facts{p.oracle, p.view, written, call.Args[0]}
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

func (f facts) Covered(a *ir.Array) bool {
	whole := f.wholeDomain(f.domain)
	if text := types.ExprString(whole); text == a.Name+".Domain()" {
		return true
	}
	if a.Origin.Kind != ir.Outer {
		return false
	}
	made, ok := f.view.Variable(a.Origin.Object).Value.(*ast.CallExpr)
	return ok && createsData(f.view.File(made.Pos()).Info, made) && f.wholeDomain(made.Args[0]) == whole
}

// wholeDomain follows slices and variables back to where a domain is made.
func (f facts) wholeDomain(e ast.Expr) ast.Expr {
	info := f.view.File(e.Pos()).Info
	switch x := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		if method, ok := x.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Slice" && view.In(info.Uses[method.Sel], view.Par) {
			return f.wholeDomain(method.X)
		}
	case *ast.Ident:
		if v := f.view.Variable(info.Uses[x]); v.Value != nil && v.Fixed() {
			return f.wholeDomain(v.Value)
		}
	}
	return e
}

func createsData(info *types.Info, call *ast.CallExpr) bool {
	callee := typeutil.Callee(info, call)
	return view.In(callee, view.Par) && strings.HasPrefix(callee.Name(), "New")
}
