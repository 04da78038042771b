package update

import (
	"slices"
	"testing"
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
			counts := newRanks[int32](ranks, n)
			for range 2 {
				for rank, s := range counts {
					o, _ := OpenOutbox[int32](s, Add, Phase{Domain: s.shard.Layout, Threads: threads / ranks, Private: true})
					for i := rank; i < threads; i += ranks {
						o.Post[Add](update(i))
					}
					if s.outbox.tallies.Items == nil || (o.Tallies == nil) != (cachedTallies == 0) {
						t.Errorf("the counts took another way, with a limit of %d", cachedTallies)
					}
				}
				endPhase(counts)
			}
			if !slices.Equal(contents[int32](counts), want) {
				t.Errorf("the counts are wrong on %d ranks, with a limit of %d", ranks, cachedTallies)
			}
		}
	}
}
