// Package dryrun finds the mistakes in a package's use of comm, for the checks
// to report. It owns one mechanism: evaluating a function, with its callees in
// the package, on values that are partly unknown.
//
// Together, the ranks of a small job are evaluated side by side and their
// messages matched, with every Send waiting for its receive. When none can
// proceed, the waits are relaxed one kind at a time: what lets the job go on, and
// what is left over at its end, tells the mistakes apart (stall.go). Most faults
// count only if no size of job is free of them (verdict.go).
//
// Alone, one rank is evaluated along each of its paths, for what it does with its
// requests, buffers and probes (path.go).
//
// At a branch on an unknown, code that passes no messages is blurred: all that it
// may write becomes unknown (blur.go). Otherwise the outcome is guessed, if all
// ranks are sure to agree on it, and failing that the rank has a gap in its trace
// (branch.go). A guess or a gap narrows what may be concluded.
package dryrun

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"runtime/debug"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// The limits count steps and not time, so that findings repeat.
const (
	stepsPerRank    = 60_000
	stepsPerJob     = 1_500_000 // for one function, at all sizes
	stepsAlone      = 100_000   // for one function, on all paths
	stepsPerPackage = 4_000_000

	maxRanks    = 16
	maxDepth    = 32 // of calls
	maxBlocks   = 2000
	maxLaps     = 64 // of a loop that need not be followed to its end
	guessedLaps = 2  // of a loop whose length is unknown
	maxGuesses  = 8  // runs of a job at one size
	maxRaces    = 8  // that one run replays
	maxPaths    = 24 // runs of one rank
)

// Analyzer reports nothing. Its result is a *Result.
var Analyzer = &analysis.Analyzer{
	Name:       "commdryrun",
	Doc:        "evaluate the ranks of small jobs, for the checks of comm",
	Run:        analyze,
	ResultType: reflect.TypeFor[*Result](),
}

// A Result is what the dry runs of a package found.
type Result struct {
	Faults []Fault
	// Steps is the work that they took.
	Steps int
	// Panics are faults of this package. Each costs only one function's findings.
	Panics []error
}

func analyze(pass *analysis.Pass) (any, error) {
	result := &Result{}
	if !usesComm(pass) {
		return result, nil
	}
	var c *code
	var roots []*root
	var found []*fault
	result.guard(func() {
		c = newCode(pass, declaredFunctions(pass))
		found, roots = c.constantEnvelopes(), c.roots()
	})
	for i, r := range roots {
		// No function takes more than half of what is left, unless it is the last.
		share := (stepsPerPackage - result.Steps) / min(2, len(roots)-i)
		if share <= 0 {
			break
		}
		t := trial{code: c, root: r, fuel: min(share, stepsPerJob)}
		evaluate := t.together
		if r.alone {
			t.fuel, evaluate = min(share, stepsAlone), t.alone
		}
		given := t.fuel
		result.guard(func() { found = append(found, evaluate()...) })
		result.Steps += given - max(t.fuel, 0)
	}
	result.guard(func() { result.Faults = c.publish(found) })
	return result, nil
}

func (r *Result) guard(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			r.Panics = append(r.Panics, fmt.Errorf("%v\n%s", cause, debug.Stack()))
		}
	}()
	work()
}

func usesComm(pass *analysis.Pass) bool {
	if !slices.ContainsFunc(pass.Pkg.Imports(), func(pkg *types.Package) bool { return pkg.Path() == knowledge.Comm || pkg.Path() == knowledge.Par }) {
		return false
	}
	for _, used := range pass.TypesInfo.Uses {
		if operationOf(used).Role != 0 {
			return true
		}
	}
	return false
}

func declaredFunctions(pass *analysis.Pass) (declared []*types.Func) {
	for _, file := range pass.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok {
				if fn, ok := pass.TypesInfo.Defs[decl.Name].(*types.Func); ok {
					declared = append(declared, fn)
				}
			}
		}
	}
	return declared
}
