package divergent

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/checks/internal/edit"
	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// results has the calls that only fetch something, and a name for that.
var results = map[string]string{
	"Get": "Value", "Take": "Result", "Gather": "All", "Row": "Row", "RowLen": "Len",
	"GatherSlice": "Part", "GatherTo": "Part", "Clock": "Time",
}

// hoist moves the calls under "if w.Rank() == 0" above it, if all of them only fetch.
func hoist(pass *analysis.Pass, f trace.Fault) []analysis.SuggestedFix {
	branch, ok := f.Context.Syntax().(*ast.IfStmt)
	if !ok || branch.Init != nil || !isRankZero(pass.TypesInfo, branch.Cond) {
		return nil
	}
	at := edit.At(pass, branch)
	if !edit.InList(at.Parent(1)) {
		return nil
	}
	var (
		above string
		edits []analysis.TextEdit
		done  = map[ast.Node]bool{}
		names = map[string]bool{}
	)
	for _, site := range f.Others {
		call, ok := site.Syntax().(*ast.CallExpr)
		if !ok || !movable(edit.At(pass, call), call, branch) {
			return nil
		} else if done[call] {
			continue
		}
		method := call.Fun.(*ast.SelectorExpr)
		base := lastName(method.X) + results[method.Sel.Name]
		name := at.Fresh(base)
		for k := 2; names[name]; k++ {
			name = at.Fresh(fmt.Sprint(base, k))
		}
		done[call], names[name] = true, true
		above += name + " := " + at.Text(call) + "\n" + at.Indent(branch)
		edits = append(edits, edit.Replace(call, name))
	}
	if declaresTwice(at, branch) {
		return nil
	}
	return edit.Fix("Make the calls on every rank, before the test", append(edits, edit.Insert(branch.Pos(), above))...)
}

func isRankZero(info *types.Info, cond ast.Expr) bool {
	test, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	if !ok || test.Op != token.EQL || info.Types[test.Y].Value == nil || info.Types[test.Y].Value.String() != "0" {
		return false
	}
	call, ok := test.X.(*ast.CallExpr)
	return ok && typeutil.StaticCallee(info, call) != nil && sketch.Name(typeutil.StaticCallee(info, call)) == knowledge.Par+" World.Rank"
}

// movable reports whether the branch, after printing at most, makes the
// call, uses its result, and gives it operands that are as good before the test.
func movable(at edit.Place, call *ast.CallExpr, branch *ast.IfStmt) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	depth := slices.Index(at.Path, ast.Node(branch.Body))
	if _, unused := at.Parent(1).(*ast.ExprStmt); !ok || results[method.Sel.Name] == "" || depth < 2 || unused {
		return false
	}
	for _, n := range at.Path[1:depth] {
		switch n := n.(type) {
		case *ast.CallExpr, *ast.ExprStmt, *ast.AssignStmt, *ast.ReturnStmt, *ast.ParenExpr, *ast.IndexExpr, *ast.SelectorExpr:
		case *ast.BinaryExpr:
			if n.Op == token.LAND || n.Op == token.LOR {
				return false
			}
		default:
			return false
		}
	}
	earlier := branch.Body.List[:slices.Index(branch.Body.List, at.Path[depth-1].(ast.Stmt))]
	return !slices.ContainsFunc(earlier, func(s ast.Stmt) bool { return !prints(at.TypesInfo, s) }) &&
		lastName(method.X) != "" && !slices.ContainsFunc(call.Args, hasCall)
}

func prints(info *types.Info, s ast.Stmt) bool {
	if statement, ok := s.(*ast.ExprStmt); ok {
		if call, ok := statement.X.(*ast.CallExpr); ok {
			known := knowledge.Of(typeutil.StaticCallee(info, call))
			return known.Is(knowledge.Formats) && known.IsAny(knowledge.Prints|knowledge.Logs)
		}
	}
	return false
}

func hasCall(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if _, ok := n.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}

// lastName returns c of a.b.c, and "" for any other form.
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		if lastName(e.X) != "" {
			return e.Sel.Name
		}
	}
	return ""
}

// declaresTwice reports whether the fix of an earlier test beside this one may choose the same names.
func declaresTwice(at edit.Place, branch *ast.IfStmt) bool {
	for n := range ast.Preorder(at.Parent(1)) {
		if other, ok := n.(*ast.IfStmt); ok && other.Pos() < branch.Pos() && isRankZero(at.TypesInfo, other.Cond) {
			for inner := range ast.Preorder(other.Body) {
				if method, ok := inner.(*ast.SelectorExpr); ok && results[method.Sel.Name] != "" {
					return true
				}
			}
		}
	}
	return false
}

// sortKeys makes a range over a map take the keys in order, if the loop leaves the map alone.
func sortKeys(pass *analysis.Pass, f trace.Fault) []analysis.SuggestedFix {
	loop, ok := f.Context.Syntax().(*ast.RangeStmt)
	if !ok || loop.Tok != token.DEFINE || lastName(loop.X) == "" {
		return nil
	}
	table, ok := pass.TypesInfo.TypeOf(loop.X).Underlying().(*types.Map)
	if !ok {
		return nil
	}
	if key, ok := table.Key().Underlying().(*types.Basic); !ok || key.Info()&(types.IsInteger|types.IsString) == 0 {
		return nil
	}
	at := edit.At(pass, loop)
	name := at.Text(loop.X)
	changes := false
	ast.PreorderStack(loop.Body, nil, func(n ast.Node, stack []ast.Node) bool {
		if e, ok := n.(ast.Expr); ok && lastName(e) != "" && at.Text(e) == name {
			_, indexed := stack[len(stack)-1].(*ast.IndexExpr)
			assignment, assigns := stack[max(len(stack)-2, 0)].(*ast.AssignStmt)
			changes = changes || !indexed || assigns && e.Pos() < assignment.TokPos
		}
		return true
	})
	mapsName, importMaps, okMaps := at.Import("maps")
	slicesName, importSlices, okSlices := at.Import("slices")
	key := at.Text(loop.Key)
	if key == "_" {
		key = at.Fresh("key")
	}
	if changes || !okMaps || !okSlices || key == name {
		return nil
	}
	head := fmt.Sprintf("_, %s := range %s.Sorted(%s.Keys(%s)) {", key, slicesName, mapsName, name)
	if loop.Value != nil && at.Text(loop.Value) != "_" {
		if redeclares(pass, loop) {
			return nil
		}
		head += fmt.Sprintf("\n%s\t%s := %s[%s]", at.Indent(loop), at.Text(loop.Value), name, key)
		if len(loop.Body.List) > 0 && pass.Fset.Position(loop.Body.List[0].Pos()).Line == pass.Fset.Position(loop.Body.Lbrace).Line {
			head += ";"
		}
	}
	edits := slices.Concat(importMaps, importSlices)
	return edit.Fix("Range over the sorted keys", append(edits, analysis.TextEdit{Pos: loop.Key.Pos(), End: loop.Body.Lbrace + 1, NewText: []byte(head)})...)
}

// redeclares reports whether the body declares the name of the loop's value again.
func redeclares(pass *analysis.Pass, loop *ast.RangeStmt) bool {
	return pass.TypesInfo.Scopes[loop.Body].Lookup(lastName(loop.Value)) != nil
}
