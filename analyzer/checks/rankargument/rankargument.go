// Package rankargument defines a check for collective calls of par whose arguments differ between ranks.
//
//	counts.Set(w.Rank(), n) // outside a block, this is one update that all ranks agree on
package rankargument

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/parcheck"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// Analyzer is the check.
var Analyzer = parcheck.Check{
	Name:     "rankargument",
	Doc:      "report collective calls of par whose arguments differ between ranks",
	Kinds:    []trace.Kind{trace.VaryingArgument},
	Describe: describe,
}.Analyzer()

func describe(_ *analysis.Pass, f trace.Fault) parcheck.Words {
	advice := "pass the same on every rank, and do a rank's own work in a block"
	if f.Cause.Source != knowledge.Rank {
		advice = "pass the same on every rank, from a fixed seed or from comm.Bcast"
	}
	return parcheck.Words{
		Problem: fmt.Sprintf("%s is collective outside blocks, but what it is given depends on %s", f.What, f.Cause.Source),
		Advice:  advice,
	}
}
