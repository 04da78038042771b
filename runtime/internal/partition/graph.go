package partition

import "slices"

// The coarsest graph, of which every rank gets a copy, has at most the larger of these numbers of vertices.
const coarsest, coarsestPerRank = 1500, 100

// Graph returns the owner of each of this rank's vertices, so that few edges join two ranks. Vertex i of the share has the
// neighbours from rowStarts[i] up to rowStarts[i+1], which have to be in range. An edge counts once, however often and in
// whichever direction it is given. The parts are within about 3% of the same size. There may be up to 2⁴⁰ vertices.
// A rank holds the edges at its own vertices, which includes those that only the other end has listed.
//
// The method is multilevel: it contracts clusters until the graph is small, partitions that, and refines the parts
// at each level on the way back.
func Graph(g Group, starts []int, rowStarts []int, neighbours []int) []int32 {
	owners := make([]int32, starts[g.Rank()+1]-starts[g.Rank()])
	if g.Size() == 1 {
		return owners
	}
	r := undirected(g, starts, rowStarts, neighbours)
	top := newLevel(g, starts, starts[g.Size()], r, slices.Repeat([]int{1}, len(owners)))
	for v, part := range top.partition(0) {
		owners[v] = int32(part)
	}
	return owners
}

// partition returns the part of each own vertex.
func (l *level) partition(depth int) []int {
	if l.vertices() <= max(coarsest, coarsestPerRank*l.Size()) {
		return l.partitionWhole()
	}
	c := l.cluster(depth)
	parts := c.project(c.contract().partition(depth + 1))
	return l.refine(parts)
}

// undirected returns this rank's rows with each edge in both directions, at a weight of one, and without loops.
func undirected(g Group, starts, rowStarts, neighbours []int) rows {
	first := starts[g.Rank()]
	n := starts[g.Rank()+1] - first
	build := func(reversed [][]int) rows {
		r := newRows(n, func(yield func(int, arc) bool) {
			for v := range n {
				for _, to := range neighbours[rowStarts[v]:rowStarts[v+1]] {
					if to != first+v && !yield(v, newArc(to, 1)) {
						return
					}
				}
			}
			arcsIn(reversed)(yield)
		})
		for k, a := range r.arcs {
			r.arcs[k] = newArc(a.to(), 1)
		}
		return r
	}

	// Most graphs are symmetric already, which a checksum shows without sending an edge.
	r, checksum := build(nil), []int64{0}
	for v := range n {
		for _, a := range r.row(v) {
			checksum[0] += int64(hash(first+v, int(hash(a.to(), 0))) - hash(a.to(), int(hash(first+v, 0))))
		}
	}
	if g.Combine(checksum, add); checksum[0] == 0 {
		return r
	}
	out := make([][]int, g.Size())
	for v := range n {
		for _, a := range r.row(v) {
			p := holder(starts, a.to())
			out[p] = append(out[p], a.to()-starts[p], first+v, 1)
		}
	}
	return build(exchange(g, 3, out))
}
