package update

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A shift is the part of a layer that goes to the elements at one distance from the threads.
// No two of its values go to one element.
type shift struct {
	span.Shift
	layer int
}

// A layering says how the values in some layers get to their elements.
type layering struct {
	shifts   []shift // in the order of their threads at any one element
	sends    []transit
	receives map[int]*transit // by sender, once it has sent
}

// A transit is the moves from a rank's layers to its message for an owner, or from there to the owner's shard.
type transit struct {
	peer, size int
	moves      [][]element.Move // by shift
}

// layering returns that of a claim's sites, or nil if they are more than shifts. That is the same on all ranks.
func (c *Claim) layering(sites []int, array *layout.Layout) *layering {
	if slices.Equal(c.sites, sites) {
		return c.layered
	}
	c.sites, c.layered = slices.Clone(sites), nil
	l := &layering{receives: make(map[int]*transit)}
	for axis, a := range c.domain.Axes {
		if !a.DealsLike(array.Axes[axis]) || c.domain.Dims != array.Dims {
			return nil
		}
	}
	for layer, read := range sites {
		shifts, ok := c.route.Pattern.Shifts(read, c.box, array.Size)
		if !ok {
			return nil
		}
		for _, s := range shifts {
			l.shifts = append(l.shifts, shift{s, layer})
		}
	}
	// The earlier thread is the one with the greater shift.
	slices.SortStableFunc(l.shifts, func(a, b shift) int { return b.By.Compare(a.By) })
	c.layered = l
	c.eachCrossing(array, array.Rank, func(shift, owner int, m element.Move) {
		at, known := slices.BinarySearchFunc(l.sends, owner, func(t transit, owner int) int { return t.peer - owner })
		if !known {
			l.sends = slices.Insert(l.sends, at, transit{peer: owner, moves: make([][]element.Move, len(l.shifts))})
		}
		t := &l.sends[at]
		if owner != array.Rank {
			m.To = t.lay(m.Extent)
		}
		t.moves[shift] = append(t.moves[shift], m.Simplified())
	})
	return l
}

// from returns the moves out of another rank's message.
func (c *Claim) from(sender int, array *layout.Layout) *transit {
	l := c.layered
	if l.receives[sender] == nil {
		t := &transit{peer: sender, moves: make([][]element.Move, len(l.shifts))}
		c.eachCrossing(array, sender, func(shift, owner int, m element.Move) {
			if owner == array.Rank {
				m.From = t.lay(m.Extent)
				t.moves[shift] = append(t.moves[shift], m.Simplified())
			}
		})
		l.receives[sender] = t
	}
	return l.receives[sender]
}

// lay returns the offsets of the next values in a message, which lie in the order of their threads.
func (t *transit) lay(e layout.Extent) (offsets layout.Linear) {
	offsets.First = t.size
	apart := 1
	for axis := 2; axis >= 0; axis-- {
		for _, dim := range [2]int{axis, layout.Counters + axis} {
			offsets.Step[dim], apart = apart, apart*e[dim]
		}
	}
	t.size += apart
	return offsets
}

// eachCrossing visits the moves from a rank's layers to the shards of the owners.
func (c *Claim) eachCrossing(array *layout.Layout, sender int, visit func(shift, owner int, m element.Move)) {
	place := c.domain.Coord(sender)
	var threads layout.Box // the sender's, by local index
	for axis, a := range c.domain.Axes {
		threads.Lo[axis], threads.Hi[axis] = a.Below(place[axis], c.box.Lo[axis]), a.Below(place[axis], c.box.Hi[axis])
	}
	for k, s := range c.layered.shifts {
		var on [3][]layout.Crossing
		for axis, a := range c.domain.Axes {
			on[axis] = a.Cross(place[axis], s.Threads.Lo[axis], s.Threads.Hi[axis], s.By[axis], array.Axes[axis])
		}
		for n := range len(on[0]) * len(on[1]) * len(on[2]) {
			m, owner := element.Move{From: layout.Linear{First: s.layer * threads.Len()}}, layout.Index{}
			for axis, from, to := 2, 1, 1; axis >= 0; axis, n = axis-1, n/len(on[axis]) {
				x, cycle, laps := on[axis][n%len(on[axis])], array.Axes[axis].Cycle, layout.Counters+axis
				m.From.First, m.To.First, owner[axis] = m.From.First+(x.From-threads.Lo[axis])*from, m.To.First+x.To*to, x.Place
				m.Extent[axis], m.From.Step[axis], m.To.Step[axis] = x.N, from, to
				m.Extent[laps], m.From.Step[laps], m.To.Step[laps] = x.Laps, cycle*from, cycle*to
				from, to = from*(threads.Hi[axis]-threads.Lo[axis]), to*array.Axes[axis].Count(x.Place)
			}
			visit(k, array.RankAt(owner), m)
		}
	}
}
