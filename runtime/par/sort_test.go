package par_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

// onRanks runs a body on 1 to 7 ranks, with jitter, and takes the modes and layouts in turn.
// Among the long cases it tries every combination.
func onRanks(t *testing.T, body func(w *par.World, deal func(n int) par.Domain) error) {
	t.Helper()
	names, modes := []string{"Block", "Cuts", "Cyclic", "BlockCyclic"}, []par.Mode{par.Compiled, par.Batched, par.Naive}
	runs := 7
	if os.Getenv("COMMOPT_TEST_LONG") != "" {
		runs *= len(names) * len(modes)
	}
	for k := range runs {
		ranks, name, mode := 1+k%7, names[(k+3)%len(names)], modes[k%len(modes)]
		err := par.Run(ranks, func(w *par.World) error {
			return body(w, func(n int) par.Domain { return layouts[name](w, n) })
		}, par.WithMode(mode), comm.WithJitter(uint64(k)))
		if err != nil {
			t.Fatalf("%s, %v, %d ranks: %v", name, mode, ranks, err)
		}
	}
}

func filled[T any](d par.Domain, value func(i int) T) *par.Array[T] {
	a := par.NewArray[T](d)
	par.For(d, func(i int) { a.Set(i, value(i)) })
	return a
}

// sortedAs checks that sort does to an array what a stable sort by a key does to a slice. It tells -0 from +0.
func sortedAs[T any, K cmp.Ordered](a *par.Array[T], key func(T) K, sort func(*par.Array[T])) error {
	want := a.GatherTo(0, a.Domain())
	slices.SortStableFunc(want, func(x, y T) int { return cmp.Compare(key(x), key(y)) })
	sort(a)
	if got := a.GatherTo(0, a.Domain()); fmt.Sprint(got) != fmt.Sprint(want) {
		return fmt.Errorf("got %.500s\nwant %.500s", fmt.Sprint(got), fmt.Sprint(want))
	}
	return nil
}

func sorts[T par.Ordered](d par.Domain, value func(i int) T) error {
	return sortedAs(filled(d, value), func(v T) T { return v }, par.Sort[T])
}

func sortsBy[K cmp.Ordered](d par.Domain, key func(i int) K) error {
	return sortedAs(ascending(d), key, func(a *par.Array[int]) { par.SortBy(a, key) })
}

var noise = par.Random(17)

func oddFloat(i int) float64 {
	return []float64{math.NaN(), math.Copysign(0, -1), 0, math.Inf(1), math.Inf(-1), -1, noise.NormFloat64(i)}[noise.IntN(i, 7)]
}

func TestSort(t *testing.T) {
	onRanks(t, func(_ *par.World, deal func(int) par.Domain) error {
		d, wide := deal(700), func(i int) int { return int(noise.Uint64(i)) }
		return cmp.Or(
			sorts(deal(0), wide), sorts(deal(1), wide), sorts(deal(3), wide), sorts(d, wide),
			sorts(d, func(int) int { return -5 }),
			sorts(d, func(i int) int { return noise.IntN(i, 40) - 20 }),
			sorts(d, func(i int) int { return -(i % 9 / 8) }),
			sorts(d, func(i int) int { return wide(i) >> (i % 64) }),
			sorts(d, func(i int) int { return []int{math.MinInt, math.MaxInt}[i%2] }),
			sorts(d, func(i int) uint8 { return uint8(wide(i)) }),
			sorts(d, func(i int) int32 { return int32(wide(i)) }),
			sorts(d, noise.NormFloat64), sorts(d, oddFloat),
		)
	})
}

func TestSortByIsStable(t *testing.T) {
	onRanks(t, func(_ *par.World, deal func(int) par.Domain) error {
		d, long := deal(700), strings.Repeat("x", 200000)
		return cmp.Or(
			sortsBy(d, func(int) int { return 3 }),
			sortsBy(d, func(i int) int { return -i / 9 }),
			sortsBy(d, func(i int) int { return min(noise.IntN(i, 1000)-50, 0) }),
			sortsBy(d, oddFloat),
			sortsBy(d, func(i int) string { return "a common prefix\x00\x00\x00"[:noise.IntN(i, 19)] + "\x00é"[:i%4] }),
			sortsBy(deal(4), func(i int) string { return long[i%3:] }),
			sortsBy(deal(0), func(int) string { return "" }),
		)
	})
}

// sent returns what a job sends.
func sent(t *testing.T, ranks int, body func(w *par.World)) (stats comm.Stats) {
	t.Helper()
	if err := par.Run(ranks, func(w *par.World) error { body(w); return nil }, comm.WithStats(&stats)); err != nil {
		t.Fatal(err)
	}
	return stats
}

func TestSortMovesAnElementOnceAtMost(t *testing.T) {
	const n, ranks = 120000, 3
	for name, c := range map[string]struct {
		key   func(i int) int
		moved int64
	}{
		"equal":    {func(int) int { return 0 }, 0},
		"sorted":   {func(i int) int { return i }, 0},
		"reversed": {func(i int) int { return -i }, 2 * n / 3},
		"skewed":   {func(i int) int { return -(i % 100 / 99) }, n / 100 * 5 / 3},
	} {
		var calls atomic.Int64
		stats := sent(t, ranks, func(w *par.World) {
			a := ascending(par.Block(w, n))
			par.SortBy(a, func(i int) int { calls.Add(1); return c.key(i) })
			par.For(a.Domain().Slice(1, n), func(i int) {
				if w.Rank() == a.Domain().Owner(i-1) {
					if x, y := a.Get(i-1), a.Get(i); cmp.Or(c.key(x)-c.key(y), x-y) >= 0 {
						panic("out of order")
					}
				}
			})
		})
		if calls.Load() != n || stats.Bytes > 16*c.moved+40000 || stats.Messages > 90 {
			t.Errorf("%s: %d calls of the key, %d messages, %d bytes", name, calls.Load(), stats.Messages, stats.Bytes)
		}
	}
}

func TestNarrowIntegersDoNotTravel(t *testing.T) {
	stats := sent(t, 4, func(w *par.World) { par.Sort(filled(par.Block(w, 50000), func(i int) int { return i % 100 })) })
	if stats.Bytes > 6000 || stats.Messages > 24 {
		t.Errorf("%d messages, %d bytes", stats.Messages, stats.Bytes)
	}
}

func TestMisuseOfSort(t *testing.T) {
	fails(t, func(w *par.World) {
		a := ascending(par.Cyclic(w, 5))
		par.For(a.Domain(), func(int) { par.Sort(a) })
	}, "Sort is collective", "sort_test.go:")
	fails(t, func(w *par.World) { par.SortBy[int, int](ascending(par.Block(w, 5)), nil) }, "SortBy needs a key", "sort_test.go:")
	fails(t, func(w *par.World) {
		a, b := ascending(par.Block(w, 6)), ascending(par.Block(w, 6))
		par.SortBy(a, func(int) int { return b.Get(0) })
	}, "SortBy cannot use distributed data", "sort_test.go:")
}
