package parfile

import (
	"encoding/binary"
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

// exchangeStrings is exchange for strings, which travel after their lengths.
func exchangeStrings(t *team, out parcel[string]) parcel[string] {
	packed := parcel[byte]{counts: make([]int, t.size)}
	for rank, n := range out.counts {
		start := len(packed.values)
		for _, s := range out.values[:n] {
			packed.values = append(binary.LittleEndian.AppendUint32(packed.values, uint32(len(s))), s...)
		}
		out.values, packed.counts[rank] = out.values[n:], len(packed.values)-start
	}
	packed = exchange(t, packed, nil)
	in, all, at := parcel[string]{counts: make([]int, t.size)}, string(packed.values), 0
	for rank, n := range packed.counts {
		for end := at + n; at < end; in.counts[rank]++ {
			length := int(binary.LittleEndian.Uint32(packed.values[at:]))
			in.values, at = append(in.values, all[at+4:][:length]), at+4+length
		}
	}
	return in
}
