package report

import (
	"go/scanner"
	"go/token"
	"strings"
	"unicode"
)

// A codeLine is a line of Go, in pieces that the page colours by their class.
type codeLine []piece

type piece struct{ Class, Text string }

// highlight cuts Go text into lines and pieces, and loses none of it.
func highlight(text string) []codeLine {
	text = strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r", ""), "\n")
	lines, done := []codeLine{nil}, 0
	emit := func(class string, end int) {
		for k, part := range strings.Split(text[done:end], "\n") {
			if k > 0 {
				lines = append(lines, nil)
			}
			if part != "" {
				lines[len(lines)-1] = append(lines[len(lines)-1], piece{class, strings.Map(visible, part)})
			}
		}
		done = end
	}
	var s scanner.Scanner
	source := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(source, []byte(text), nil, scanner.ScanComments)
	for pos, kind, word := s.Scan(); kind != token.EOF; pos, kind, word = s.Scan() {
		if class, at := classOf(kind), source.Offset(pos); class != "" && at >= done {
			emit("", at)
			emit(class, min(at+len(word), len(text)))
		}
	}
	emit("", len(text))
	return lines
}

func classOf(kind token.Token) string {
	switch {
	case kind == token.COMMENT:
		return "comment"
	case kind.IsKeyword():
		return "keyword"
	case kind.IsLiteral() && kind != token.IDENT:
		return "literal"
	}
	return ""
}

// visible replaces the characters that would reorder or break a line on the page.
func visible(r rune) rune {
	if r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)) {
		return unicode.ReplacementChar
	}
	return r
}

// trimmed returns l without its indentation.
func (l codeLine) trimmed() codeLine {
	if len(l) == 0 {
		return l
	}
	return append(codeLine{{l[0].Class, strings.TrimLeft(l[0].Text, " \t")}}, l[1:]...)
}
