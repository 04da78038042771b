package parfile

import (
	"slices"

	"github.com/commopt/commopt/runtime/comm"
)

// A parcel is values in order of the rank that they go to or come from.
//
// Parcels are made in the room of earlier ones where there is enough. Garbage of
// a file's size would double the memory that a rank needs, before it was collected.
type parcel[T any] struct {
	values []T
	counts []int
}

// resized returns n elements of any contents.
func resized[T any](room []T, n int) []T { return slices.Grow(room[:0], n)[:n] }

// pack sorts values by their ranks, and keeps their order otherwise.
func pack[T any](t *team, values, room []T, rankOf func(k int) int) parcel[T] {
	p, next := parcel[T]{resized(room, len(values)), make([]int, t.size)}, make([]int, t.size)
	t.ranks = resized(t.ranks, len(values))
	for k := range values {
		t.ranks[k] = int32(rankOf(k))
		p.counts[t.ranks[k]]++
	}
	for rank := 1; rank < t.size; rank++ {
		next[rank] = next[rank-1] + p.counts[rank-1]
	}
	for k, rank := range t.ranks {
		p.values[next[rank]] = values[k]
		next[rank]++
	}
	return p
}

// exchange delivers every rank's parcel.
func exchange[T any](t *team, out parcel[T], room []T) parcel[T] {
	in, total := parcel[T]{counts: slices.Clone(out.counts)}, 0
	if t.size > 1 {
		must(comm.Alltoall(t.comm, out.counts, in.counts))
	}
	for _, n := range in.counts {
		total += n
	}
	in.values = resized(room, total)
	deliver(t, out, in)
	return in
}

// deliver is exchange for ranks that know how much they get.
func deliver[T any](t *team, out, in parcel[T]) {
	if t.size == 1 {
		copy(in.values, out.values)
		return
	}
	must(comm.Alltoallv(t.comm, out.values, out.counts, in.values, in.counts))
}
