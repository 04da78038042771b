package partition

import (
	"iter"
	"slices"
)

// An arc is one direction of an edge: the vertex that it leads to, above a weight. Arcs sort by that vertex.
type arc int64

const (
	weightBits = 23
	maxWeight  = 1<<weightBits - 1
)

func newArc(to, weight int) arc { return arc(to)<<weightBits | arc(min(weight, maxWeight)) }
func (a arc) to() int           { return int(a >> weightBits) }
func (a arc) weight() int       { return int(a & maxWeight) }

// merge sorts arcs in place, and sums those that lead to the same vertex.
func merge(arcs []arc) []arc {
	slices.Sort(arcs)
	merged := arcs[:0]
	for _, a := range arcs {
		if last := len(merged) - 1; last >= 0 && merged[last].to() == a.to() {
			merged[last] = newArc(a.to(), merged[last].weight()+a.weight())
		} else {
			merged = append(merged, a)
		}
	}
	return merged
}

// rows holds the arcs of some vertices, compressed.
type rows struct {
	offsets []int
	arcs    []arc
}

func (r *rows) row(v int) []arc { return r.arcs[r.offsets[v]:r.offsets[v+1]] }

// newRows returns n merged rows. It goes twice through all, which yields each arc with its row.
func newRows(n int, all iter.Seq2[int, arc]) rows {
	ends := make([]int, n+1)
	for v := range all {
		ends[v+1]++
	}
	for v := range n {
		ends[v+1] += ends[v]
	}
	arcs := make([]arc, ends[n])
	for v, a := range all {
		arcs[ends[v]] = a
		ends[v]++
	}
	r, start := rows{make([]int, n+1), arcs[:0]}, 0
	for v, end := range ends[:n] {
		r.arcs = append(r.arcs, merge(arcs[start:end])...)
		r.offsets[v+1], start = len(r.arcs), end
	}
	if len(r.arcs) < len(arcs)*3/4 {
		r.arcs = slices.Clone(r.arcs)
	}
	return r
}

// arcsIn yields the arcs in records of three fields: a row, the vertex that the arc leads to, and its weight.
func arcsIn(lists [][]int) iter.Seq2[int, arc] {
	return func(yield func(int, arc) bool) {
		for _, records := range lists {
			for r := range slices.Chunk(records, 3) {
				if !yield(r[0], newArc(r[1], r[2])) {
					return
				}
			}
		}
	}
}
