package report

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
)

// A file is one of the program's. It is parsed when it is first looked into.
type file struct {
	name, short, label string
	text, rewritten    []byte

	lines []codeLine
	nodes []node
}

// An extent is the lines from first to last.
type extent struct{ first, last int }

func (e extent) size() int { return e.last - e.first + 1 }

func (e extent) has(line int) bool { return e.first <= line && line <= e.last }

// A node is a call, a statement or a function. Outer ones come before inner ones.
type node struct {
	extent
	syntax     ast.Node
	start, end int // offsets
}

func (f *file) parse() {
	if f.lines != nil {
		return
	}
	f.lines = highlight(string(f.text))
	fset := token.NewFileSet()
	tree, _ := parser.ParseFile(fset, f.name, f.text, parser.SkipObjectResolution) // it has compiled
	for n := range ast.Preorder(tree) {
		switch n.(type) {
		case *ast.BlockStmt:
		case *ast.CallExpr, ast.Stmt, *ast.FuncDecl, *ast.FuncLit:
			start, end := fset.PositionFor(n.Pos(), false), fset.PositionFor(n.End(), false)
			f.nodes = append(f.nodes, node{extent{start.Line, end.Line}, n, start.Offset, end.Offset})
		}
	}
}

func (f *file) lineCount() int {
	f.parse()
	return len(f.lines)
}

func (f *file) redirectsLines() bool {
	return bytes.Contains(f.text, []byte("//line ")) || bytes.Contains(f.text, []byte("/*line "))
}

// innermost returns the lines of the innermost T around an offset, or else of pos alone.
func innermost[T ast.Node](f *file, pos token.Position) extent {
	f.parse()
	for _, n := range slices.Backward(f.nodes) {
		if _, ok := n.syntax.(T); ok && n.start <= pos.Offset && pos.Offset < n.end && n.has(pos.Line) {
			return n.extent
		}
	}
	return extent{pos.Line, pos.Line}
}

func (f *file) startsFunction(pos token.Position) bool {
	f.parse()
	return slices.ContainsFunc(f.nodes, func(n node) bool {
		switch n.syntax.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			return n.start == pos.Offset
		}
		return false
	})
}

// callAt returns the lines of the longest call that starts on a line, if there is one.
func (f *file) callAt(line int) (e extent, ok bool) {
	f.parse()
	e = extent{line, line}
	for _, n := range f.nodes {
		if _, isCall := n.syntax.(*ast.CallExpr); isCall && n.first == line {
			e.last, ok = max(e.last, n.last), true
		}
	}
	return e, ok
}

// hasBlockCall reports whether a line starts a call that may run a block though it has no plan.
func (f *file) hasBlockCall(line int) bool {
	f.parse()
	return slices.ContainsFunc(f.nodes, func(n node) bool {
		call, ok := n.syntax.(*ast.CallExpr)
		if !ok || !n.has(line) {
			return false
		}
		_, throughVariable := call.Fun.(*ast.Ident)
		return n.first == line && throughVariable && len(call.Args) >= 2
	})
}

// mentions reports whether a function is called by name on a line.
func (f *file) mentions(line int, function string) bool {
	f.parse()
	return slices.ContainsFunc(f.nodes, func(n node) bool {
		call, ok := n.syntax.(*ast.CallExpr)
		if !ok || !n.has(line) {
			return false
		}
		for inner := range ast.Preorder(call.Fun) {
			if name, ok := inner.(*ast.Ident); ok && name.Name == function {
				return true
			}
		}
		return false
	})
}
