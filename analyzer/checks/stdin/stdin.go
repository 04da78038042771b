// Package stdin defines a check for standard input that reaches a block, an update
// or a domain without a broadcast.
//
//	fmt.Scan(&alpha) // only rank 0 has standard input
//	par.For(d, func(i int) { a.Set(i, alpha) })
package stdin

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/parcheck"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
)

// Analyzer is the check.
var Analyzer = parcheck.Check{
	Name:     "stdin",
	Doc:      "report standard input that reaches a block, an update or a domain without par.Broadcast",
	Kinds:    []trace.Kind{trace.UnsharedInput},
	Describe: describe,
}.Analyzer()

func describe(pass *analysis.Pass, f trace.Fault) parcheck.Words {
	return parcheck.Words{
		Problem: fmt.Sprintf("%s depends on standard input, read at %s, which only rank 0 has", f.What, parcheck.Line(pass, f.Context)),
		Advice:  "read it on rank 0, and give it to all with par.Broadcast or par.BroadcastSlice",
		Context: "standard input comes in here", Also: parcheck.BlockStarts,
	}
}
