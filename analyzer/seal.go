package analyzer

import (
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"hash/crc32"
	"strings"

	"github.com/commopt/commopt/analyzer/internal/view"
)

// Code that is rewritten in place has a block twice. If the user then edits the
// original, the modes would silently differ, so the compiled one carries a
// checksum of it.

const sealPrefix = "// Compiled from the function before this one, with checksum "

func (p *planner) seal(b *block) string {
	body, isLiteral := b.call.Args[1].(*ast.FuncLit)
	if !p.InPlace || !isLiteral || holdsLiteral(body.Body) {
		return "" // rewriting itself may change a literal inside it
	}
	return sealOf(b.file, body)
}

func holdsLiteral(n ast.Node) bool {
	for inner := range ast.Preorder(n) {
		if _, ok := inner.(*ast.FuncLit); ok {
			return true
		}
	}
	return false
}

// sealOf goes by tokens, so that comments and layout do not count.
func sealOf(f *view.File, body ast.Node) string {
	text, sum := []byte(f.Text(body.Pos(), body.End())), crc32.NewIEEE()
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
	for _, kind, word := s.Scan(); kind != token.EOF; _, kind, word = s.Scan() {
		// Gofmt may add or drop these, and respell a number.
		if kind != token.SEMICOLON && kind != token.COMMA && kind != token.LPAREN && kind != token.RPAREN {
			if kind != token.IDENT && kind != token.STRING && kind != token.CHAR {
				word = strings.ToLower(word)
			}
			fmt.Fprintln(sum, kind, word)
		}
	}
	return fmt.Sprintf("%s%08x.", sealPrefix, sum.Sum32())
}

// checkSeal notes a call of rt.Block whose original has changed.
func (p *planner) checkSeal(f *view.File, call *ast.CallExpr) {
	if f.Source == nil {
		return
	}
	compiled := f.Text(call.Args[3].Pos(), call.Args[3].End())
	if strings.Contains(compiled, sealPrefix) && !strings.Contains(compiled, sealOf(f, call.Args[2])) {
		p.stale = append(p.stale, fmt.Errorf("%s: this block has changed since it was rewritten in place, and its compiled copy has not; "+
			"turn the call back into par.For and rewrite it again, or delete the checksum comment if you have changed both",
			p.view.Fset.Position(call.Pos())))
	}
}
