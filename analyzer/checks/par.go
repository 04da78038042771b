package checks

import (
	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/blockcall"
	"github.com/commopt/commopt/analyzer/checks/blockprintf"
	"github.com/commopt/commopt/analyzer/checks/capturedwrite"
	"github.com/commopt/commopt/analyzer/checks/divergent"
	"github.com/commopt/commopt/analyzer/checks/floatreducer"
	"github.com/commopt/commopt/analyzer/checks/nestedblock"
	"github.com/commopt/commopt/analyzer/checks/outsideblock"
	"github.com/commopt/commopt/analyzer/checks/partialread"
	"github.com/commopt/commopt/analyzer/checks/pointerelement"
	"github.com/commopt/commopt/analyzer/checks/rankargument"
	"github.com/commopt/commopt/analyzer/checks/rankindex"
	"github.com/commopt/commopt/analyzer/checks/rowwrite"
	"github.com/commopt/commopt/analyzer/checks/sharedprofile"
	"github.com/commopt/commopt/analyzer/checks/sharedwrite"
	"github.com/commopt/commopt/analyzer/checks/stalerow"
	"github.com/commopt/commopt/analyzer/checks/stdin"
	"github.com/commopt/commopt/analyzer/checks/wavefront"
)

// Par returns the checks of the rules of par.
func Par() []*analysis.Analyzer {
	return []*analysis.Analyzer{
		blockcall.Analyzer,
		blockprintf.Analyzer,
		capturedwrite.Analyzer,
		divergent.Analyzer,
		floatreducer.Analyzer,
		nestedblock.Analyzer,
		outsideblock.Analyzer,
		partialread.Analyzer,
		pointerelement.Analyzer,
		rankargument.Analyzer,
		rankindex.Analyzer,
		rowwrite.Analyzer,
		sharedprofile.Analyzer,
		sharedwrite.Analyzer,
		stalerow.Analyzer,
		stdin.Analyzer,
		wavefront.Analyzer,
	}
}
