package capturedwrite_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/commopt/commopt/analyzer/checks/capturedwrite"
	"github.com/commopt/commopt/internal/scratch"
)

// Packages without want comments, the whole programs among them, must be silent.
func Test(t *testing.T) {
	root, err := scratch.Root()
	if err != nil {
		t.Fatal(err)
	}
	analysistest.Run(t, root, capturedwrite.Analyzer,
		"./testdata/src/capturedwrite/...", "./testdata/programs/...", "./examples/...")
}
