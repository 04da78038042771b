package partition

import (
	"cmp"
	"container/heap"
	"math/rand/v2"
	"slices"
)

const (
	edgesPerVertex = 16 // of a denser coarsest graph, only the heaviest edges are copied
	attempts       = 4  // at each bisection, on each rank
	maxPasses      = 8
	maxIdleMoves   = 60 // a pass ends after this many moves that led to nothing better
)

// partitionWhole has every rank partition a copy of the graph with its own random numbers, and takes the best result.
func (l *level) partitionWhole() []int {
	b := l.gather()
	all := make([]int, l.vertices())
	for v := range all {
		all[v] = v
	}
	b.slack = max(l.items/l.Size()/100, l.items/max(len(all), 1)-1)
	size := int64(l.Size())
	best := []int64{int64(b.divide(all, 0, l.Size()))*size + int64(l.Rank())}
	l.Combine(best, least)

	winner, out := int(best[0]%size), make([][]int, l.Size())
	if winner == l.Rank() {
		for p := range out {
			out[p] = b.parts[l.starts[p]:l.starts[p+1]]
		}
	}
	return exchange(l, 1, out)[winner]
}

// gather gives every rank the graph. Each edge is sent from one of its ends.
func (l *level) gather() *bisector {
	var edges [][3]int
	for v, from := range l.indices[:l.n] {
		for _, a := range l.row(v) {
			if to := l.indices[a.to()]; (from < to) == (hash(from+to, 0)%2 == 0) {
				edges = append(edges, [3]int{from, to, a.weight()})
			}
		}
	}
	if most := edgesPerVertex * l.n; len(edges) > most {
		slices.SortFunc(edges, func(a, b [3]int) int {
			return cmp.Or(b[2]-a[2], cmp.Compare(hash(a[0], a[1]), hash(b[0], b[1])))
		})
		edges = edges[:most]
	}
	var records []int
	for _, e := range edges {
		records = append(records, e[:]...)
	}
	records = slices.Concat(exchange(l, 3, slices.Repeat([][]int{records}, l.Size()))...)
	reversed := slices.Clone(records)
	for r := range slices.Chunk(reversed, 3) {
		r[0], r[1] = r[1], r[0]
	}
	n := l.vertices()
	return &bisector{
		rows:    newRows(n, arcsIn([][]int{records, reversed})),
		weights: slices.Concat(exchange(l, 1, slices.Repeat([][]int{l.weights[:l.n]}, l.Size()))...),
		random:  rand.New(rand.NewPCG(uint64(l.Rank()), 0)),
		parts:   make([]int, n), gains: make([]int, n), locked: make([]bool, n),
	}
}

// A bisector partitions a small graph on one rank, by recursive bisection.
type bisector struct {
	rows
	weights []int
	slack   int // how far the weight of a side may be from its target
	random  *rand.Rand
	parts   []int
	gains   []int // by how much the cut falls if a vertex changes sides
	locked  []bool
}

// A score is better if it is less: first by how far the sides exceed the slack, and then by the cut.
type score struct{ excess, cut int }

func (s score) less(t score) bool { return cmp.Or(s.excess-t.excess, s.cut-t.cut) < 0 }

// divide deals vertices, which are all in part lo, to the parts from lo to hi-1, and returns the cut.
func (b *bisector) divide(vertices []int, lo, hi int) int {
	if hi-lo == 1 || len(vertices) == 0 {
		return 0
	}
	mid, total := (lo+hi)/2, 0
	for _, v := range vertices {
		total += b.weights[v]
	}
	var best score
	var halves [2][]int
	for attempt := range attempts {
		b.random.Shuffle(len(vertices), func(i, j int) { vertices[i], vertices[j] = vertices[j], vertices[i] })
		for _, v := range vertices {
			b.parts[v] = lo
		}
		var s score
		for pass, better := 0, true; better && pass < maxPasses; pass++ {
			s, better = b.pass(vertices, [2]int{lo, mid}, total*(mid-lo)/(hi-lo))
		}
		if attempt == 0 || s.less(best) {
			best, halves = s, [2][]int{}
			for _, v := range vertices {
				side := min(b.parts[v]-lo, 1)
				halves[side] = append(halves[side], v)
			}
		}
	}
	for side, part := range [2]int{lo, mid} {
		for _, v := range halves[side] {
			b.parts[v] = part
		}
	}
	return best.cut + b.divide(halves[0], lo, mid) + b.divide(halves[1], mid, hi)
}

// pass is one of Fiduccia and Mattheyses: it keeps moving the best vertex out of the heavier side, each at most once,
// and then goes back to the best state. If a side has no boundary, any vertex goes. So a first pass grows the empty side.
func (b *bisector) pass(vertices []int, sides [2]int, target int) (best score, better bool) {
	var queues [2]queue
	surplus, cut := -target, 0 // of side 0
	for _, v := range vertices {
		side, across := slices.Index(sides[:], b.parts[v]), 0
		b.gains[v], b.locked[v] = 0, false
		for _, a := range b.row(v) {
			switch b.parts[a.to()] {
			case sides[side]:
				b.gains[v] -= a.weight()
			case sides[1-side]:
				across += a.weight()
			}
		}
		if b.gains[v] += across; across > 0 {
			heap.Push(&queues[side], entry{v, b.gains[v]})
		}
		if side == 0 {
			surplus, cut = surplus+b.weights[v], cut+across
		}
	}
	rest := [2][]int{vertices, vertices}
	next := func(side int) int {
		for len(queues[side]) > 0 {
			if e := heap.Pop(&queues[side]).(entry); !b.locked[e.vertex] && e.gain == b.gains[e.vertex] {
				return e.vertex
			}
		}
		for ; len(rest[side]) > 0; rest[side] = rest[side][1:] {
			if v := rest[side][0]; !b.locked[v] && b.parts[v] == sides[side] {
				return v
			}
		}
		return -1
	}
	present := func() score { return score{max(max(surplus, -surplus)-b.slack, 0), cut} }

	var undo []int
	for best = present(); len(undo) < maxIdleMoves; {
		side := 0
		if surplus <= 0 {
			side = 1
		}
		v := next(side)
		if v < 0 {
			break
		}
		b.parts[v], b.locked[v], undo = sides[1-side], true, append(undo, v)
		surplus, cut = surplus+(2*side-1)*b.weights[v], cut-b.gains[v]
		for _, a := range b.row(v) {
			if u, at := a.to(), slices.Index(sides[:], b.parts[a.to()]); at >= 0 && !b.locked[u] {
				b.gains[u] += (2 - 4*(at^side)) * a.weight() // it rises on the side that v has left
				heap.Push(&queues[at], entry{u, b.gains[u]})
			}
		}
		if present().less(best) {
			best, better, undo = present(), true, undo[:0]
		}
	}
	for _, v := range undo {
		b.parts[v] = sides[0] + sides[1] - b.parts[v]
	}
	return best, better
}

// An entry of a queue is stale if its vertex has another gain by now.
type entry struct{ vertex, gain int }

// A queue is a heap with the greatest gain first.
type queue []entry

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].gain > q[j].gain }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(e any)        { *q = append(*q, e.(entry)) }

func (q *queue) Pop() any {
	e := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return e
}
