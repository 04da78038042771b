package randprog

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, pattern string) (files []*ast.File) {
	names, _ := filepath.Glob(pattern)
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, parseText(t, text))
	}
	if len(files) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return files
}

func parseText(t *testing.T, text []byte) *ast.File {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// selected returns the names that follow a dot, but for those of package flag.
func selected[N ast.Node](roots ...N) map[string]bool {
	names := map[string]bool{}
	for _, root := range roots {
		for n := range ast.Preorder(root) {
			if s, ok := n.(*ast.SelectorExpr); ok && types.ExprString(s.X) != "flag" {
				names[s.Sel.Name] = true
			}
		}
	}
	return names
}

func sample(t *testing.T) (files []*ast.File) {
	for seed := range uint64(100) {
		files = append(files, parseText(t, Generate("P", seed, nil).Files["P.go"]))
	}
	return files
}

func TestEveryCallIsGeneratedAndInAnExample(t *testing.T) {
	generated, shown := selected(append(sample(t), parse(t, "kit/*.go")...)...), selected(parse(t, "../../../examples/*/*.go")...)
	ofJobs := []string{"Main", "Run", "WithMode", "Printf", "Comm"}
	likeOthers := []string{"Max", "NewMin", "Cyclic", "Gather", "Owner", "ForLines2", "ForTiles", "ForTiles3", "Wavefront3", "Pencils", "ByOwner"} // that examples do call
	for _, file := range parse(t, "../../../runtime/par/*.go") {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Name.IsExported() && !slices.Contains(ofJobs, f.Name.Name) {
				if !generated[f.Name.Name] {
					t.Errorf("no random program calls %s", f.Name)
				}
				if !shown[f.Name.Name] && !slices.Contains(likeOthers, f.Name.Name) {
					t.Errorf("no example calls %s", f.Name)
				}
			}
		}
	}
}

func TestBothKindsOfBlockUseTheThreadsCalls(t *testing.T) {
	counts := map[[2]string]int{}
	for _, file := range sample(t) {
		for n := range ast.Preorder(file) {
			if call, ok := n.(*ast.CallExpr); ok {
				if s, ok := call.Fun.(*ast.SelectorExpr); ok {
					for name := range selected(call.Args...) {
						counts[[2]string{s.Sel.Name, name}]++
					}
				}
			}
		}
	}
	for _, block := range []string{"For", "ForEach"} {
		for _, call := range []string{"Fail", "Make", "Sync", "SetRow", "RowLen", "Put"} {
			if n := counts[[2]string{block, call}]; n < 5 {
				t.Errorf("only %d blocks of %s call %s", n, block, call)
			}
		}
	}
}
