package schedule

import (
	"math/rand/v2"
	"slices"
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
	if n := directUses(5, 3, 3.2); n != 0 {
		t.Errorf("for a small gain it has %d uses of 5, want none", n)
	}
	if n := directUses(10, 3, 5); n != 9 {
		t.Errorf("once the other has slowed down it has %d uses of 10, want 9", n)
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

// The rows are interleaved once, and are then staged and not in turn.
func TestRowsHaveTheirSumsAsTheWayChanges(t *testing.T) {
	const n, rows = 3*shortStretch + 77, 3*panelRows + 3
	rng := rand.New(rand.NewPCG(3, 4))
	columns := make([][]int, rows)
	for row := range columns {
		for range rng.IntN(rng.IntN(300) + 1) {
			columns[row] = append(columns[row], rng.IntN(n))
		}
	}
	for ranks := 1; ranks <= 2; ranks++ {
		for _, ways := range []Ways{0, Untried} {
			now := time.Duration(1)
			method := Method{Ways: ways, Eager: true, Fresh: new(Trial), Clock: func() time.Duration { now *= 2; return now }}
			a := newArray(ranks, layout.Deal{N: n}, element.SizeOf[float64]())
			gather := a.inspect(0, method, func(want *Wants) {
				for _, i := range slices.Concat(columns...) {
					want.Add(0, 0, i)
					Keep(want, float64(int(1)<<(i%5)))
				}
			})
			const rounds, undone = 12, 8
			for round := range rounds {
				value := func(i int) float64 { return 1 / float64(i+round+1) }
				setAll(a, value)
				g := gather()
				g.Reuse(g.table)
				dots := g.Dots(0)
				for row := range columns {
					start := 0.0
					if round == undone && row == rows/2 {
						start = 0.1
					}
					want := start
					for _, i := range columns[row] {
						want += value(i) * float64(int(1)<<(i%5))
					}
					if got := dots.Add(start, len(columns[row])); got != want {
						t.Fatalf("%d ranks, round %d: row %d is %v, not %v", ranks, round, row, got, want)
					}
				}
				if g.EndUse(); g.wants[0].interleaved() != (round > 0 && round < undone) {
					t.Errorf("%d ranks, round %d: interleaved is %v", ranks, round, g.wants[0].interleaved())
				}
			}
		}
	}
}
