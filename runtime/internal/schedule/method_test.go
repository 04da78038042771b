package schedule

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

func TestATrialFollowsTheFasterWay(t *testing.T) {
	var trial Trial
	directUses := func(uses int, direct, staged float64) (n int) {
		for range uses {
			if trial.begin() {
				n++
				trial.add(direct)
			} else {
				trial.add(staged)
			}
		}
		return n
	}
	if n := directUses(40, 3, 2); n != 2 {
		t.Errorf("the slower way has %d uses of 40, want its trial of 2", n)
	}
	if n := directUses(10, 3, 5); n != 8 {
		t.Errorf("once the other has slowed down it has %d uses of 10, want 8", n)
	}
	if n := directUses(100, 3, 1); n > 20 {
		t.Errorf("once the other has recovered it has %d uses of 100", n)
	}
}

func TestTheValuesAreTheSameAsTheWayChanges(t *testing.T) {
	const n, reads = 5*shortStretch + 77, 2*shortStretch + 5
	rng := rand.New(rand.NewPCG(1, 2))
	indices := make([]int, reads)
	for k := range indices {
		indices[k] = rng.IntN(n)
	}
	for ranks := 1; ranks <= 3; ranks++ {
		// Each use takes longer than those before it, so the way changes whenever it may.
		now := time.Duration(1)
		method := Method{Eager: true, Fresh: new(Trial), Clock: func() time.Duration { now *= 2; return now }}
		a := newArray(ranks, layout.Deal{N: n}, element.SizeOf[int]())
		gather := a.inspect(ranks/2, method, func(want *Wants) {
			for _, i := range indices {
				want.Add(0, 0, i)
			}
		})
		changes, staged := 0, true
		for round := range 10 {
			setAll(a, func(i int) int { return i + round })
			g := gather()
			g.Reuse(g.table)
			table, slots := element.As[int](g.Table(0)), g.Slots(0, 0, reads)
			for k, i := range indices {
				if table[slots[k]] != i+round {
					t.Fatalf("%d ranks: read %d at %d in round %d", ranks, table[slots[k]], i, round)
				}
			}
			if g.EndUse(); staged != (g.wants[0].windows > 0) {
				changes, staged = changes+1, !staged
			}
		}
		if changes < 3 {
			t.Errorf("%d ranks: the way changed %d times", ranks, changes)
		}
	}
}
