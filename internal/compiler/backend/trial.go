package backend

import (
	"go/token"

	"github.com/commopt/commopt/internal/compiler/loop"
)

// offerTrials lets a sweep time a loop's vectors against its scalar code, and keep the faster:
//
//	sweep := x.Sweep(..., rt.Trial(0))
//	if rt.Vectors(128) && n >= rt.Lanes64 && sweep.Wide() { ... }
func offerTrials(k *kernel) {
	count := 0
	for _, n := range k.nests() {
		if n.threads.Else == nil || !n.threads.Swept {
			continue
		}
		n.need(k.call("Trial", loop.Handle, loop.Number(count)))
		count++
		vectors := n.threads.Else[0]
		vectors.Rhs[0] = loop.Operation(vectors.Rhs[0], token.LAND, n.threads.Rhs[0].Method("Wide", loop.Bool))
		k.note(lastPos(n.threads.Body), "keeps its vectors only if they are faster when it runs")
	}
}
