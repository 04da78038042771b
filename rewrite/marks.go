package rewrite

import (
	"bytes"
	"fmt"
	"go/format"
	"go/scanner"
	"go/token"
	"go/version"
	"strconv"
	"strings"
	"sync"

	"github.com/dave/dst"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// marks are comments that say where the code after them comes from.
type marks struct {
	nonce   string // occurs nowhere in the file
	enabled bool
	cleaned bool // the compiler shortens the path in a directive
	mu      sync.Mutex
	origins []origin
}

// An origin is where some lines of code come from.
type origin struct {
	token.Position
	counts bool // they are laid out as in the source; otherwise all come from one line
}

func newMarks(f *plan.File, enabled bool, toolchain string) *marks {
	m := &marks{nonce: "commoptmark", enabled: enabled, cleaned: version.Compare(toolchain, "go1.27") >= 0}
	for bytes.Contains(f.Source, []byte(m.nonce)) {
		m.nonce += "x"
	}
	return m
}

// at returns a line that marks those after it, or nothing. Like every generated
// comment it is indented, or gofmt would take it for a doc comment.
func (m *marks) at(o origin) string {
	if !m.enabled || !o.IsValid() || strings.ContainsAny(o.Filename, "\r\n") {
		return ""
	}
	if m.cleaned {
		o.Position = ir.NoWayBack(o.Position)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.origins = append(m.origins, o)
	return fmt.Sprintf("\t//%s:%d\n", m.nonce, len(m.origins)-1)
}

// before marks a node.
func (m *marks) before(n dst.Node, o origin) {
	if mark := m.at(o); mark != "" {
		n.Decorations().Start.Append(strings.TrimSpace(mark))
	}
}

// closing marks the brace that ends a block, which is on a line of its own.
func (m *marks) closing(block *dst.BlockStmt, o origin) {
	mark := strings.TrimSpace(m.at(o))
	if mark == "" {
		return
	}
	decorations := &block.Decs.Lbrace
	if n := len(block.List); n > 0 {
		decorations = &block.List[n-1].Decorations().End
	}
	if n := len(*decorations); n == 0 || (*decorations)[n-1] != "\n" && !strings.HasPrefix((*decorations)[n-1], "//") {
		decorations.Append("\n")
	}
	decorations.Append(mark)
}

// resolve drops the marks, and puts a //line directive wherever the compiler would
// count wrong. The source is formatted, and stays so.
func (m *marks) resolve(source []byte) ([]byte, error) {
	if !m.enabled {
		return source, nil
	}
	var (
		out, previous []byte
		separator     string
		counted       token.Position // at first it is the overlay's file, which no origin is
		want          origin
		number        int
	)
	realign, prefix, hasCode := false, []byte("//"+m.nonce+":"), linesWithCode(source)
	for line := range bytes.Lines(source) {
		number++
		text := bytes.TrimSpace(line)
		if index, ok := bytes.CutPrefix(text, prefix); ok {
			n, _ := strconv.Atoi(string(index))
			want, separator = m.origins[n], ""
			// Gofmt puts an empty comment between a doc comment and a directive.
			if string(previous) == "//\n" {
				out, previous, separator = out[:len(out)-len(previous)], nil, "//\n"
				counted.Line--
			}
			continue
		}
		if want.IsValid() && (hasCode[number] || want.counts && !bytes.HasPrefix(text, []byte("//"))) {
			switch {
			case want.Filename != counted.Filename || want.Line != counted.Line && line[0] != '\t':
				out = fmt.Appendf(out, "%s//line %s:%d\n", separator, want.Filename, want.Line)
			case want.Line != counted.Line: // with a column, the file need not be repeated
				out = fmt.Appendf(out, "%s//line :%d:1\n", separator, want.Line)
			}
			realign = realign || mayAlign(previous, line)
			if counted, separator = want.Position, ""; want.counts {
				want = origin{}
			}
		}
		if bytes.HasPrefix(line, []byte("//line ")) {
			counted = token.Position{} // one of the user's
		}
		out, previous = append(out, line...), line
		counted.Line++
	}
	if realign {
		return format.Source(out)
	}
	return out, nil
}

// linesWithCode says, by line, whether the compiler may give it an instruction, and a directive may go before it.
func linesWithCode(source []byte) []bool {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(file, source, nil, scanner.ScanComments)
	has := make([]bool, bytes.Count(source, []byte("\n"))+2)
	var (
		open              []token.Token // for each brace, FUNC or STRUCT if it may be one's
		keyword           token.Token   // the last of those, unless its brace has come
		line, at, covered = 1, 0, 0     // covered is the last line that began inside a token
	)
	for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
		line, at = line+bytes.Count(source[at:file.Offset(pos)], []byte("\n")), file.Offset(pos)
		inside := token.ILLEGAL
		if len(open) > 0 {
			inside = open[len(open)-1]
		}
		code := inside != token.STRUCT
		switch kind {
		case token.FUNC:
			keyword = kind
		case token.STRUCT, token.INTERFACE:
			keyword = token.STRUCT
		case token.LBRACE:
			if open, code = append(open, keyword), false; keyword == token.STRUCT {
				keyword = token.FUNC // it may be in a signature
			} else {
				keyword = token.ILLEGAL
			}
		case token.RBRACE:
			open, code = open[:max(len(open)-1, 0)], inside == token.FUNC
		case token.SEMICOLON, token.ELSE, token.COMMENT:
			code = false
		}
		has[line] = has[line] || code && line > covered
		if n := strings.Count(text, "\n"); n > 0 && kind != token.SEMICOLON {
			covered = line + n
		}
	}
	return has
}

// mayAlign reports whether gofmt may lay out two lines differently once the
// mark between them is gone. Formatting again is half the cost of rewriting.
func mayAlign(above, below []byte) bool {
	comment := func(line []byte) bool {
		return bytes.Contains(line, []byte(" //")) || bytes.Contains(line, []byte("/*"))
	}
	return len(above) > 1 && (below[0] != '\t' || comment(above) && comment(below))
}
