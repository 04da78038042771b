package backend

import (
	"github.com/commopt/commopt/internal/compiler/loop"
)

// joinRows lets a loop that uses no index take several rows of threads as one run, where
// each slice goes on from one row to the next. Short rows, as in an n×3 array, then cost nothing.
func joinRows(k *kernel) {
	for _, n := range k.nests() {
		if body := n.threads.Body; n.threads.Swept && !n.threads.Checked && len(k.plan.Index) > 1 && len(body) > 0 && !n.threads.Folded && !loop.AnyExpr(body, loop.Is[loop.Indices]) {
			n.need(k.call("JoinRows", loop.Handle))
			k.note(body[len(body)-1].Pos, "runs rows that follow each other as one")
		}
	}
}
