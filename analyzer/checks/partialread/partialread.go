// Package partialread defines a check for Go memory that threads fill, and that
// is then used as if it were whole.
//
//	squares := make([]int, n)
//	par.For(d, func(i int) { squares[i] = i * i })
//	w.Printf("%v\n", squares) // has only what rank 0's threads wrote
//
// The check is silent about a cache that each thread reads back at its own index,
// and about memory that the ranks combine, with comm or in a block of one thread each.
package partialread

import (
	"fmt"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/parcheck"
	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
)

// Analyzer is the check.
var Analyzer = parcheck.Check{
	Name:     "partialread",
	Doc:      "report Go memory that threads fill, and that is then used as if it were whole",
	Kinds:    []trace.Kind{trace.PartialRead},
	Describe: describe,
}.Analyzer()

func describe(pass *analysis.Pass, f trace.Fault) parcheck.Words {
	write, memory := f.Context.Node, f.Memory.Name
	if write.Op != sketch.Assign {
		memory = "Go memory with " + memory
	}
	var advice string
	switch {
	case parcheck.Appends(write) || write.Op == sketch.Builtin && write.Name == "send":
		advice = "append to a par.Lists instead"
	case f.Memory.Bins:
		advice = "use par.Add on a par.Array, or par.NewSums"
	case !f.Memory.Elements && (write.Op == sketch.Assign || strings.Contains(memory, "atomic")):
		advice = "use a reducer, such as par.NewSum or par.NewMax"
	case f.Also != nil:
		advice = "keep it in a par.Array, and read that with Get"
	default:
		advice = "keep it in a par.Array, and read that with Gather"
	}
	return parcheck.Words{
		Problem: fmt.Sprintf("threads write %s at %s, so each rank has only its own threads' part, but %s depends on the whole",
			memory, parcheck.Line(pass, f.Context), f.What),
		Advice: advice, Context: "threads write it here", Also: parcheck.BlockStarts,
	}
}
