package partition

import (
	"math/bits"
	"slices"
	"sync"
	"testing"
)

// A fakeGroup is one of several goroutines, with a channel for each pair.
type fakeGroup struct {
	rank  int
	links [][]chan any // by receiver and sender
	cost
}

// A cost counts the bytes that ranks send, the most that one of them receives, and the calls of each.
type cost struct{ bytes, received, calls int }

func (g *fakeGroup) Rank() int { return g.rank }
func (g *fakeGroup) Size() int { return len(g.links) }

func (g *fakeGroup) Exchange(out [][]byte) [][]byte {
	g.calls++
	for p, b := range out {
		g.bytes += len(b)
		g.links[p][g.rank] <- slices.Clone(b)
	}
	in := make([][]byte, g.Size())
	for p, link := range g.links[g.rank] {
		in[p] = (<-link).([]byte)
		g.received += len(in[p])
	}
	return in
}

func (g *fakeGroup) Combine(values []int64, op func(a, b int64) int64) {
	g.calls++
	g.bytes += 8 * len(values) * bits.Len(uint(g.Size()-1))
	if g.rank > 0 {
		g.links[0][g.rank] <- values
		copy(values, (<-g.links[g.rank][0]).([]int64))
		return
	}
	for _, link := range g.links[0][1:] {
		theirs := (<-link).([]int64)
		if len(theirs) != len(values) {
			panic("the ranks combine different lengths")
		}
		for k, v := range theirs {
			values[k] = op(values[k], v)
		}
	}
	for _, links := range g.links[1:] {
		links[0] <- slices.Clone(values)
	}
}

// run calls f on each rank with the bounds of its share, and returns all owners.
func run(starts []int, f func(g Group, lo, hi int) []int32) ([]int32, cost) {
	size := len(starts) - 1
	links := make([][]chan any, size)
	for p := range links {
		for range size {
			links[p] = append(links[p], make(chan any, 2))
		}
	}
	groups, owners := make([]fakeGroup, size), make([][]int32, size)
	var ranks sync.WaitGroup
	for p := range groups {
		groups[p] = fakeGroup{rank: p, links: links}
		ranks.Go(func() { owners[p] = f(&groups[p], starts[p], starts[p+1]) })
	}
	ranks.Wait()
	var all cost
	for _, g := range groups {
		all = cost{all.bytes + g.bytes, max(all.received, g.received), g.calls}
	}
	return slices.Concat(owners...), all
}

func evenShares(n, size int) []int {
	starts := make([]int, size+1)
	for p := range starts {
		starts[p] = n * p / size
	}
	return starts
}

// checkBalance fails unless each part is less than one item, or at most the given fraction, from its share.
func checkBalance(t *testing.T, owners []int32, n, size int, fraction float64) {
	t.Helper()
	if len(owners) != n {
		t.Fatalf("%d items have %d owners", n, len(owners))
	}
	counts := make([]int, size)
	for _, p := range owners {
		counts[p]++
	}
	slack := int(fraction * float64(n/size))
	if slices.Min(counts) < n/size-slack || slices.Max(counts) > (n+size-1)/size+slack {
		t.Errorf("the parts have %v items", counts)
	}
}
