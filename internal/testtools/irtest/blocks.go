package irtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// BlockIR is an output for [Golden]. A section that is named for a pass holds the dump of each
// kernel after it, and the section "refusals" says why each batched block is. The
// verifier runs after every pass.
func BlockIR(t *testing.T, p *Program, section string) string {
	var dumps []string
	planned := p.Plan(t, analyzer.Options{AfterBlockPass: func(pass string, k *ir.Kernel) {
		if err := k.Verify(); err != nil {
			t.Errorf("after %s: %v\n%s", pass, err, k.Dump())
		}
		if pass == section {
			dumps = append(dumps, k.Dump())
		}
	}})
	for _, pkg := range planned.Packages {
		for _, b := range pkg.Blocks {
			switch {
			case b.Mode != plan.Batched:
			case section == "refusals":
				dumps = append(dumps, fmt.Sprintf("%s: %s\n    %s\n", b.ReasonPos, b.Reason, b.Advice))
			default:
				t.Errorf("%s stays batched: %s", b.Pos, b.Reason)
			}
		}
	}
	if dumps == nil {
		t.Errorf("there is nothing for the section %q", section)
	}
	return strings.Join(dumps, "\n")
}
