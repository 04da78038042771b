package rewrite

import (
	"bytes"
	"go/scanner"
	"go/token"
)

// A piece is some whole declarations of a file, as a file of their own, so that
// a large one is rewritten on all cores.
type piece struct {
	*file
	text         []byte
	shift, lines int // from an offset and a line of text to the file's
	first, last  bool
	placeholders
	result []byte
}

const (
	pieceHeader = "package p\n"
	pieceBytes  = 4096
)

// cut divides f where an empty line follows the brace that ends a declaration.
func (f *file) cut() (pieces []*piece) {
	start := 0
	add := func(end int) {
		p := &piece{file: f, placeholders: placeholders{nonce: f.marks.nonce}, text: f.Source[start:end], first: start == 0, last: end == len(f.Source)}
		if !p.first {
			p.text = append([]byte(pieceHeader), p.text...)
			p.shift, p.lines = start-len(pieceHeader), bytes.Count(f.Source[:start], []byte("\n"))-1
		}
		pieces, start = append(pieces, p), end
	}
	// A line directive of the user's holds until the end of the file.
	if !bytes.Contains(f.Source, []byte("//line ")) && !bytes.Contains(f.Source, []byte("/*line ")) {
		var s scanner.Scanner
		source, depth := token.NewFileSet().AddFile("", -1, len(f.Source)), 0
		s.Init(source, f.Source, nil, 0)
		for pos, kind, _ := s.Scan(); kind != token.EOF; pos, kind, _ = s.Scan() {
			switch kind {
			case token.LBRACE, token.LPAREN, token.LBRACK:
				depth++
			case token.RBRACE, token.RPAREN, token.RBRACK:
				depth--
				at := source.Offset(pos)
				if depth == 0 && at-start > pieceBytes && len(f.Source)-at > pieceBytes && bytes.HasPrefix(f.Source[at:], []byte("}\n\n")) {
					add(at + len("}\n"))
				}
			}
		}
	}
	add(len(f.Source))
	return pieces
}
