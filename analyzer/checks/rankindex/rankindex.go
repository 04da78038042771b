// Package rankindex defines a check for captured values that differ between
// ranks, and go into an index or decide how often a thread syncs.
//
//	shift := w.Rank()
//	par.For(d, func(i int) { b.Set(i, a.Get((i+shift)%n)) })
//
// A compiled block works out what other ranks need from its own copy of shift.
package rankindex

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/parcheck"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// Analyzer is the check.
var Analyzer = parcheck.Check{
	Name:     "rankindex",
	Doc:      "report captured values that differ between ranks and go into an index, or decide how often a thread syncs",
	Kinds:    []trace.Kind{trace.VaryingIndex, trace.VaryingSync},
	Describe: describe,
}.Analyzer()

func describe(_ *analysis.Pass, f trace.Fault) parcheck.Words {
	advice := "compute it in the thread, as with d.Owner(i), or capture the same on every rank"
	if f.Cause.Source != knowledge.Rank {
		advice = "capture the same on every rank, from a fixed seed or from comm.Bcast"
	}
	if f.Kind == trace.VaryingSync {
		return parcheck.Words{
			Problem: fmt.Sprintf("a captured value that depends on %s decides whether a thread calls Sync", f.Cause.Source),
			Advice:  advice, Context: "it decides here",
		}
	}
	return parcheck.Words{
		Problem: fmt.Sprintf("a captured value that depends on %s picks the element for %s", f.Cause.Source, f.What),
		Advice:  advice, Context: parcheck.BlockStarts,
	}
}
