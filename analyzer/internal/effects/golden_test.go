package effects_test

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/analyzer/internal/effects"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

// A section of a golden file names a question, and lists the oracle's answer for each node that it applies to.
func TestGolden(t *testing.T) {
	irtest.Golden(t, "testdata/*.txtar", func(t *testing.T, p *irtest.Program, section string) string {
		pkg := p.Packages[0]
		v := view.New(p.Fset, []*view.Package{{Types: pkg.Types, Info: pkg.TypesInfo, Syntax: pkg.Syntax}}, p.ReadFile)
		a := asker{effects.Build(v), p.Fset, pkg.TypesInfo}
		var out strings.Builder
		for n := range ast.Preorder(pkg.Syntax[0]) {
			if subject, answer := a.ask(section, n); subject != "" {
				fmt.Fprintf(&out, "%s: %v\n", subject, answer)
			}
		}
		if out.Len() == 0 {
			t.Errorf("the question %q applies to nothing", section)
		}
		return out.String()
	})
}

type asker struct {
	*effects.Oracle
	fset *token.FileSet
	info *types.Info
}

func (a asker) ask(question string, n ast.Node) (subject string, answer any) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		if question == "bodies" {
			return n.Name.Name, a.Body(n)
		}
	case *ast.TypeSpec:
		if question == "revealed" {
			return n.Name.Name, a.Revealed(a.info.Defs[n.Name].(*types.TypeName))
		}
	case *ast.Ident:
		if v, ok := a.info.Defs[n].(*types.Var); ok && question == "varies" {
			return n.Name, a.Varies(v)
		} else if ok && question == "doubtful" {
			return n.Name, a.Doubtful(v)
		}
	case *ast.CallExpr:
		if fun := a.info.Types[n.Fun]; !fun.IsType() && !fun.IsBuiltin() {
			return a.askOfCall(question, types.ExprString(n), n.Lparen)
		}
	}
	return "", nil
}

func (a asker) askOfCall(question, call string, lparen token.Pos) (subject string, answer any) {
	var names []string
	switch question {
	case "calls":
		return call, a.Call(lparen)
	case "repeats":
		return call, a.Repeats(lparen)
	case "written":
		for _, pos := range slices.Sorted(maps.Keys(a.Written(lparen))) {
			names = append(names, a.nameAt(pos))
		}
	case "targets":
		for _, target := range a.Targets(lparen) {
			if target.Func != nil {
				names = append(names, target.Func.Name())
			} else {
				names = append(names, a.fset.Position(target.Literal.Pos()).String())
			}
		}
	default:
		return "", nil
	}
	return call, names
}

func (a asker) nameAt(pos token.Pos) string {
	for id := range a.info.Defs {
		if id.Pos() == pos {
			return id.Name
		}
	}
	return "*unknown"
}
