package explain

import (
	"strings"
	"testing"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

// The outputs leave out arcs and loops, which have tests of their own, except in a section "whole".
func TestCosts(t *testing.T) {
	irtest.Golden(t, "testdata/*.txtar", func(t *testing.T, p *irtest.Program, section string) string {
		if section == "whole" {
			return New(p.Plan(t, analyzer.Options{Disable: plan.Vectors}).Packages[0].Blocks, ".").Text(p.ReadFile)
		}
		r := New(p.Plan(t, analyzer.Options{}).Packages[0].Blocks, ".")
		for i := range r.Blocks {
			r.Blocks[i].Arcs, r.Blocks[i].Loops, r.Blocks[i].Compared = []ArcReport{}, []Note{}, []string{}
		}
		if section == "text" {
			return r.Text(p.ReadFile)
		}
		var json strings.Builder
		if err := r.WriteJSON(&json); err != nil {
			t.Fatal(err)
		}
		return json.String()
	})
}
