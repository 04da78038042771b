package partition

import "slices"

const (
	maxRounds     = 24 // at each level, and as many again if the parts are not balanced by then
	maxIdleRounds = 6
	daring        = 2 // a move may lose up to this many quarters of the weight that ties a vertex to its part
)

// A refiner moves vertices between parts, on all ranks at once. It follows Jet (Gilbert, Madduri, Boman and
// Rajamanickam, 2024): rounds that lower the cut ignore the balance, other rounds restore it, and the best state is kept.
type refiner struct {
	*level
	parts           []int // of own vertices and ghosts
	ghostRows       rows  // the own neighbours of each ghost
	mean, tolerance int   // for the weight of a part
	round           int
	loads           []int64 // the weight of each part
	boundary        []bool  // holds at least the own vertices with a neighbour in another part
	movedIn         []int   // the last round in which an own vertex moved
	proposals       []move  // by vertex; where there is none, its vertex is -1
	undo            []move  // leads back to the best state

	ties    []int // for each part, the weight of the arcs into it from the vertex that was last tallied
	touched []int // the parts where that is not zero
}

// A move takes a vertex to a part, and lowers the cut by gain.
type move struct{ vertex, to, gain int }

// refine improves the parts of the own vertices. The slice has room for the ghosts.
func (l *level) refine(parts []int) []int {
	l.share(parts)
	r := &refiner{
		level: l, parts: parts, mean: l.items / l.Size(), ties: make([]int, l.Size()),
		boundary: slices.Repeat([]bool{true}, l.n), movedIn: slices.Repeat([]int{-2}, l.n),
		proposals: slices.Repeat([]move{{vertex: -1}}, len(parts)),
	}
	r.tolerance = max(r.mean*3/100, l.items/l.vertices())
	r.ghostRows = newRows(len(parts)-l.n, func(yield func(int, arc) bool) {
		for v := range l.n {
			for _, a := range l.row(v) {
				if a.to() >= l.n && !yield(a.to()-l.n, newArc(v, 1)) {
					return
				}
			}
		}
	})

	var best score
	for idle := 0; ; r.round++ {
		moves, s := r.survey()
		if idle++; r.round == 0 || s.less(best) {
			best, idle, r.undo = s, 0, r.undo[:0]
		}
		if best.excess == 0 && (best.cut == 0 || idle >= maxIdleRounds || r.round >= maxRounds) || r.round == 2*maxRounds {
			break
		}
		if s.excess > 0 {
			r.apply(r.balance())
		} else {
			r.apply(r.filter(moves))
		}
	}
	for _, m := range slices.Backward(r.undo) {
		parts[m.vertex] = m.to
	}
	return parts[:l.n]
}

// bestMove returns the move of v to the allowed part that it has most ties to, or to -1. It leaves the ties in r.
func (r *refiner) bestMove(v int, allowed func(part int) bool) move {
	for _, part := range r.touched {
		r.ties[part] = 0
	}
	r.touched = r.touched[:0]
	for _, a := range r.row(v) {
		part := r.parts[a.to()]
		if r.ties[part] == 0 {
			r.touched = append(r.touched, part)
		}
		r.ties[part] += a.weight()
	}
	to, most := -1, 0
	for _, part := range r.touched {
		if part != r.parts[v] && r.ties[part] > most && allowed(part) {
			to, most = part, r.ties[part]
		}
	}
	return move{v, to, most - r.ties[r.parts[v]]}
}

// survey scores the present state, and returns the moves that are worth proposing.
// Those include small losses, which a neighbour's move may turn into gains.
func (r *refiner) survey() (moves []move, s score) {
	sums := make([]int64, r.Size()+1)
	for v, part := range r.parts[:r.n] {
		if sums[part] += int64(r.weights[v]); !r.boundary[v] {
			continue
		}
		m := r.bestMove(v, func(int) bool { return true })
		if r.boundary[v] = m.to >= 0; m.to < 0 {
			continue
		}
		for _, other := range r.touched {
			if other != part {
				sums[r.Size()] += int64(r.ties[other])
			}
		}
		if r.movedIn[v] < r.round-1 && -4*m.gain < daring*r.ties[part] {
			moves = append(moves, m)
		}
	}
	r.Combine(sums, add)
	r.loads, s.cut = sums[:r.Size()], int(sums[r.Size()])
	for _, load := range r.loads {
		s.excess += max(max(int(load)-r.mean, r.mean-int(load))-r.tolerance, 0)
	}
	return moves, s
}

// filter keeps the moves that lose nothing if all those of neighbours with a greater gain are made first.
func (r *refiner) filter(moves []move) (kept []move) {
	var records []int
	for _, m := range moves {
		records = append(records, m.vertex, m.to, m.gain)
	}
	records = append(records, r.announce(3, records)...)
	for m := range slices.Chunk(records, 3) {
		r.proposals[m[0]] = move{m[0], m[1], m[2]}
	}
	for _, m := range moves {
		gain, priority := 0, hash(r.indices[m.vertex], r.round)
		for _, a := range r.row(m.vertex) {
			u := a.to()
			part := r.parts[u]
			if p := r.proposals[u]; p.vertex == u && (p.gain > m.gain || p.gain == m.gain && hash(r.indices[u], r.round) > priority) {
				part = p.to
			}
			switch part {
			case m.to:
				gain += a.weight()
			case r.parts[m.vertex]:
				gain -= a.weight()
			}
		}
		if gain >= 0 {
			kept = append(kept, m)
		}
	}
	for m := range slices.Chunk(records, 3) {
		r.proposals[m[0]].vertex = -1
	}
	return kept
}

// apply makes this rank's moves, and learns of those of its ghosts.
func (r *refiner) apply(moves []move) {
	var records []int
	shift := func(v, to int, row []arc) {
		r.parts[v] = to
		for _, a := range row {
			if a.to() < r.n {
				r.boundary[a.to()] = true
			}
		}
	}
	for _, m := range moves {
		v := m.vertex
		records, r.undo = append(records, v, m.to), append(r.undo, move{vertex: v, to: r.parts[v]})
		r.boundary[v], r.movedIn[v] = true, r.round
		shift(v, m.to, r.row(v))
	}
	for m := range slices.Chunk(r.announce(2, records), 2) {
		shift(m[0], m[1], r.ghostRows.row(m[0]-r.n))
	}
}
