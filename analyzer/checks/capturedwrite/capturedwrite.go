// Package capturedwrite defines a check for blocks whose threads all write one
// captured or package-level variable.
//
//	total := 0.0
//	par.For(d, func(i int) {
//		total += a.Get(i) // each rank adds up its own threads only
//	})
//
// Every rank has its own copy of total, so the result depends on the number of
// ranks. A reducer or a distributed array gives one result, and a par.Scratch
// gives each thread space of its own.
//
// The check is silent where threads may well write different memory or take
// turns: an element picked by an index that varies and is no bin, a write that only a thread
// with a given index makes, and code that has taken a lock. Threads of lines and
// tiles may also take turns with a workspace, which each writes before it reads.
package capturedwrite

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
	Name:     "capturedwrite",
	Doc:      "report par blocks whose threads all write one captured or package-level variable",
	Kinds:    []trace.Kind{trace.SharedWrite},
	Describe: describe,
}.Analyzer()

func describe(pass *analysis.Pass, f trace.Fault) parcheck.Words {
	if strings.HasPrefix(f.What, "Rand.") {
		return parcheck.Words{
			Problem: "threads of a par block draw from one captured generator, so what each gets depends on the number of ranks",
			Advice:  "draw from a par.Random at the thread's index",
			Context: parcheck.BlockStarts,
		}
	}
	if f.Also != nil {
		return parcheck.Words{
			Problem: fmt.Sprintf("threads of a par block write %s, and another may overwrite it while one waits at %s", parcheck.Written(f), parcheck.Line(pass, f.Also)),
			Advice:  "take space for the thread alone from a par.Scratch",
			Context: parcheck.BlockStarts, Also: "the thread may wait here",
		}
	}
	return parcheck.Words{
		Problem: fmt.Sprintf("threads of a par block write %s, of which each rank has its own copy", parcheck.Written(f)),
		Advice:  advice(f), Context: parcheck.BlockStarts, Fixes: useSum(pass, f),
	}
}

func advice(f trace.Fault) string {
	n := f.Site.Node
	reused := n.Op == sketch.Assign && (n.Kids[1].Op == sketch.Slice || n.Kids[1].Name == "append" && !parcheck.Appends(n)) // as in x = x[:0]
	switch {
	case parcheck.Appends(n):
		return "append to a par.Lists, or take space for the thread alone from a par.Scratch"
	case f.Memory.Bins:
		return "use par.Add on a par.Array, or par.NewSums"
	case f.Memory.Elements && f.Memory.Gathered:
		return "use par.NewSums for totals, or take space for the thread alone from a par.Scratch"
	case f.Memory.Elements || reused:
		return "take space for the thread alone from a par.Scratch, or keep the result in a par.Array"
	case f.Memory.Gathered:
		return "use a reducer such as par.NewSum, or par.Add on a par.Array"
	}
	return "declare it inside the block, or keep the result in a par.Array or a reducer"
}
