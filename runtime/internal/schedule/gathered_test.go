package schedule

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// gatherAndCheck reads a three times through one inspection, at the indices that index gives.
func gatherAndCheck(a array, rank, reads int, index func(k int) int) (staged bool, err error) {
	gather := a.inspect(rank, Method{}, func(want *Wants) {
		for k := range reads {
			want.Add(0, 0, index(k))
		}
	})
	for round := range 3 {
		setAll(a, func(i int) int { return i + round })
		g := gather()
		table, slots := element.As[int](g.Table(0)), g.Slots(0, 0, 0)
		for k := range reads {
			if k == len(slots) {
				slots = g.Slots(0, k, k+1)
			}
			if got := table[slots[k]]; got != index(k)+round {
				return false, fmt.Errorf("read %d at %d in round %d", got, index(k), round)
			}
		}
		staged = g.wants[0].windows > 0
	}
	return staged, nil
}

func TestEveryWayToAskAndToStage(t *testing.T) {
	defer func(size int, limit int64) { cachedTable, element.MaxNarrow = size, limit }(cachedTable, element.MaxNarrow)
	defer func(length int) { shortTable = length }(shortTable)
	const stretch = shortStretch
	cachedTable = stretch
	const n = 9*stretch + 77
	random := make([]int, 2*stretch+5)
	for rng, k := rand.New(rand.NewPCG(1, 2)), 0; k < len(random); k++ {
		random[k] = rng.IntN(n)
	}
	anywhere := func(k int) int { return random[k] }
	for _, c := range []struct {
		name      string
		reads     int
		index     func(int) int
		maxNarrow int64
		staged    bool
	}{
		{"many at random", len(random), anywhere, element.MaxNarrow, true},
		{"few for the array, and many for the table", stretch + 9, anywhere, element.MaxNarrow, true},
		{"too few for a bitmap request", 400, anywhere, element.MaxNarrow, false},
		{"too few for a bitmap", 40, anywhere, element.MaxNarrow, false},
		{"none", 0, anywhere, element.MaxNarrow, false},
		{"a range", n - 100, func(k int) int { return k + 65 }, element.MaxNarrow, false},
		{"all", n, func(k int) int { return n - 1 - k }, element.MaxNarrow, false},
		{"past 32 bits", 400, anywhere, 0, false},
	} {
		element.MaxNarrow = c.maxNarrow
		for ranks := 1; ranks <= 3; ranks++ {
			shortTable = n * (ranks % 2)
			a := newArray(ranks, layout.Deal{N: n, Cycle: ranks / 3 * 7}, element.SizeOf[int]())
			for rank := range ranks {
				staged, err := gatherAndCheck(a, rank, c.reads, c.index)
				// A single rank reads its shard in place, and has no table.
				if err != nil || staged != c.staged && (ranks > 1 || c.reads > n/8) {
					t.Errorf("%s, on rank %d of %d: staged is %v: %v", c.name, rank, ranks, staged, err)
				}
			}
		}
	}
}
