package span

import (
	"cmp"
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Claim is the part of a rank's share that its own threads update.
type Claim struct {
	Reached layout.Box // holds all of the share that they may update
	Alone   layout.Box // the part of that which no other rank's threads may update
	Count   int        // of the elements that they may update, roughly
}

// Claim returns this rank's claim on an array that the threads in a box update at p's
// indices. It is empty unless the shares of both the threads and the array are boxes.
func (p *Pattern) Claim(domain *layout.Layout, box layout.Box, array *layout.Layout) (c Claim) {
	mine := box.Meet(domain.Mine)
	if mine.Empty() || array.Mine.Empty() {
		return c
	}
	for _, reach := range p.piecesOf(mine) {
		if hull, count := reach.hullIn(array.Mine); count > 0 {
			c.Reached, c.Count = enclosing(c.Reached, hull), max(c.Count, count)
		}
	}
	// The other ranks' threads are at most six slabs, however many ranks there are.
	c.Alone = c.Reached
	for axis := range box.Lo {
		below, above := box, box
		below.Hi[axis], above.Lo[axis] = mine.Lo[axis], mine.Hi[axis]
		for _, reach := range slices.Concat(p.piecesOf(below), p.piecesOf(above)) {
			c.Alone = reach.cutFrom(c.Alone)
		}
		box.Lo[axis], box.Hi[axis] = mine.Lo[axis], mine.Hi[axis]
	}
	return c
}

func (p *Pattern) piecesOf(threads layout.Box) (pieces []piece) {
	for k := 0; k < len(p.Reads) && !threads.Empty(); k++ {
		pieces = p.pieces(pieces, p.Reads[k], LatticeOf(threads))
	}
	return pieces
}

// clipped returns the parts of t's strides that lie on one side of a box, in ascending order.
func (t set) clipped(b layout.Box, axis int) (parts set) {
	for _, s := range t {
		parts = parts.with(within(s, b.Lo[axis], b.Hi[axis]-1))
	}
	slices.SortFunc(parts, func(a, b stride) int { return cmp.Compare(a.First, b.First) })
	return parts
}

// hullIn returns the least box around the indices of p that are in b, and about how many there are.
func (p *piece) hullIn(b layout.Box) (hull layout.Box, count int) {
	count = 1
	for axis, values := range p.values {
		parts, n := values.clipped(b, axis), 0
		for _, s := range parts {
			n += s.N
		}
		lo, hi := parts.bounds()
		hull.Lo[axis], hull.Hi[axis], count = lo, hi+1, count*min(n, b.Hi[axis]-b.Lo[axis])
	}
	return hull, count
}

// cutFrom returns the largest box that is b with one side shortened, and has no index of p.
func (p *piece) cutFrom(b layout.Box) (best layout.Box) {
	for axis, values := range p.values {
		gap := b
		for _, s := range append(values.clipped(b, axis), one(b.Hi[axis])) {
			if gap.Hi[axis] = s.First; !gap.Empty() && gap.Len() > best.Len() {
				best = gap
			}
			gap.Lo[axis] = max(gap.Lo[axis], s.Last()+1)
		}
	}
	return best
}

func enclosing(a, b layout.Box) layout.Box {
	if a.Empty() {
		return b
	}
	for axis := range a.Lo {
		a.Lo[axis], a.Hi[axis] = min(a.Lo[axis], b.Lo[axis]), max(a.Hi[axis], b.Hi[axis])
	}
	return a
}
