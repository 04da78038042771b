package finding_test

import (
	"go/ast"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/commopt/commopt/analyzer/checks/internal/finding"
)

func reportCalls(pass *analysis.Pass) (any, error) {
	for n := range ast.Preorder(pass.Files[0]) {
		if call, ok := n.(*ast.CallExpr); ok {
			pass.Reportf(call.Pos(), "call")
		}
	}
	return nil, nil
}

func TestIgnoreAndURL(t *testing.T) {
	check := finding.Comm(&analysis.Analyzer{Name: "calls", Doc: "report calls", Run: reportCalls})
	if !strings.HasSuffix(check.URL, "/reference/vet-comm.md#calls") {
		t.Errorf("the check's URL is %q", check.URL)
	}
	for _, d := range analysistest.Run(t, analysistest.TestData(), check, "a")[0].Action.Diagnostics {
		if d.URL != check.URL {
			t.Errorf("a finding's URL is %q", d.URL)
		}
	}
}

func TestPanicBecomesError(t *testing.T) {
	check := finding.Par(&analysis.Analyzer{Name: "faulty", Run: func(*analysis.Pass) (any, error) { panic("oops") }})
	if _, err := check.Run(&analysis.Pass{}); err == nil || !strings.Contains(err.Error(), "oops") {
		t.Errorf("got error %v", err)
	}
}
