// Package blockcall defines a check for collective calls and calls of comm inside a block,
// and for a block over lines or tiles that reaches its array by index.
//
//	par.For(d, func(i int) {
//		a.Set(i, a.Get(i)/norm.Take()) // once per thread, not once per rank
//	})
package blockcall

import (
	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/parcheck"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
)

// Analyzer is the check.
var Analyzer = parcheck.Check{
	Name:     "blockcall",
	Doc:      "report collective calls of par, and calls of comm, inside a block, and accesses to an array in a block over its lines or tiles",
	Kinds:    []trace.Kind{trace.CollectiveInBlock, trace.CommInBlock, trace.LentAccess},
	Describe: describe,
}.Analyzer()

func describe(_ *analysis.Pass, f trace.Fault) parcheck.Words {
	if f.Kind == trace.LentAccess {
		return parcheck.Words{
			Problem: f.What + " is called on the array whose lines or tiles the threads have",
			Advice:  "use the thread's slice, and for other elements a second array",
			Context: parcheck.BlockStarts,
		}
	}
	if f.Kind == trace.CommInBlock {
		return parcheck.Words{
			Problem: f.What + " is called inside a block",
			Advice:  "move it before or after the block, or let threads exchange data through a par.Array",
			Context: parcheck.BlockStarts,
		}
	}
	return parcheck.Words{
		Problem: f.What + " is collective, and is called inside a block",
		Advice:  "call it before the block and capture the result, or split the block in two around it",
		Context: parcheck.BlockStarts,
	}
}
