// Package finding owns the way from a check to the user: the address of the
// check's manual, and the comment that silences one finding.
//
// A check is declared through [Par] or [Comm], and then reports as any analyzer
// does, with pass.Report or pass.Reportf:
//
//	var Analyzer = finding.Comm(&analysis.Analyzer{Name: "sendfirst", Doc: "...", Run: run})
package finding

import (
	"fmt"
	"runtime/debug"

	"golang.org/x/tools/go/analysis"
)

const docs = "https://github.com/commopt/commopt/blob/main/docs/reference/"

// Par completes a check whose manual is the section of docs/reference/vet-par.md that has its name.
func Par(check *analysis.Analyzer) *analysis.Analyzer { return complete(check, "vet-par.md") }

// Comm completes a check whose manual is the section of docs/reference/vet-comm.md that has its name.
func Comm(check *analysis.Analyzer) *analysis.Analyzer { return complete(check, "vet-comm.md") }

// complete filters inside Run, so that no driver has to know of the comments.
func complete(check *analysis.Analyzer, page string) *analysis.Analyzer {
	check.URL = docs + page + "#" + check.Name
	run := check.Run
	check.Run = func(pass *analysis.Pass) (result any, err error) {
		defer Recover(&err)
		filtered := *pass
		filtered.Report = func(d analysis.Diagnostic) {
			if !Silenced(pass.Fset, pass.Files, check.Name, d.Pos) {
				d.URL = check.URL
				pass.Report(d)
			}
		}
		return run(&filtered)
	}
	return check
}

// Recover, when deferred, turns a panic into an error, so that a fault in an
// analyzer does not end an editor's server. [Par] and [Comm] do this for a check.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error in commopt: %v\n%s", cause, debug.Stack())
	}
}
