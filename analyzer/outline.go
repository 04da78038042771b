package analyzer

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/lower"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// When Go inlines a function, it copies the function literals in it, and inlines nothing into those copies.
// A compiled block would then make a call for each operation on a vector. So no function around one may be inlined.

// keepOutOfLine marks those of a file.
func (p *planner) keepOutOfLine(f *view.File, code *loop.Edits) {
	marked := make(map[ast.Node]bool)
	guard := func(body *ast.BlockStmt) {
		at := f.Offset(body.List[0].Pos())
		text := lower.NotInlined(scope.At(p.view, p.edits, body.Lbrace+1).Import(knowledge.RT, "rt"))
		code.Before[at] = slices.Insert(code.Before[at], 0, statement(text))
	}
	ast.PreorderStack(f.AST, nil, func(n ast.Node, stack []ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || code.Calls[f.Offset(call.Lparen)].Callee == nil {
			return true
		}
		for depth, outer := range stack {
			if marked[outer] {
				continue
			}
			switch outer := outer.(type) {
			case *ast.FuncDecl:
				marked[outer], code.NotInlined[f.Offset(outer.Pos())] = true, outer.Name.Name != "main" && outer.Name.Name != "init"
			case *ast.FuncLit:
				// What par calls, it calls through a variable.
				if user, ok := stack[depth-1].(*ast.CallExpr); !ok || !view.In(typeutil.Callee(f.Info, user), knowledge.Par) {
					marked[outer] = true
					guard(outer.Body)
				}
			case *ast.RangeStmt:
				if _, isFunction := ir.Core(f.Info.TypeOf(outer.X)).(*types.Signature); isFunction && call.Pos() > outer.Body.Pos() {
					marked[outer] = true
					guard(outer.Body)
				}
			}
		}
		return true
	})
}
