// Package capturedwrite defines a check for blocks whose threads all write one
// captured or package-level variable.
//
//	total := 0.0
//	par.For(d, func(i int) {
//		total += a.Get(i) // each rank adds up its own threads only
//	})
//
// Every rank has its own copy of total, so the result depends on the number of
// ranks. A reducer or a distributed array gives one result.
//
// The check is silent where threads may well write different memory or take
// turns: an element picked by an index that varies and is no bin, a write that only a thread
// with a given index makes, and code that has taken a lock.
package capturedwrite

import (
	"fmt"
	"go/token"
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
	n := f.Site.Node
	target := "captured " + f.What
	advice := "declare it inside the block, or keep the result in a par.Array or a reducer"
	switch {
	case strings.HasPrefix(f.What, "Rand."):
		return parcheck.Words{
			Problem: "threads of a par block draw from one captured generator, so what each gets depends on the number of ranks",
			Advice:  "draw from a par.Random at the thread's index",
			Context: parcheck.BlockStarts,
		}
	case n.Op != sketch.Assign:
		target = "captured memory with " + f.What
	case isGlobal(n.Kids[0]):
		target = "package-level " + f.What
	}
	if n.Op == sketch.Assign && n.Tok != token.ASSIGN {
		advice = "use a reducer such as par.NewSum, or par.Add on a par.Array"
	}
	return parcheck.Words{
		Problem: fmt.Sprintf("threads of a par block write %s, of which each rank has its own copy", target),
		Advice:  advice, Context: parcheck.BlockStarts, Fixes: useSum(pass, f),
	}
}

func isGlobal(target *sketch.Node) bool {
	for len(target.Kids) > 0 {
		target = target.Kids[0]
	}
	return target.Op == sketch.Global
}
