package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/effects"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// facts answers the compiler's questions about one block.
type facts struct {
	*effects.Oracle
	view    *view.View
	written effects.Written
	call    *ast.CallExpr
}

func (p *planner) factsAt(call *ast.CallExpr) facts {
	written := p.oracle.Written(call.Lparen)
	for pos := range written {
		if call.Pos() < pos && pos < call.End() {
			delete(written, pos) // a thread's own
		}
	}
	return facts{p.oracle, p.view, written, call}
}

func (f facts) Repeats() bool { return f.Oracle.Repeats(f.call.Lparen) }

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
	if knowledge.Of(typeutil.Callee(f.view.File(f.call.Pos()).Info, f.call)).Over > knowledge.Elements {
		return false // its threads are not the indices of its first argument
	}
	whole := f.wholeDomain(f.call.Args[0])
	if text := types.ExprString(whole); text == a.Name+".Domain()" || text == a.Name {
		return true
	}
	if a.Origin.Kind != ir.Outer {
		return false
	}
	made, ok := f.view.Variable(a.Origin.Declared()).Value.(*ast.CallExpr)
	return ok && createsData(f.view.File(made.Pos()).Info, made) && f.wholeDomain(made.Args[0]) == whole
}

// wholeDomain follows slices and variables back to where a domain is made.
func (f facts) wholeDomain(e ast.Expr) ast.Expr {
	info := f.view.File(e.Pos()).Info
	switch x := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		if method, ok := x.Fun.(*ast.SelectorExpr); ok && knowledge.Of(info.Uses[method.Sel]).Is(knowledge.Narrows) {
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
	return knowledge.Of(typeutil.Callee(info, call)).Role == knowledge.Create
}
