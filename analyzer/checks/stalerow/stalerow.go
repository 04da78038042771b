// Package stalerow defines a check for a row that is read after its phase has ended,
// and for scratch space, a line or a tile that is used after it was given up.
//
//	row := edges.Row(i)
//	w.Sync()
//	first := row[0] // its memory may hold something else by now
package stalerow

import (
	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/edit"
	"github.com/commopt/commopt/analyzer/checks/internal/parcheck"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
)

// Analyzer is the check.
var Analyzer = parcheck.Check{
	Name:     "stalerow",
	Doc:      "report a Row that is kept across Sync, or past the end of its block, and scratch space, a line or a tile that is kept too long",
	Kinds:    []trace.Kind{trace.StaleRow},
	Describe: describe,
}.Analyzer()

func describe(pass *analysis.Pass, f trace.Fault) parcheck.Words {
	if f.What == "Make" {
		return parcheck.Words{
			Problem: "scratch space is used after its thread has ended or has called Make again",
			Advice:  "use one Scratch for each slice that is needed at a time, and copy what has to last",
			Context: "it is from here", Also: "it is given up here",
		}
	}
	if f.What != "Row" {
		return parcheck.Words{
			Problem: "the slice that " + f.What + " gave a thread is used after the thread has ended",
			Advice:  "keep what has to last in a par.Array",
			Context: parcheck.BlockStarts,
		}
	}
	return parcheck.Words{
		Problem: "a row is read after the phase in which Row returned it has ended",
		Advice:  "call Row again, or keep a copy made with slices.Clone",
		Context: "the row is from here", Also: "the phase ends here",
		Fixes: edit.CloneRow(pass, f.Context.Syntax()),
	}
}
