package partition

import (
	"math/bits"
	"slices"
)

// lossClasses is the number of classes of moves: gains, no change, and losses by their logarithm.
const lossClasses = 12

// balance returns the cheapest moves that bring the parts which are too heavy, or else those which are too light,
// to about half the tolerance. No rank sees the others' moves, so a histogram of their losses says which to make.
func (r *refiner) balance() (chosen []move) {
	heavy := int(slices.Max(r.loads))-r.mean > r.tolerance
	need, room := make([]int, r.Size()), make([]int, r.Size())
	histogram, length := make([]int, r.Size()), 0 // where that of each part in need starts
	for part, load := range r.loads {
		off := int(load) - r.mean
		if !heavy {
			off = -off
		}
		if room[part] = max(r.tolerance/2-off, 0); off > r.tolerance {
			need[part], histogram[part] = off-r.tolerance/2, length
			length += lossClasses
		}
	}
	give, take := room, need
	if heavy {
		give, take = need, room
	}
	classify := func(m move) (part, class int) {
		if part = m.to; heavy {
			part = r.parts[m.vertex]
		}
		if m.gain <= 0 {
			class = min(1+bits.Len(uint(-m.gain)), lossClasses-1)
		}
		return part, class
	}

	moves, offered := r.offers(give, take), make([]int64, length)
	for _, m := range moves {
		part, class := classify(m)
		offered[histogram[part]+class] += int64(r.weights[m.vertex])
	}
	r.Combine(offered, add)
	for _, m := range moves {
		part, class := classify(m)
		classes, missing := offered[histogram[part]:], int64(need[part])
		for _, cheaper := range classes[:class] {
			missing -= cheaper
		}
		if int64(hash(r.indices[m.vertex], r.round)%uint64(classes[class])) < missing {
			chosen = append(chosen, m)
		}
	}
	return chosen
}

// offers returns a move for each vertex of the parts that can give weight, to a part that can take some.
// A vertex with no neighbour in such a part draws one, in proportion to what they can take.
func (r *refiner) offers(give, take []int) (moves []move) {
	starts := make([]int, len(take)+1)
	for part, weight := range take {
		starts[part+1] = starts[part] + weight
	}
	total := uint64(starts[len(take)])
	for v, part := range r.parts[:r.n] {
		if give[part] == 0 || total == 0 {
			continue
		}
		m := r.bestMove(v, func(part int) bool { return take[part] > 0 })
		if m.to < 0 {
			m.to = holder(starts, int(hash(r.indices[v], ^r.round)%total))
		}
		moves = append(moves, m)
	}
	return moves
}
