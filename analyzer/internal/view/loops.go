package view

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// HasOldLoops reports whether all trips of a loop in f have the same variables, as before Go 1.22.
func (f *File) HasOldLoops() bool {
	language := f.Info.FileVersions[f.AST]
	return language != "" && version.Compare(language, "go1.22") < 0
}

// noteOldLoops finds the variables that are AcrossTrips. It needs to know which are Addressed.
func (v *View) noteOldLoops(f *File) {
	if !f.HasOldLoops() {
		return
	}
	ast.PreorderStack(f.AST, nil, func(n ast.Node, stack []ast.Node) bool {
		id, _ := n.(*ast.Ident)
		obj, ok := f.Info.Uses[id].(*types.Var)
		if !ok {
			return true
		}
		loop := slices.IndexFunc(stack, func(outer ast.Node) bool { return declaresInHeader(outer, obj.Pos()) })
		if facts := v.Variable(obj); loop >= 0 && (facts.Addressed || f.isInKeptClosure(stack[loop:])) {
			facts.AcrossTrips, facts.Mutated = true, true
		}
		return true
	})
}

func declaresInHeader(n ast.Node, variable token.Pos) bool {
	switch loop := n.(type) {
	case *ast.ForStmt:
		return loop.For < variable && variable < loop.Body.Pos()
	case *ast.RangeStmt:
		return loop.For < variable && variable < loop.X.Pos()
	}
	return false
}

// isInKeptClosure reports whether a path of nodes enters a function literal other than a block's body.
func (f *File) isInKeptClosure(path []ast.Node) bool {
	for k, n := range path {
		if _, ok := n.(*ast.FuncLit); ok {
			if call, passed := path[k-1].(*ast.CallExpr); !passed || !In(typeutil.Callee(f.Info, call), knowledge.Par) {
				return true
			}
		}
	}
	return false
}
