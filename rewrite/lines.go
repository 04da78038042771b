package rewrite

import (
	"bytes"
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"
)

// A lineMarker marks the user's own code in a piece, so that it keeps its lines.
type lineMarker struct {
	*piece
	source *token.File
	nodes  map[ast.Node]dst.Node
	edits  []int // the file's offsets at which code is added, in order
}

func (f *piece) newLineMarker(source *token.File, d *decorator.Decorator) *lineMarker {
	edits := slices.Collect(maps.Keys(f.calls))
	edits = slices.AppendSeq(slices.AppendSeq(edits, maps.Keys(f.before)), maps.Keys(f.after))
	slices.Sort(edits)
	return &lineMarker{f, source, d.Dst.Nodes, edits}
}

// origin returns that of the code between two places.
func (m *lineMarker) origin(from, to token.Pos) origin {
	position := m.source.Position(from)
	position.Line += m.lines
	return origin{position, bytes.Contains(m.text[m.source.Offset(from):m.source.Offset(to)], []byte("\n"))}
}

func (m *lineMarker) startsLine(pos token.Pos) bool {
	before := bytes.TrimRight(m.text[:m.source.Offset(pos)], " \t")
	return bytes.HasSuffix(before, []byte("\n"))
}

func (m *lineMarker) grows(n ast.Node) bool {
	k, _ := slices.BinarySearch(m.edits, m.shift+m.source.Offset(n.Pos()))
	return k < len(m.edits) && m.edits[k] < m.shift+m.source.Offset(n.End())
}

// mark marks a node, if it starts a line.
func (m *lineMarker) mark(n ast.Node) {
	if m.startsLine(n.Pos()) {
		m.marks.before(m.nodes[n], m.origin(n.Pos(), n.End()))
	}
}

// markRest marks the lines that have code and start with no statement: the end of a function, an
// else if, and an operand that may follow new code.
func (m *lineMarker) markRest(file *ast.File) {
	closing := func(block *ast.BlockStmt) {
		if block != nil && m.startsLine(block.Rbrace) {
			m.marks.closing(m.nodes[block].(*dst.BlockStmt), origin{m.origin(block.Rbrace, block.Rbrace).Position, true})
		}
	}
	ast.PreorderStack(file, nil, func(n ast.Node, around []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			closing(n.Body)
		case *ast.FuncLit:
			closing(n.Body)
		case *ast.IfStmt:
			if _, chained := n.Else.(*ast.IfStmt); chained {
				closing(n.Body)
			}
		}
		if _, isOperand := n.(ast.Expr); isOperand {
			if parent := around[len(around)-1]; parent.Pos() != n.Pos() && m.grows(parent) {
				m.mark(n)
			}
		}
		return true
	})
}
