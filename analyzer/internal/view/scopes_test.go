package view

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"
)

func TestScopeAtAgreesWithTheTypeChecker(t *testing.T) {
	const source = `package p

var early = late(func(x int) int { return x })

func loops[T any](list []T) {
	for i := range func() int { y := 1; return y }() {
		if f := func(g func(int)) {}; i > 0 {
			f(func(int) {})
		} else {
			switch v := any(i).(type) {
			case int, func(z int):
				_ = v
			default:
			}
		}
	}
	{
	}
}

func late(f func(int) int) int { return f(0) }
`
	fset, info := token.NewFileSet(), &types.Info{Scopes: map[ast.Node]*types.Scope{}}
	tree, err := parser.ParseFile(fset, "p.go", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := new(types.Config).Check("p", fset, []*ast.File{tree}, info); err != nil {
		t.Fatal(err)
	}
	f := &File{Package: &Package{Info: info}, AST: tree}
	for pos := tree.Pos(); pos < tree.End(); pos++ {
		if got, want := f.ScopeAt(pos), info.Scopes[tree].Innermost(pos); got != want {
			t.Fatalf("at %v, got %v, want %v", fset.Position(pos), got, want)
		}
	}
}
