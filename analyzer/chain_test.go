package analyzer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

// A section is named after an optimization, and has what explain says of that.
func TestNotesAcrossBlocks(t *testing.T) {
	irtest.Golden(t, "testdata/*.txtar", func(t *testing.T, p *irtest.Program, section string) string {
		var out strings.Builder
		for _, b := range p.Plan(t, analyzer.Options{}).Packages[0].Blocks {
			for _, note := range b.Loops {
				if note.Optimization == section {
					fmt.Fprintf(&out, "%s, line %d: %s\n", b.Func, note.Pos.Line, note.Text)
				}
			}
		}
		return out.String()
	})
}
