package chain

import (
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/lookup"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A margin says how far beyond a share something reaches, on each axis below it and above it.
type margin [2]layout.Index

func evenMargin(n int) margin { return margin{{n, n, n}, {n, n, n}} }

// with returns f of each pair of sides.
func (m margin) with(other margin, f func(a, b int) int) margin {
	for side := range m {
		for axis := range m[side] {
			m[side][axis] = f(m[side][axis], other[side][axis])
		}
	}
	return m
}

func (m margin) meet(other margin) margin {
	return m.with(other, func(a, b int) int { return min(a, b) })
}
func (m margin) less(other margin) margin { return m.with(other, func(a, b int) int { return a - b }) }
func (m margin) covers(other margin) bool { return m.meet(other) == other }

// A shape is what a frame has to allow for.
type shape struct {
	reach    int     // the longest shift across ranks
	slack    int     // how far the cuts of a layout lie from the anchor's, as on a staggered grid
	periodic [3]bool // margins go round the ends of the axis
}

// A frame says what each rank holds in an episode. Its margins count from the shares of an anchor.
type frame struct {
	shape
	width  int
	anchor *layout.Layout
	peers  []int

	plates map[digest.Digest]*plate
	routes lookup.Recent[digest.Digest, *schedule.Route]
	plans  lookup.Recent[digest.Digest, *sweep.Plan]
}

// A plate is a frame, for the arrays of one layout.
type plate struct {
	*layout.Layout                // whose share is this rank's with its margins
	mostElements   int            // on any rank
	sent, received [][]layout.Box // by peer
}

func newFrame(anchor *layout.Layout, s shape, width int) *frame {
	f := &frame{shape: s, width: width, anchor: anchor, plates: make(map[digest.Digest]*plate)}
	f.routes.Limit, f.plans.Limit = 256, 256
	var near [3][]int
	for axis, mine := range f.anchor.Place() {
		for place := range f.anchor.Axes[axis].Ranks {
			if place == mine || f.reaches(axis, mine, place) || f.reaches(axis, place, mine) {
				near[axis] = append(near[axis], place)
			}
		}
	}
	for _, i := range near[0] {
		for _, j := range near[1] {
			for _, k := range near[2] {
				if rank := f.anchor.RankAt(layout.Index{i, j, k}); rank != f.anchor.Rank {
					f.peers = append(f.peers, rank)
				}
			}
		}
	}
	return f
}

// An interval is the indices from its first number up to its second.
type interval [2]int

// intervals returns those of a place on an axis, with some margins. The second is empty unless they go round.
func (f *frame) intervals(axis, place, below, above int) [2]interval {
	a := &f.anchor.Axes[axis]
	switch lo, hi := a.Before(place)-below, a.Before(place+1)+above; {
	case a.Ranks == 1 || f.periodic[axis] && hi-lo >= a.N:
		return [2]interval{{0, far}}
	case f.periodic[axis] && lo < 0:
		return [2]interval{{0, hi}, {a.N + lo, a.N}}
	case f.periodic[axis] && hi > a.N:
		return [2]interval{{lo, a.N}, {0, hi - a.N}}
	default:
		return [2]interval{{lo, hi}}
	}
}

// reaches reports whether the margins of one place may hold elements of another.
func (f *frame) reaches(axis, place, other int) bool {
	for _, a := range f.intervals(axis, place, f.width, f.width) {
		for _, b := range f.intervals(axis, other, f.slack, f.slack) {
			if max(a[0], b[0]) < min(a[1], b[1]) {
				return true
			}
		}
	}
	return false
}

// appendBoxes appends the parts of a box that a rank has within a margin.
func (f *frame) appendBoxes(boxes []layout.Box, rank int, m margin, within layout.Box) []layout.Box {
	var on [3][2]interval
	for axis, place := range f.anchor.Coord(rank) {
		on[axis] = f.intervals(axis, place, m[0][axis], m[1][axis])
	}
	for choice := range 8 {
		var b layout.Box
		for axis := range on {
			part := on[axis][choice>>axis&1]
			b.Lo[axis], b.Hi[axis] = part[0], part[1]
		}
		if b = b.Meet(within); !b.Empty() {
			boxes = append(boxes, b)
		}
	}
	return boxes
}

// around returns the least box that holds some others.
func around(boxes []layout.Box) (all layout.Box) {
	for k, b := range boxes {
		if k == 0 {
			all = b
		}
		for axis := range b.Lo {
			all.Lo[axis], all.Hi[axis] = min(all.Lo[axis], b.Lo[axis]), max(all.Hi[axis], b.Hi[axis])
		}
	}
	return all
}

func (f *frame) plateOf(d engine.Domain) *plate {
	if p := f.plates[d.LayoutKey()]; p != nil {
		return p
	}
	l, full, p := d.Layout(), evenMargin(f.width), &plate{mostElements: 1}
	held := around(f.appendBoxes(nil, l.Rank, full, l.Whole()))
	var axes []layout.Axis
	middle := 0
	for axis := 3 - l.Dims; axis < 3; axis++ {
		a, most := l.Axes[axis], l.Size[axis]
		if a.Ranks > 1 {
			a = layout.Axis{N: a.N, Ranks: 3, Uneven: &layout.Uneven{Starts: []int{0, held.Lo[axis], held.Hi[axis], a.N}}}
			if middle = 3*middle + 1; !f.periodic[axis] {
				most = min(most, f.anchor.Axes[axis].Longest()+2*f.width)
			}
		}
		axes, p.mostElements = append(axes, a), p.mostElements*most
	}
	p.Layout = layout.New(middle, axes...)
	for _, peer := range f.peers {
		p.sent = append(p.sent, f.appendBoxes(nil, peer, full, l.Mine))
		p.received = append(p.received, f.appendBoxes(nil, l.Rank, full, layout.New(peer, l.Axes[3-l.Dims:]...).Mine))
	}
	f.plates[d.LayoutKey()] = p
	return p
}

// slackOf returns how far the cuts of one layout lie from those of another, if both have the same grid of ranks.
func slackOf(l, anchor *layout.Layout) (slack int, alike bool) {
	for axis, a := range l.Axes {
		if a.Ranks != anchor.Axes[axis].Ranks || l.Dims != anchor.Dims {
			return 0, false
		}
		for place := 1; a.Ranks > 1 && place <= a.Ranks; place++ {
			apart := a.Before(place) - anchor.Axes[axis].Before(place)
			slack = max(slack, apart, -apart)
		}
	}
	return slack, slack <= mostSlack
}

const mostSlack = 4
