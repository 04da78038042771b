package span

import (
	"math/rand/v2"
	"testing"

	"github.com/commopt/commopt/runtime/internal/layout"
)

func TestNoOtherRankUpdatesWhatOneClaims(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for trial := range 3000 {
		ranks := 1 + rng.IntN(6)
		rank := rng.IntN(ranks)
		domain, array := randomLayout(rng, rank, ranks), randomLayout(rng, rank, ranks)
		var p Pattern
		p.Reset()
		update := Read{Zero, Zero, Zero}
		for axis := 3 - array.Dims; axis < 3; axis++ {
			update[axis] = p.random(rng, domain.Dims, rng.IntN(4))
		}
		p.Reads = append(p.Reads, update)
		claim := p.Claim(domain, domain.Whole(), array)
		for updater := range ranks {
			for _, run := range domain.Runs(nil, updater, domain.Whole()) {
				for k := range run.N {
					at := run.Part(k, k+1).First
					for _, i := range p.concrete(update[1], at) {
						for _, j := range p.concrete(update[2], at) {
							element := layout.Box{Lo: layout.Index{0, i, j}, Hi: layout.Index{1, i + 1, j + 1}}
							if updater != rank && !claim.Alone.Meet(element).Empty() {
								t.Fatalf("trial %d: thread %v of rank %d updates (%d, %d) in %v", trial, at, updater, i, j, claim)
							}
						}
					}
				}
			}
		}
		if !claim.Alone.Empty() && claim.Alone.Meet(array.Mine) != claim.Alone {
			t.Fatalf("trial %d: %v is not within %v", trial, claim, array.Mine)
		}
	}
}

func TestAWrappedFluxLeavesOnlyTheSeam(t *testing.T) {
	const n = 100
	for rank, want := range map[int]layout.Box{
		0: {Lo: layout.Index{0, 1, 1}, Hi: layout.Index{1, 50, 50}},
		3: {Lo: layout.Index{0, 51, 51}, Hi: layout.Index{1, n, n}},
	} {
		l := layout.New(rank, layout.Axis{N: n, Ranks: 2}, layout.Axis{N: n, Ranks: 2})
		var p Pattern
		p.Reset()
		next := func(axis Ref) Ref { return p.Add(Node{Op: Mod, A: p.Add(Node{Op: Plus, A: axis, K: 1}), K: n}) }
		p.Reads = []Read{{Zero, 1, 2}, {Zero, next(1), 2}, {Zero, 1, next(2)}}
		if got := p.Claim(l, l.Whole(), l); got.Alone != want || got.Reached != l.Mine {
			t.Errorf("rank %d claims %v, want %v alone", rank, got, want)
		}
	}
}
