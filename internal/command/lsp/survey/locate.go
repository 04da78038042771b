package survey

import (
	"bytes"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"
)

// A locator turns the positions of some packages into spans of the user's text.
type locator struct {
	*report
	fset  *token.FileSet
	trees map[*token.File]*ast.File // of the files that were parsed as the user wrote them
}

func newLocator(r *report, pkgs []*packages.Package) *locator {
	l := &locator{report: r, fset: pkgs[0].Fset, trees: map[*token.File]*ast.File{}}
	for pkg := range packages.Postorder(pkgs) {
		for _, tree := range pkg.Syntax {
			if file := l.fset.File(tree.FileStart); slices.Contains(pkg.GoFiles, file.Name()) {
				l.trees[file] = tree
			}
		}
	}
	return l
}

// exact locates a range in a file of the user's, whatever //line directives say.
func (l *locator) exact(pos, end token.Pos) (Span, bool) {
	file := l.fset.File(pos)
	if l.trees[file] == nil || len(l.source(file.Name())) != file.Size() {
		return Span{}, false
	}
	return Span{file.Name(), file.Offset(pos), file.Offset(max(pos, end))}, true
}

// span locates a range to point at. One without an end covers a name.
func (l *locator) span(pos, end token.Pos) (Span, bool) {
	span, ok := l.exact(pos, end)
	if !ok {
		return l.byLine(l.fset.Position(pos))
	}
	if end <= pos {
		span.End = span.Start + l.nameLength(pos, span)
	}
	return span, true
}

// nameLength measures the function's name, as in a.Get, if a call starts at pos,
// and otherwise one token.
func (l *locator) nameLength(pos token.Pos, at Span) int {
	path, _ := astutil.PathEnclosingInterval(l.trees[l.fset.File(pos)], pos, pos+1)
	for _, n := range path {
		if call, ok := n.(*ast.CallExpr); ok && call.Pos() == pos {
			if _, isLiteral := ast.Unparen(call.Fun).(*ast.FuncLit); !isLiteral {
				return int(call.Fun.End() - pos)
			}
		}
	}
	return tokenLength(l.source(at.File)[at.Start:])
}

func tokenLength(source []byte) int {
	line, _, _ := bytes.Cut(source, []byte("\n"))
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(line)), line, nil, 0)
	_, kind, text := s.Scan()
	if text == "" {
		text = kind.String()
	}
	return min(len(text), len(line))
}

// byLine serves what cgo translated, and what only export data knows of.
func (l *locator) byLine(at token.Position) (Span, bool) {
	if !at.IsValid() {
		return Span{}, false
	}
	source, start, number := l.source(at.Filename), 0, 1
	for line := range bytes.Lines(source) {
		if number == at.Line {
			start += min(max(at.Column, 1), len(line)) - 1
			return Span{at.Filename, start, start + tokenLength(source[start:])}, true
		}
		start, number = start+len(line), number+1
	}
	return Span{}, false
}

// position locates one of the plan's positions. Their offsets are true ones,
// while the rest obeys //line directives.
func (l *locator) position(at token.Position) (Span, bool) {
	if !at.IsValid() {
		return Span{}, false
	}
	for file := range l.trees {
		if at.Offset <= file.Size() && file.Position(file.Pos(at.Offset)) == at {
			return l.span(file.Pos(at.Offset), token.NoPos)
		}
	}
	return l.byLine(at)
}
