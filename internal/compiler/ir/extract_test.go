package ir_test

import (
	"go/types"
	"strings"
	"testing"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

// The section "inlines" holds each block with its inlined calls extracted, and "reads" with all its reads too.
func TestExtractor(t *testing.T) {
	irtest.Golden(t, "testdata/*.txtar", func(t *testing.T, p *irtest.Program, section string) string {
		x := ir.Extractor{
			NewVar: func(name string, t types.Type) *ir.Var { return &ir.Var{Name: name, Type: t, TypeText: t.String()} },
			Reads:  func(*ir.Access) bool { return section == "reads" },
		}
		var dumps []string
		p.Plan(t, analyzer.Options{AfterBlockPass: func(pass string, k *ir.Kernel) {
			if pass != "lower" {
				return
			}
			k.Body, k.Stage = x.List(k.Body), ir.Flat
			if err := k.Verify(); err != nil {
				t.Error(err)
			}
			dumps = append(dumps, ir.Dump(k.Body))
		}})
		return strings.Join(dumps, "\n")
	})
}
