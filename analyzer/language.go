package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	goversion "go/version"

	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/analyzer/plan"
)

const (
	generatedVersion    = "go1.26" // what generated code may use, as the runtime does
	perIterationVersion = "go1.22" // from which each iteration has its own loop variables
)

// newestVersion returns a version of Go in which any code in view can be inlined.
func newestVersion(files []*view.File) string {
	newest := generatedVersion
	for _, f := range files {
		if v := goversion.Lang(f.Info.FileVersions[f.AST]); goversion.Compare(v, newest) > 0 {
			newest = v
		}
	}
	return newest
}

// languageOf says how to raise a file to a version, if it is older.
func languageOf(f *view.File, newest string) (l plan.Language) {
	own := f.Info.FileVersions[f.AST]
	if own == "" || goversion.Compare(own, newest) >= 0 {
		return l
	}
	if l.Version = newest; goversion.Compare(own, perIterationVersion) >= 0 {
		return l
	}
	entered := make(map[types.Object]bool)
	for n := range ast.Preorder(f.AST) {
		if jump, ok := n.(*ast.BranchStmt); ok && jump.Tok == token.GOTO {
			entered[f.Info.Uses[jump.Label]] = true
		}
	}
	l.Shared = make(map[int]plan.SharedLoop)
	ast.PreorderStack(f.AST, nil, func(n ast.Node, stack []ast.Node) bool {
		var loop plan.SharedLoop
		switch n := n.(type) {
		case *ast.ForStmt:
		case *ast.RangeStmt:
			_, loop.Channel = coreType(f.Info.TypeOf(n.X)).(*types.Chan)
		default:
			return true
		}
		if labeled, ok := stack[len(stack)-1].(*ast.LabeledStmt); ok {
			loop.Entered = entered[f.Info.Defs[labeled.Label]]
		}
		if mayOutliveIteration(f.Info, n) {
			l.Shared[f.Offset(n.Pos())] = loop
		}
		return true
	})
	return l
}

// coreType looks through a type parameter that can be ranged over, whose types all have one structure.
func coreType(t types.Type) types.Type {
	switch t := t.Underlying().(type) {
	case *types.Union:
		return coreType(t.Term(0).Type())
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			if core := coreType(embedded); core != nil {
				return core
			}
		}
		return nil
	}
	return t.Underlying()
}

// mayOutliveIteration reports whether a closure or a pointer may refer to a variable that a loop declares.
func mayOutliveIteration(info *types.Info, loop ast.Node) (found bool) {
	ast.PreorderStack(loop, nil, func(n ast.Node, stack []ast.Node) bool {
		if id, ok := n.(*ast.Ident); !ok || info.Uses[id] == nil || info.Uses[id].Parent() != info.Scopes[loop] {
			return !found
		}
		for _, outer := range stack {
			switch outer := outer.(type) {
			case *ast.FuncLit, *ast.SliceExpr:
				found = true
			case *ast.UnaryExpr:
				found = found || outer.Op == token.AND
			case *ast.SelectorExpr: // a method may take its receiver's address
				found = found || info.Selections[outer] != nil && info.Selections[outer].Kind() == types.MethodVal
			}
		}
		return !found
	})
	return found
}
