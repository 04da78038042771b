// Package sharedwrite defines a check for a body of par.Run or comm.Run that writes
// what its ranks share. They are goroutines of one process, so they have one copy
// of the enclosing function's variables, and of every package's.
//
//	dt := 1.0
//	par.Run(4, func(w *par.World) error {
//		dt /= 2 // four times, and racing
//		...
//	})
//
// The check is silent about an element that the rank picks, a write by one rank that
// no other reads meanwhile, code that has taken a lock, and a job of one rank.
package sharedwrite

import (
	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/parcheck"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
)

// Analyzer is the check.
var Analyzer = parcheck.Check{
	Name:     "sharedwrite",
	Doc:      "report a body of par.Run or comm.Run that writes what its ranks share",
	Kinds:    []trace.Kind{trace.RanksWrite, trace.RankRace},
	Describe: describe,
}.Analyzer()

func describe(_ *analysis.Pass, f trace.Fault) parcheck.Words {
	words := parcheck.Words{
		Problem: "the ranks of Run all write " + parcheck.Written(f) + ", of which they share one copy",
		Advice:  "declare it inside the body; hand a result out from rank 0 alone, or in a slice with an element for each rank",
		Context: "the ranks start here",
	}
	switch {
	case f.Kind == trace.RankRace:
		words.Problem = "one rank of Run writes " + parcheck.Written(f) + " while the others, which share it, may be reading it"
		words.Advice = "declare it inside the body, and give it to all with a broadcast"
	case f.Memory.Elements:
		words.Advice = "use a slice or a mutex, since a map cannot take writes at once even to different keys"
	}
	return words
}
