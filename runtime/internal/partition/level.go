package partition

import "slices"

// A level is a rank's share of a symmetric graph with weights. Its own vertices are numbered from 0 to n-1.
// Then come the ghosts, which are their neighbours on other ranks, in the order of their indices in the whole graph.
type level struct {
	Group
	rows
	starts  []int
	n       int
	items   int     // the weight of the whole graph
	indices []int   // in the whole graph, of own vertices and ghosts
	holders []int32 // likewise their ranks
	weights []int   // and the number of items in each
	ghosts  []int   // where each rank's ghosts start
	border  [][]int // for each rank, the own vertices that are ghosts there
}

// newLevel takes over r, whose arcs lead to indices in the whole graph.
// By symmetry a rank knows which of its vertices the others need, and nobody has to ask.
func newLevel(g Group, starts []int, items int, r rows, weights []int) *level {
	n := len(weights)
	l := &level{Group: g, rows: r, starts: starts, n: n, items: items, border: make([][]int, g.Size())}
	l.renumber()
	l.holders = make([]int32, len(l.indices))
	for v, index := range l.indices {
		l.holders[v] = int32(holder(starts, index))
	}
	for _, start := range starts {
		at, _ := slices.BinarySearch(l.indices[n:], start)
		l.ghosts = append(l.ghosts, n+at)
	}
	for v := range n {
		l.eachPeer(v, func(p int) { l.border[p] = append(l.border[p], v) })
	}
	l.weights = append(weights, make([]int, len(l.indices)-n)...)
	l.share(l.weights)
	return l
}

// A reference is the place of an arc, and the index in the whole graph that it leads to.
type reference struct{ place, index int }

// renumber finds the ghosts, and makes the arcs lead to this rank's numbers.
func (l *level) renumber() {
	first, remote := l.starts[l.Rank()], make([]reference, 0, len(l.arcs))
	for v := range l.n {
		l.indices = append(l.indices, first+v)
	}
	for place, a := range l.arcs {
		if v := a.to() - first; v >= 0 && v < l.n {
			l.arcs[place] = newArc(v, a.weight())
		} else {
			remote = append(remote, reference{place, a.to()})
		}
	}
	for _, r := range sortByIndex(remote, l.vertices()) {
		if r.index != l.indices[len(l.indices)-1] {
			l.indices = append(l.indices, r.index)
		}
		l.arcs[r.place] = newArc(len(l.indices)-1, l.arcs[r.place].weight())
	}
}

// sortByIndex is a radix sort, for indices below end. In a shuffled graph most arcs come here.
func sortByIndex(list []reference, end int) []reference {
	const digitBits = 10
	const radix = 1 << digitBits
	spare := make([]reference, len(list))
	for shift := 0; end>>shift > 0; shift += digitBits {
		var next [radix + 1]int
		for _, r := range list {
			next[r.index>>shift%radix+1]++
		}
		for digit := range radix {
			next[digit+1] += next[digit]
		}
		for _, r := range list {
			digit := r.index >> shift % radix
			spare[next[digit]] = r
			next[digit]++
		}
		list, spare = spare, list
	}
	return list
}

// vertices returns the size of the whole graph.
func (l *level) vertices() int { return l.starts[l.Size()] }

// eachPeer calls f once for each rank on which v is a ghost.
func (l *level) eachPeer(v int, f func(p int)) {
	last := -1
	for _, a := range l.row(v) {
		if p := int(l.holders[a.to()]); p != last && p != l.Rank() {
			f(p)
			last = p
		}
	}
}

// share gives each ghost the value that it has on its own rank.
func (l *level) share(values []int) {
	for p, in := range exchange(l, 1, pick(values, l.border)) {
		copy(values[l.ghosts[p]:], in)
	}
}

// announce is share for a few vertices. Each record starts with an own vertex,
// and goes to the ranks that have it as a ghost. It returns the records that arrive, each starting with its ghost.
func (l *level) announce(fields int, records []int) []int {
	out := make([][]int, l.Size())
	for r := range slices.Chunk(records, fields) {
		l.eachPeer(r[0], func(p int) { out[p] = append(out[p], r...) })
	}
	in := exchange(l, fields, out)
	for p, arrived := range in {
		for r := range slices.Chunk(arrived, fields) {
			at, _ := slices.BinarySearch(l.indices[l.ghosts[p]:l.ghosts[p+1]], l.starts[p]+r[0])
			r[0] = l.ghosts[p] + at
		}
	}
	return slices.Concat(in...)
}

// pick returns the values at each list of places.
func pick(values []int, places [][]int) [][]int {
	picked := make([][]int, len(places))
	for p, list := range places {
		picked[p] = make([]int, len(list))
		for k, at := range list {
			picked[p][k] = values[at]
		}
	}
	return picked
}
