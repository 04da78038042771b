package comm_test

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
)

// An interval joins only the one that follows it, so a reduction of them shows
// any operand that is missing, repeated or out of order.
type interval struct{ first, last, column int32 }

func join(a, b interval) interval {
	if a.last+1 != b.first || a.column != b.column {
		panic(fmt.Sprint("combining ", a, b))
	}
	return interval{a.first, b.last, a.column}
}

func intervals(first, last, count int) []interval {
	all := make([]interval, count)
	for i := range all {
		all[i] = interval{int32(first), int32(last), int32(i)}
	}
	return all
}

// block is what one rank sends another.
func block(from, to, count int) []int {
	values := make([]int, count)
	for i := range values {
		values[i] = from<<40 | to<<24 | i
	}
	return values
}

// perRank joins one block per rank, and returns their lengths too.
func perRank(c *comm.Comm, blockOf func(rank int) []int) (all, counts []int) {
	all = []int{}
	for rank := range c.Size() {
		b := blockOf(rank)
		all, counts = append(all, b...), append(counts, len(b))
	}
	return all, counts
}

func same[T comparable](got, want []T) {
	if !slices.Equal(got, want) {
		equal(got, want)
	}
}

func checkCollectives(c *comm.Comm, count int) {
	must(c.Barrier())
	for _, root := range []int{0, c.Size() / 2, c.Size() - 1} {
		checkReductions(c, count, root)
		checkMovements(c, root, true, func(int, int) int { return count })
		checkMovements(c, root, false, func(from, to int) int { return (from + 2*to) % 3 * count })
	}
}

func checkReductions(c *comm.Comm, count, root int) {
	me, last := c.Rank(), c.Size()-1
	mine, out := intervals(me, me, count), make([]interval, count)
	if must(comm.Reduce(c, mine, out, join, root)); me == root {
		same(out, intervals(0, last, count))
	}
	must(comm.Scan(c, mine, out, join))
	same(out, intervals(0, me, count))
	if must(comm.Exscan(c, mine, out, join)); me > 0 {
		same(out, intervals(0, me-1, count))
	} else {
		same(out, mine)
	}
	must(comm.Allreduce(c, mine, mine, join))
	same(mine, intervals(0, last, count))
}

func checkMovements(c *comm.Comm, root int, even bool, countOf func(from, to int) int) {
	me := c.Rank()
	from := func(rank, to int) []int { return block(rank, to, countOf(rank, to)) }
	either := func(evenCall, unevenCall func() error) {
		if even {
			must(evenCall())
		} else {
			must(unevenCall())
		}
	}

	buf := from(me, root)
	buf = append(buf, make([]int, countOf(root, root))...)[:countOf(root, root)]
	must(comm.Bcast(c, buf, root))
	same(buf, from(root, root))

	want, counts := perRank(c, func(rank int) []int { return from(rank, root) })
	mine, got := from(me, root), make([]int, len(want))
	either(func() error { return comm.Gather(c, mine, got, root) }, func() error { return comm.Gatherv(c, mine, got, counts, root) })
	if me == root {
		same(got, want)
	}
	clear(got)
	either(func() error { return comm.Allgather(c, mine, got) }, func() error { return comm.Allgatherv(c, mine, got, counts) })
	same(got, want)

	all, counts := perRank(c, func(rank int) []int { return from(me, rank) })
	got = make([]int, countOf(root, me))
	either(func() error { return comm.Scatter(c, all, got, root) }, func() error { return comm.Scatterv(c, all, counts, got, root) })
	same(got, from(root, me))

	want, wantCounts := perRank(c, func(rank int) []int { return from(rank, me) })
	got = make([]int, len(want))
	either(func() error { return comm.Alltoall(c, all, got) }, func() error { return comm.Alltoallv(c, all, counts, got, wantCounts) })
	same(got, want)
}

func TestCollectivesAtEverySize(t *testing.T) {
	sizes := []int{1, 2, 3, 4, 6, 7, 8, 9}
	if !testing.Short() {
		sizes = append(sizes, 13, 16, 17)
	}
	for _, ranks := range sizes {
		for _, count := range []int{0, 1, 5, 3001} {
			t.Run(fmt.Sprintf("%d ranks, %d elements", ranks, count), func(t *testing.T) {
				t.Parallel()
				run(t, ranks, func(c *comm.Comm) { checkCollectives(c, count) }, comm.WithSyncSends())
			})
		}
	}
}

func TestReductionsAgreeToTheBit(t *testing.T) {
	for _, count := range []int{3, 5000} {
		run(t, 11, func(c *comm.Comm) {
			mine, everywhere, atRoot := make([]float64, count), make([]float64, count), make([]float64, count)
			for i := range mine {
				mine[i] = math.Sin(float64(i+7*c.Rank())) * math.Pow(10, float64(c.Rank()))
			}
			must(comm.Allreduce(c, mine, everywhere, comm.Sum))
			must(comm.Reduce(c, mine, atRoot, comm.Sum, 4))
			must(comm.Bcast(c, atRoot, 4))
			same(everywhere, atRoot)
		})
	}
}

func TestOperators(t *testing.T) {
	for want, op := range map[int]func(a, b int) int{10: comm.Sum[int], 24: comm.Product[int], 1: comm.Min[int], 4: comm.Max[int]} {
		run(t, 4, func(c *comm.Comm) {
			value := []int{1 + c.Rank()}
			must(comm.Allreduce(c, value, value, op))
			equal(value[0], want)
		})
	}
}

func TestCollectivesSendLogarithmically(t *testing.T) {
	const ranks = 100
	one, all := func() []int { return make([]int, 1) }, func() []int { return make([]int, ranks) }
	ones := slices.Repeat([]int{1}, ranks)
	for name, call := range map[string]func(c *comm.Comm) error{
		"Barrier":    (*comm.Comm).Barrier,
		"Bcast":      func(c *comm.Comm) error { return comm.Bcast(c, one(), 3) },
		"Reduce":     func(c *comm.Comm) error { return comm.Reduce(c, one(), one(), comm.Sum, 3) },
		"Allreduce":  func(c *comm.Comm) error { return comm.Allreduce(c, one(), one(), comm.Sum) },
		"Scan":       func(c *comm.Comm) error { return comm.Scan(c, one(), one(), comm.Sum) },
		"Gatherv":    func(c *comm.Comm) error { return comm.Gatherv(c, one(), all(), ones, 3) },
		"Scatterv":   func(c *comm.Comm) error { return comm.Scatterv(c, all(), ones, one(), 3) },
		"Allgatherv": func(c *comm.Comm) error { return comm.Allgatherv(c, one(), all(), ones) },
		"Alltoall":   func(c *comm.Comm) error { return comm.Alltoall(c, all(), all()) },
	} {
		var stats comm.Stats
		if err := comm.Run(ranks, call, comm.WithStats(&stats)); err != nil {
			t.Fatal(name, err)
		}
		sent, received := make([]int64, ranks), make([]int64, ranks)
		for _, pair := range stats.Pairs {
			sent[pair.From] += pair.Messages
			received[pair.To] += pair.Messages
		}
		if most, limit := max(slices.Max(sent), slices.Max(received)), int64(2*bits.Len(ranks)); most == 0 || most > limit {
			t.Errorf("%s: the busiest rank handles %d messages one way, want 1 to %d", name, most, limit)
		}
	}
}

func TestCollectiveMistakes(t *testing.T) {
	ints := func(count int) []int { return make([]int, count) }
	for _, test := range []struct {
		want string
		body func(c *comm.Comm) error
	}{
		{"root 3 is out of range", func(c *comm.Comm) error { return comm.Bcast(c, ints(1), 3) }},
		{"disagree on a count", func(c *comm.Comm) error { return comm.Bcast(c, ints(1+c.Rank()), 0) }},
		{"disagree on a count", func(c *comm.Comm) error { return comm.Bcast(c, ints(3-c.Rank()), 0) }},
		{"disagree on a count", func(c *comm.Comm) error { return comm.Gatherv(c, ints(1), ints(3), []int{1, 2, 0}, 0) }},
		{"disagree on a count", func(c *comm.Comm) error { return comm.Scatter(c, ints(3), ints(1+c.Rank()), 0) }},
		{"recv has 2 elements, and needs 3", func(c *comm.Comm) error { return comm.Allgather(c, ints(1), ints(2)) }},
		{"recv has 2 elements, and needs 1", func(c *comm.Comm) error { return comm.Allreduce(c, ints(1), ints(2), comm.Sum) }},
		{"the count for rank 1 is -1", func(c *comm.Comm) error { return comm.Allgatherv(c, ints(1), ints(3), []int{1, -1, 3}) }},
		{"counts for recv has 2 elements", func(c *comm.Comm) error { return comm.Allgatherv(c, ints(1), ints(3), []int{1, 2}) }},
		{"3 ranks cannot share equally", func(c *comm.Comm) error { return comm.Alltoall(c, ints(4), ints(4)) }},
		{"wrong element type", func(c *comm.Comm) error { return comm.Scan(c, []string{""}, []string{""}, comm.Max) }},
		{"wrong element type", func(c *comm.Comm) error {
			if c.Rank() == 0 {
				return comm.Bcast(c, []float64{1}, 0)
			}
			return comm.Bcast(c, ints(1), 0)
		}},
		{"disagree on their collectives", func(c *comm.Comm) error { return comm.Bcast(c, ints(1), c.Rank()) }},
	} {
		t.Run(test.want, func(t *testing.T) { wantFailure(t, comm.Run(3, test.body), test.want) })
	}
}
