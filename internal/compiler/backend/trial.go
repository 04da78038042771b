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
		tests := n.threads.Else
		if tests == nil { // or else these are part of the scalar code
			tests = k.wideTrips[n.threads]
		}
		if tests == nil || !n.threads.Swept {
			continue
		}
		n.need(k.call("Trial", loop.Handle, loop.Number(count)))
		count++
		for _, s := range tests {
			s.Rhs[0] = loop.Operation(s.Rhs[0], token.LAND, n.threads.Rhs[0].Method("Wide", loop.Bool))
		}
		k.note(lastPos(n.threads.Body), "keeps its vectors only if they are faster when it runs")
	}
}
