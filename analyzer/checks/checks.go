// Package checks lists the vet checks. Each lives in a folder of its own, whose
// name is the check's and whose doc comment is its manual.
package checks

import (
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/analyzer/checks/blockprintf"
	"github.com/commopt/commopt/analyzer/checks/capturedwrite"
	"github.com/commopt/commopt/analyzer/checks/floatreducer"
	"github.com/commopt/commopt/analyzer/checks/internal/finding"
	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/checks/partialread"
	"github.com/commopt/commopt/analyzer/checks/rankargument"
	"github.com/commopt/commopt/analyzer/checks/rankindex"
	"github.com/commopt/commopt/analyzer/checks/rowwrite"
	"github.com/commopt/commopt/analyzer/checks/sharedwrite"
	"github.com/commopt/commopt/analyzer/checks/stalerow"
	"github.com/commopt/commopt/analyzer/checks/stdin"
	"github.com/commopt/commopt/analyzer/checks/wavefront"
	"github.com/commopt/commopt/analyzer/plan"
)

// All returns every check, for a unitchecker or multichecker.
func All() []*analysis.Analyzer {
	return append(Par(), Comm()...)
}

// MayHaveFacts reports whether the checks may find facts in a package, given its imports
// and whether any of them has facts. If not, a driver need not read it as a dependency.
func MayHaveFacts(path string, module *analysis.Module, imports []string, importsFacts bool) bool {
	return sketch.MayExport(path, module, imports, importsFacts) // all other facts come with sketches
}

// Build returns the checks that stop a build: those for mistakes after which a
// job may end well, with a result that depends on the number of ranks, and
// that for wavefronts which would run on one rank at a time.
func Build() []*analysis.Analyzer {
	return []*analysis.Analyzer{
		blockprintf.Analyzer,
		capturedwrite.Analyzer,
		floatreducer.Analyzer,
		partialread.Analyzer,
		rankargument.Analyzer,
		rankindex.Analyzer,
		rowwrite.Analyzer,
		sharedwrite.Analyzer,
		stalerow.Analyzer,
		stdin.Analyzer,
		wavefront.Analyzer,
	}
}

// Refuses reports whether a block stops a build, as a finding of the check that is named. The plan
// of a build sees all packages at once, and so refuses some wavefronts that the check cannot be sure of.
func Refuses(pkg *packages.Package, b *plan.Block) (check string, refused bool) {
	for _, file := range pkg.Syntax {
		f := pkg.Fset.File(file.FileStart)
		// A line directive may give the position the name of another file.
		if at := f.Pos(b.ReasonPos.Offset); b.Refused && (f.Name() == b.ReasonPos.Filename || f.Position(at) == b.ReasonPos) {
			return wavefront.Analyzer.Name, !finding.Silenced(pkg.Fset, pkg.Syntax, wavefront.Analyzer.Name, at)
		}
	}
	return "", false
}
