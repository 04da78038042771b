package checks_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks"
	"github.com/commopt/commopt/internal/testtools/wants"
)

// together runs checks as one, so that the source is loaded once, and each is
// held to silence on the others' cases. Only the package fixes keeps its fixes.
func together(all []*analysis.Analyzer) *analysis.Analyzer {
	one := &analysis.Analyzer{Name: "together", Doc: "run several checks"}
	for _, check := range all {
		one.Requires = append(one.Requires, check.Requires...)
	}
	one.Run = func(pass *analysis.Pass) (_ any, err error) {
		own := *pass
		own.Report = func(d analysis.Diagnostic) {
			if pass.Pkg.Name() != "fixes" {
				d.SuggestedFixes = nil
			}
			pass.Report(d)
		}
		for _, check := range all {
			_, failed := check.Run(&own)
			err = errors.Join(err, failed)
		}
		return nil, err
	}
	return one
}

// Packages without want comments, the whole programs among them, must be silent.
func TestPar(t *testing.T) {
	wants.Run(t, together(checks.Par()), "./testdata/src/vetpar/...", "./testdata/programs/...", "./examples/...")
}

func TestEveryCheckHasItsManual(t *testing.T) {
	if err := analysis.Validate(checks.All()); err != nil {
		t.Error(err)
	}
	for _, check := range checks.All() {
		_, page, _ := strings.Cut(strings.TrimSuffix(check.URL, "#"+check.Name), "/docs/")
		manual, err := os.ReadFile("../../docs/" + page)
		if err != nil || !strings.Contains(string(manual), "# "+check.Name+"\n") {
			t.Errorf("docs/%s has no section %s", page, check.Name)
		}
	}
}
