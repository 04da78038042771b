package capturedwrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/edit"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// useSum turns "total += x" into a reducer, if the block does nothing else with total.
func useSum(pass *analysis.Pass, f trace.Fault) []analysis.SuggestedFix {
	name, isName := f.Site.Syntax().(*ast.Ident)
	call, isCall := f.Context.Syntax().(*ast.CallExpr)
	if !isName || !isCall || mayCombineRanks(pass.Pkg) {
		return nil
	}
	if body := call.Args[len(call.Args)-1]; name.Pos() < body.Pos() || body.End() < name.End() {
		return nil
	}
	write, block := edit.At(pass, name), edit.At(pass, call)
	total := pass.TypesInfo.Uses[name]
	number, isBasic := types.Unalias(total.Type()).(*types.Basic)
	_, isStatement := block.Parent(1).(*ast.ExprStmt)
	if !isBasic || number.Info()&types.IsNumeric == 0 || !isStatement || !edit.InList(block.Parent(2)) || !usedOnlyHere(write, total) {
		return nil
	}
	par, edits, ok := block.Import(knowledge.Par)
	world, sum := worldAt(block), block.Fresh(name.Name+"Sum")
	if !ok || world == "" {
		return nil
	}
	switch s := write.Parent(1).(type) {
	case *ast.IncDecStmt:
		ok, edits = s.Tok == token.INC, append(edits, edit.Replace(s, sum+".Put(1)"))
	case *ast.AssignStmt:
		ok = s.Tok == token.ADD_ASSIGN
		edits = append(edits, analysis.TextEdit{Pos: s.Pos(), End: s.Rhs[0].Pos(), NewText: []byte(sum + ".Put(")}, edit.Insert(s.End(), ")"))
	default:
		ok = false
	}
	if !ok {
		return nil
	}
	indent := block.Indent(call)
	return edit.Fix("Add up "+name.Name+" with a reducer", append(edits,
		edit.Insert(call.Pos(), fmt.Sprintf("%s := %s.NewSum[%s](%s)\n%s", sum, par, number.Name(), world, indent)),
		edit.Insert(call.End(), fmt.Sprintf("\n%s%s += %s.Take()", indent, name.Name, sum)))...)
}

// mayCombineRanks is true of a package that may add up the ranks' totals by itself.
func mayCombineRanks(pkg *types.Package) bool {
	return slices.ContainsFunc(pkg.Imports(), func(p *types.Package) bool { return p.Path() == knowledge.Comm })
}

// usedOnlyHere reports whether v is local, is never pointed to, and is mentioned
// in no function literal but at this place.
func usedOnlyHere(write edit.Place, v types.Object) bool {
	if v.Parent() == write.Pkg.Scope() {
		return false
	}
	only := true
	ast.PreorderStack(write.Path[len(write.Path)-2], nil, func(n ast.Node, stack []ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && write.TypesInfo.Uses[id] == v && n != write.Path[0] {
			only = only && !slices.ContainsFunc(stack, func(outer ast.Node) bool {
				_, isLiteral := outer.(*ast.FuncLit)
				address, isUnary := outer.(*ast.UnaryExpr)
				return isLiteral && outer.Pos() > v.Pos() || isUnary && address.Op == token.AND
			})
		}
		return only
	})
	return only
}

// worldAt returns the name of the nearest variable that holds a *par.World, or "".
func worldAt(p edit.Place) string {
	for s := p.Scope(); s != nil && s != p.Pkg.Scope(); s = s.Parent() {
		for _, name := range s.Names() {
			if v, ok := s.Lookup(name).(*types.Var); ok && p.Lookup(name) == v && v.Type().String() == "*"+knowledge.Par+".World" {
				return name
			}
		}
	}
	return ""
}
