package rewrite_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/job/inlined"
	"github.com/commopt/commopt/internal/testtools/randprog"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

// TestGolden checks the lines of its own programs, and this those of all the others, and of some random ones.
func TestLinesOfEveryProgram(t *testing.T) {
	if os.Getenv("COMMOPT_TEST_LONG") == "" {
		t.Skip("set COMMOPT_TEST_LONG")
	}
	g := must(gocmd.New(t.Context(), must(scratch.Root()), nil)).WithVectors()
	checkLines(t, must(optimize.NewPlan(t.Context(), g, []string{"./testdata/programs/...", "./testdata/src/...", "./examples/..."}, optimize.Options{})))

	dir := t.TempDir()
	must(0, errors.Join(scratch.Module(dir, randprog.Module), scratch.Write(dir, map[string][]byte{"main.go": []byte("package main\n\nfunc main() {}\n")})))
	for seed := range uint64(30) {
		must(0, scratch.Write(dir, randprog.Generate(fmt.Sprint("P", seed), seed, nil).Files))
	}
	checkLines(t, must(optimize.NewPlan(t.Context(), must(gocmd.New(t.Context(), dir, nil)).WithVectors(), []string{"."}, optimize.Options{})))
}

// checkLines checks the lines that the compiler will give to rewritten code.
func checkLines(t *testing.T, p *optimize.Plan) {
	if bytes.Contains(must(json.Marshal(p.Blocks)), []byte("/../")) {
		t.Error("a position in the plan has the calls of a helper in its file's name")
	}
	c := &lineChecker{t: t, fset: token.NewFileSet(), originals: make(map[string]*ast.File)}
	for name, text := range must(p.Rewrite()) {
		if !bytes.Equal(text, must(format.Source(text))) {
			t.Errorf("gofmt changes the rewritten %s", name)
		}
		c.file(name, must(parser.ParseFile(c.fset, "rewritten.go", text, parser.SkipObjectResolution)))
	}
	if c.kernels == 0 {
		t.Error("no code was generated")
	}
}

type lineChecker struct {
	t         *testing.T
	fset      *token.FileSet
	originals map[string]*ast.File
	kernels   int
}

func (c *lineChecker) original(name string) *ast.File {
	if c.originals[name] == nil {
		c.originals[name] = must(parser.ParseFile(c.fset, name, nil, parser.SkipObjectResolution))
	}
	return c.originals[name]
}

func (c *lineChecker) position(pos token.Pos) token.Position {
	at := c.fset.Position(pos)
	at.Filename, _ = inlined.Split(at.Filename)
	return at
}

func (c *lineChecker) line(pos token.Pos) string {
	at := c.position(pos)
	return fmt.Sprint(at.Filename, ":", at.Line)
}

// around returns the nodes of the source that have a part of the line that pos is given.
func (c *lineChecker) around(pos token.Pos) (nodes []ast.Node) {
	at := c.position(pos)
	ast.Inspect(c.original(at.Filename), func(n ast.Node) bool {
		has := n != nil && c.fset.Position(n.Pos()).Line <= at.Line && at.Line <= c.fset.Position(n.End()).Line
		if has {
			nodes = append(nodes, n)
		}
		return has
	})
	return nodes
}

// code returns the place of a node that Go compiles to something, and its kind.
func code(n ast.Node) (token.Pos, string) {
	switch n := n.(type) {
	case *ast.FuncLit:
		return n.Body.Rbrace, "the end of a function"
	case *ast.FuncDecl:
		return n.End() - 1, "the end of a function"
	case *ast.CallExpr:
		return n.Lparen, "a call"
	case *ast.BlockStmt, *ast.LabeledStmt, *ast.EmptyStmt:
	case ast.Stmt:
		return n.Pos(), fmt.Sprintf("%T", n)
	}
	return token.NoPos, ""
}

func isKernel(n ast.Node) bool {
	f, ok := n.(*ast.FuncLit)
	return ok && f.Type.Params.NumFields() > 0 && strings.HasSuffix(types.ExprString(f.Type.Params.List[0].Type), ".Exec")
}

func (c *lineChecker) file(name string, rewritten *ast.File) {
	kept := make(map[string]int)
	ast.PreorderStack(rewritten, nil, func(n ast.Node, stack []ast.Node) bool {
		if isKernel(n) {
			c.kernel(stack[len(stack)-1].(*ast.CallExpr), n.(*ast.FuncLit))
			return false
		}
		if f, ok := n.(*ast.FuncDecl); ok && strings.HasPrefix(f.Name.Name, "Commopt_") {
			c.accessor(f)
		}
		if pos, kind := code(n); pos.IsValid() {
			kept[kind+" at "+c.line(pos)]++
		}
		return true
	})
	for n := range ast.Preorder(c.original(name)) {
		if pos, kind := code(n); pos.IsValid() {
			what := kind + " at " + c.line(pos)
			if kept[what]--; kept[what] < 0 {
				c.t.Errorf("%s has lost its line", what)
			}
		}
	}
}

// accessor checks that f is on the line that declares what it is named for.
func (c *lineChecker) accessor(f *ast.FuncDecl) {
	words := strings.Split(f.Name.Name, "_")
	if c.line(f.Pos()) != c.line(f.Body.Rbrace) || !slices.ContainsFunc(c.around(f.Pos()), func(n ast.Node) bool {
		id, ok := n.(*ast.Ident)
		return ok && slices.Contains(words, id.Name)
	}) {
		c.t.Errorf("%s is at %s", f.Name, c.line(f.Pos()))
	}
}

// kernel checks that each part of generated code is on a line of its block or of another function,
// and that what only steers the threads is on the block's first, or on that of a loop or a test around a Sync.
func (c *lineChecker) kernel(call *ast.CallExpr, kernel *ast.FuncLit) {
	c.kernels++
	home := c.around(call.Pos())
	var block ast.Node
	for _, n := range home {
		if _, ok := n.(*ast.CallExpr); ok && block == nil && c.line(n.Pos()) == c.line(call.Pos()) {
			block = n
		}
	}
	if block == nil {
		c.t.Errorf("%s is at %s, where no block is", types.ExprString(call.Fun), c.line(call.Pos()))
		return
	}
	for n := range ast.Preorder(kernel) {
		pos, kind := code(n)
		if !pos.IsValid() {
			continue
		}
		if !slices.ContainsFunc(c.around(pos), func(there ast.Node) bool {
			switch there.(type) {
			case *ast.FuncDecl, *ast.FuncLit:
				return !slices.Contains(home, there)
			}
			return there == block
		}) {
			c.t.Errorf("%s of the block at %s is at %s", kind, c.line(call.Pos()), c.line(pos))
		}
		if inner, ok := n.(*ast.CallExpr); ok {
			exec, name := kernel.Type.Params.List[0].Names[0].Name, types.ExprString(inner.Fun)
			steers := name == exec+".Start" || name == exec+".Sweep" && !slices.ContainsFunc(c.around(pos), func(there ast.Node) bool {
				_, kind := code(there)
				return slices.Contains([]string{"*ast.ForStmt", "*ast.RangeStmt", "*ast.IfStmt", "*ast.CaseClause"}, kind) && c.line(there.Pos()) == c.line(pos)
			})
			if steers && c.line(pos) != c.line(call.Pos()) {
				c.t.Errorf("%s of the block at %s is at %s", name, c.line(call.Pos()), c.line(pos))
			}
		}
	}
}
