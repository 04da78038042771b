// Package divergent defines a check for collective calls of par that only some ranks make.
//
//	if w.Rank() == 0 {
//		fmt.Println(sum.Take()) // the other ranks never get here
//	}
//
// The condition may also depend on the clock or an unseeded random number, be a
// loop's, or lead to an early return. A range over a map counts too, since each
// rank takes the keys in an order of its own.
package divergent

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/parcheck"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// Analyzer is the check.
var Analyzer = parcheck.Check{
	Name:     "divergent",
	Doc:      "report collective calls of par under a condition that differs between ranks",
	Kinds:    []trace.Kind{trace.Divergent},
	Describe: describe,
}.Analyzer()

var advice = map[knowledge.Source]string{
	knowledge.Rank:    "make the call on every rank, and decide by a value that all share, such as a reducer's",
	knowledge.Clock:   "count steps instead, or let rank 0 decide and share that with comm.Bcast",
	knowledge.Chance:  "use a generator with the same seed on every rank",
	knowledge.Process: "make the call on every rank",
}

func describe(pass *analysis.Pass, f trace.Fault) parcheck.Words {
	if f.Cause.Source == knowledge.MapOrder {
		return parcheck.Words{
			Problem: f.What + " is collective, but is in a range over a map, whose order differs between ranks",
			Advice:  "range over slices.Sorted(maps.Keys(m))",
			Context: "the loop is here", Fixes: sortKeys(pass, f),
		}
	}
	return parcheck.Words{
		Problem: fmt.Sprintf("%s is collective, but whether a rank calls it depends on %s", f.What, f.Cause.Source),
		Advice:  advice[f.Cause.Source],
		Context: "ranks part ways here", Fixes: hoist(pass, f),
	}
}
