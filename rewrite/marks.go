package rewrite

import (
	"bytes"
	"fmt"
	"go/format"
	"go/token"
	"strconv"
	"strings"
	"sync"

	"github.com/commopt/commopt/analyzer/plan"
)

// marks are directives that say which line the next one comes from.
type marks struct {
	nonce     string // occurs nowhere in the file
	enabled   bool
	mu        sync.Mutex
	positions []token.Position
}

func newMarks(f *plan.File, enabled bool) *marks {
	m := &marks{nonce: "commoptmark", enabled: enabled}
	for bytes.Contains(f.Source, []byte(m.nonce)) {
		m.nonce += "x"
	}
	return m
}

// at returns a line that marks the next, or nothing. Like every generated
// comment it is indented, or gofmt would take it for a doc comment.
func (m *marks) at(pos token.Position) string {
	if !m.enabled || !pos.IsValid() || strings.ContainsAny(pos.Filename, "\r\n") {
		return ""
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.positions = append(m.positions, pos)
	return fmt.Sprintf("\t//%s:%d\n", m.nonce, len(m.positions)-1)
}

// resolve turns the marks that matter into //line directives, and drops the
// others. The source is formatted, and stays so.
func (m *marks) resolve(source []byte) ([]byte, error) {
	if !m.enabled {
		return source, nil
	}
	var out, previous []byte
	var separator string
	// The first directive is always needed: the compiler would name the overlay's file.
	var counted, want token.Position
	realign, prefix := false, []byte("//"+m.nonce+":")
	for line := range bytes.Lines(source) {
		text := bytes.TrimSpace(line)
		if number, ok := bytes.CutPrefix(text, prefix); ok {
			n, _ := strconv.Atoi(string(number))
			want, separator = m.positions[n], ""
			// Gofmt puts an empty comment between a doc comment and a directive.
			if string(previous) == "//\n" {
				out, previous, separator = out[:len(out)-len(previous)], nil, "//\n"
				counted.Line--
			}
			continue
		}
		if want.IsValid() && !bytes.HasPrefix(text, []byte("//")) {
			if want.Filename != counted.Filename || want.Line != counted.Line {
				out = fmt.Appendf(out, "%s//line %s:%d\n", separator, want.Filename, want.Line)
			} else {
				realign = realign || mayAlign(previous, line)
			}
			counted, want = want, token.Position{}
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

// mayAlign reports whether gofmt may lay out two lines differently once the
// mark between them is gone. Formatting again is half the cost of rewriting.
func mayAlign(above, below []byte) bool {
	comment := func(line []byte) bool {
		return bytes.Contains(line, []byte(" //")) || bytes.Contains(line, []byte("/*"))
	}
	return len(above) > 1 && (below[0] != '\t' || comment(above) && comment(below))
}
