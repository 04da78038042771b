package analyzer_test

import (
	"os"
	"strings"
	"testing"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/testtools/wants"
)

func TestRemarks(t *testing.T) {
	if err := analyzer.Analyzer.Flags.Set("remarks", "true"); err != nil {
		t.Fatal(err)
	}
	results := wants.Run(t, analyzer.Analyzer,
		"./testdata/src/strategies", "./testdata/src/control", "./testdata/src/indirect", "./testdata/src/overlap", "./testdata/src/batched",
		"./testdata/src/values")
	for _, result := range results {
		checkPlan(t, result.Result.(*plan.Package))
	}
}

// checkPlan holds a plan to what its consumers rely on.
func checkPlan(t *testing.T, p *plan.Package) {
	t.Helper()
	next := 1
	for _, b := range p.Blocks {
		if explained := b.Reason != "" && b.Advice != "" && b.ReasonPos.IsValid(); explained != (b.Mode == plan.Batched) {
			t.Errorf("%s: %s, with reason %q and advice %q", b.Pos, b.Mode, b.Reason, b.Advice)
		}
		for _, arc := range b.Arcs {
			if arc.Tag != next {
				t.Errorf("%s: tag %d, want %d", b.Pos, arc.Tag, next)
			}
			if len(arc.Sources) == 0 || len(arc.Sinks) == 0 || !arc.Request.IsValid() || arc.Stop == "" {
				t.Errorf("%s: incomplete arc %+v", b.Pos, arc)
			}
			next++
		}
	}
}

func TestRanksCompareWhatIsDoubtful(t *testing.T) {
	if err := analyzer.Analyzer.Flags.Set("remarks", "false"); err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile("../testdata/src/agreement/main.go")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(source), "\n")
	blocks := wants.Run(t, analyzer.Analyzer, "./testdata/src/agreement")[0].Result.(*plan.Package).Blocks
	if want := strings.Count(string(source), "par.For("); len(blocks) != want {
		t.Errorf("%d blocks, want %d", len(blocks), want)
	}
	for _, b := range blocks {
		_, want, _ := strings.Cut(lines[b.Pos.Line-1], "// compares ")
		if got := strings.Join(b.Compared, ", "); got != want || b.Mode != plan.Compiled {
			t.Errorf("%s is %s (%s) and compares %q, want %q", b.Pos, b.Mode, b.Reason, got, want)
		}
	}
}
