package update

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
)

func TestMergeIsAStableSortByThread(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		// The target is a serial number.
		logs := slices.Repeat([]log{{stride: logStride(0)}}, 1+rng.IntN(4))
		var want, got []entry
		for serial := range rng.IntN(60) {
			u := entry{rng.IntN(12), serial}
			l := &logs[u.thread%len(logs)]
			l.bytes, want = append(l.bytes, element.BytesOf(&u)...), append(want, u)
		}
		slices.SortStableFunc(want, func(a, b entry) int { return cmp.Compare(a.thread, b.thread) })
		inThreadOrder(logs, func(l log) { got = append(got, element.ValuesIn[entry](l.bytes, l.len())...) })
		if !slices.Equal(got, want) {
			t.Fatalf("got %v\nwant %v", got, want)
		}
	}
}
