package backend

import (
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// joinRows lets a loop that uses no index take several rows of threads as one run, where
// each slice goes on from one row to the next. Short rows, as in an n×3 array, then cost nothing.
// In one dimension, such a loop takes the share of a layout by owner as one run, unless its updates are ordered by their threads' indices.
func joinRows(k *kernel) {
	for _, n := range k.nests() {
		if n.threads.Swept && len(k.plan.Index) == 1 && k.plan.Given == nil && !ir.Any(n.loop.Plan.Body, ir.Takes(ir.Logged)) && !loop.Any(n.loop.Body, needsIndex) {
			n.need(k.call("NoIndex", loop.Handle))
		}
		if body := n.threads.Body; n.threads.Swept && !n.threads.Checked && len(k.plan.Index) > 1 && len(body) > 0 && !n.threads.Folded && !loop.AnyExpr(body, loop.Is[loop.Indices]) {
			n.need(k.call("JoinRows", loop.Handle))
			k.note(body[len(body)-1].Pos, "runs rows that follow each other as one")
		}
	}
}

// needsIndex leaves aside a checked copy, whose runs always end where the indices jump.
func needsIndex(s *loop.Stmt) bool {
	return s.Kind == loop.Threads && !s.Checked && loop.AnyExpr(s.Body, loop.Is[loop.Indices])
}
