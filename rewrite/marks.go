package rewrite

import (
	"bytes"
	"fmt"
	"go/format"
	"go/token"
	"strconv"
	"strings"

	"github.com/commopt/commopt/analyzer/plan"
)

// marks are directives that say which line the next one comes from.
type marks struct {
	nonce     string // occurs nowhere in the file
	enabled   bool
	name      string
	positions []token.Position
}

func newMarks(f *plan.File, enabled bool) *marks {
	m := &marks{nonce: "commoptmark", enabled: enabled, name: f.Name}
	for bytes.Contains(f.Source, []byte(m.nonce)) {
		m.nonce += "x"
	}
	return m
}

// at returns a line that marks the next, or nothing.
func (m *marks) at(pos token.Position) string {
	if !m.enabled || !pos.IsValid() || strings.ContainsAny(pos.Filename, "\r\n") {
		return ""
	}
	m.positions = append(m.positions, pos)
	return fmt.Sprintf("//%s:%d\n", m.nonce, len(m.positions)-1)
}

// resolve turns the marks that matter into //line directives, and drops the others.
func (m *marks) resolve(source []byte) ([]byte, error) {
	if !m.enabled {
		return source, nil
	}
	var out bytes.Buffer
	// The first directive is always needed: the compiler would name the overlay's file.
	counted, want := token.Position{}, token.Position{}
	for line := range bytes.Lines(source) {
		text := string(bytes.TrimSpace(line))
		if rest, ok := strings.CutPrefix(text, "//"+m.nonce+":"); ok {
			if n, err := strconv.Atoi(rest); err == nil && n < len(m.positions) {
				want = m.positions[n]
				continue
			}
		}
		if want.IsValid() && !strings.HasPrefix(text, "//") {
			if want.Filename != counted.Filename || want.Line != counted.Line {
				fmt.Fprintf(&out, "//line %s:%d\n", want.Filename, want.Line)
			}
			counted, want = want, token.Position{}
		}
		if strings.HasPrefix(string(line), "//line ") {
			counted = token.Position{} // one of the user's
		}
		out.Write(line)
		counted.Line++
	}
	return format.Source(out.Bytes())
}
