package engine

import (
	"fmt"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
)

func TestCountsThroughTalliesAndQueues(t *testing.T) {
	defer func(size int) { cachedTallies = size }(cachedTallies)
	const n, threads = 2<<tallyBits + 5, 200_000
	// Some elements overflow their tallies, by ones and by more, and some queues fill.
	update := func(i int) (flat int, v int32) {
		switch i % 8 {
		case 0:
			return n - 1, 1
		case 1:
			return 7, int32(i%40 - 3)
		}
		return i * 7919 % n, 1
	}
	want := make([]int32, n)
	for i := range threads {
		flat, v := update(i)
		want[flat] += 2 * v
	}
	for _, cachedTallies = range []int{n, 0} {
		for ranks := 1; ranks <= 3; ranks++ {
			runRanks(t, ranks, func(w *World) (err error) {
				counts := &NewArray[int32](w.Line(n, 0)).Share
				for range 2 {
					Compiled("test", w.Line(threads, 0), 0, 1, func(_ int, x *Exec) {
						x.Start()
						counts.Log(x, 1, false)
						o := OutboxOf[int32](x, counts, Add, true)
						for _, r := range x.Runs() {
							for k := range r.N {
								o.Post(update(r.Flat + k))
							}
						}
						if counts.store.outbox.tallies.Items == nil || (o.Tallies == nil) != (cachedTallies == 0) {
							err = fmt.Errorf("the counts took another way, with a limit of %d", cachedTallies)
						}
					})
				}
				for k, got := range element.As[int32](counts.GatherAll()) {
					if got != want[k] {
						return fmt.Errorf("element %d is %d, not %d", k, got, want[k])
					}
				}
				return err
			})
		}
	}
}
