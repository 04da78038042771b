package compile_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

func TestGolden(t *testing.T) { irtest.Golden(t, "testdata/*.txtar", irtest.BlockIR) }

func TestEachPassHasAGoldenFile(t *testing.T) {
	example, err := txtar.ParseFile("testdata/example.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var passes []string
	irtest.Load(t, example).Plan(t, analyzer.Options{AfterBlockPass: func(pass string, _ *ir.Kernel) { passes = append(passes, pass) }})
	for _, pass := range slices.DeleteFunc(passes, func(pass string) bool { return pass == "lower" || pass == "place" }) { // of other packages
		archive, err := txtar.ParseFile("testdata/" + pass + ".txtar")
		if err != nil {
			t.Error(err)
		} else if !slices.ContainsFunc(archive.Files, func(f txtar.File) bool { return f.Name == pass }) {
			t.Errorf("testdata/%s.txtar has no section for the dump after that pass", pass)
		}
	}
}

// How the user spelled an expression must not decide how it is compiled.
func TestNoPassReadsTheUsersText(t *testing.T) {
	names, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	fset := token.NewFileSet()
	for _, name := range names {
		file, err := parser.ParseFile(fset, name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for n := range ast.Preorder(file) {
			if id, ok := n.(*ast.Ident); ok && slices.Contains([]string{"Source", "Spelling", "Code"}, id.Name) {
				t.Errorf("%s uses %s", fset.Position(id.Pos()), id.Name)
			}
		}
	}
}
