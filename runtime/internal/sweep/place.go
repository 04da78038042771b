package sweep

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A place says where a lane finds its elements in a tile.
type place struct {
	layout.Linear // the offsets, with a counter for each computed index
	in            source
	packs         bool         // they are copied a block at a time
	updated       bool         // so they are never copied
	lo, reach     layout.Index // the range of each computed index; 0 and 1 for others
}

type source uint8

const (
	inShard = source(schedule.InShard)
	inTable = source(schedule.InTable)

	inReplica source = iota
	inDense
	nowhere // the threads do not make the read
)

// place shrinks the tile until a lane has one, or until it is clear that it has none.
func (p *planner) place(l lane) (at place, ok bool) {
	halo := p.needs[l.need].Halo
	if halo.Within != nil {
		return p.placeWithin(l, halo)
	}
	route, array := halo.Route, halo.Shard().Layout
	read, unread := route.Pattern.Reads[l.read], place{in: nowhere, packs: !l.Window, reach: layout.Index{1, 1, 1}}
	var index [3]layout.Linear
	at.reach, ok = unread.reach, true
	for axis := 3 - array.Dims; axis < 3; axis++ {
		none, traced := false, true
		if l.Computed>>axis&1 == 0 {
			index[axis], none, traced = route.Pattern.Trace(read[axis], &p.threads, &p.box)
		} else {
			p.cutAtRim(&route.Pattern, read[axis], array, axis, partOf(array, axis))
		}
		if none {
			return unread, true
		}
		ok = ok && traced
	}
	// The ranges come last, when the tile is as small as it will be.
	needed := 1
	for axis := 3 - array.Dims; axis < 3 && l.Computed != 0; axis++ {
		if l.Computed>>axis&1 != 0 {
			lo, hi, count := route.Pattern.Bounds(read[axis], p.lattice())
			if count == 0 {
				return unread, true
			} else if lo < 0 || hi >= array.Size[axis] {
				return at, false
			}
			at.lo[axis], at.reach[axis], needed = lo, hi-lo+1, needed*min(count, hi-lo+1)
			index[axis].First, index[axis].Step[layout.Counters+axis] = lo, 1
		}
	}
	if !ok {
		return at, false
	}
	if l.Adjacent && index[2].Step[2] == 0 {
		p.box[2] = 1 // a clamped edge
	}

	nest, local := p.box, index
	copy(nest[layout.Counters:], at.reach[:])
	in, offsets := route.Locate(array, &local, &nest)
	if in == schedule.OutOfRange {
		copy(p.box[:layout.Counters], nest[:])
		return at, false
	}
	whole := in != schedule.Missing && layout.Index(nest[layout.Counters:]) == at.reach
	if (isFinelyDealt(array) || !whole) && p.placeDensely(l, &at, &index, whole, nest[2]) {
		return at, true
	}
	at.in, at.Linear = source(in), offsets
	if whole && l.suits(&at, &nest) {
		copy(p.box[:layout.Counters], nest[:])
		at.packs = !l.Window && l.moves && at.Step[2] != 1 && p.box[2] > 1
		return at, true
	}
	return at, l.Window && p.replicate(l, &at, &index, needed) && l.suits(&at, &p.box)
}

// Blocks that are dealt in turn cut a tile into pieces, which cost more than a copy if they are shorter than this.
const shortestPiece = 128

func isFinelyDealt(array *layout.Layout) bool {
	return slices.ContainsFunc(array.Axes[:], func(a layout.Axis) bool { return 0 < a.Cycle && a.Cycle < shortestPiece })
}

// placeDensely gives a lane its place in the route's dense box, if that is worth its copy. Otherwise
// the lane's own memory would do for some columns of the tile, if it has the whole of their ranges.
func (p *planner) placeDensely(l lane, at *place, index *[3]layout.Linear, whole bool, columns int) bool {
	halo, box := p.needs[l.need].Halo, p.box
	array := halo.Shard().Layout
	for axis := range index {
		box.Keep(&index[axis], 0, array.Size[axis]-1)
	}
	if whole && columns >= min(box[2], shortestPiece) {
		return false
	}
	dense := halo.Route.DenseOf(array)
	if dense == nil {
		return false
	}
	all, placed, reached := box, *at, 1
	copy(all[layout.Counters:], at.reach[:])
	for axis := range index {
		s := all.Values(&index[axis])
		if reached *= s.N; s.First < dense.Lo[axis] || s.Last() >= dense.Hi[axis] {
			return false
		}
	}
	placed.in, placed.Linear = inDense, dense.Offsets(index)
	placed.packs = !l.Window && l.moves && placed.Step[2] != 1 && box[2] > 1
	if !l.suits(&placed, &box) || !isFinelyDealt(array) && 2*reached < dense.Len() { // a replica is smaller
		return false
	}
	p.box, *at = box, placed
	return true
}

// suits reports whether a place has the steps that the loop takes for granted.
func (l lane) suits(at *place, box *layout.Extent) bool {
	return (!l.Adjacent || at.Step[2] == 1 || box[2] == 1) && (at.reach[2] == 1 || at.Step[layout.Counters+2] == 1)
}

func (p *planner) lattice() (l span.Lattice) {
	for axis := range l {
		l[axis] = layout.Stride{First: p.threads[axis].First, Step: p.threads[axis].Step[axis], N: p.box[axis]}
	}
	return l
}

// How far from the rank's own indices those of some threads may lie.
const (
	inside = iota
	across
	beyond // the array
)

// partOf returns the first index of the rank's part of an axis, and the end. If that is dealt in turn, it returns all.
func partOf(array *layout.Layout, axis int) [2]int {
	if a, mine := &array.Axes[axis], array.Place()[axis]; a.Cycle == 0 {
		return [2]int{a.Before(mine), a.Before(mine + 1)}
	}
	return [2]int{0, array.Size[axis]}
}

// cutAtRim shrinks the tile to threads whose computed index stays within a part
// of an axis, or to those before the first that do.
func (p *planner) cutAtRim(pattern *span.Pattern, ref span.Ref, array *layout.Layout, axis int, part [2]int) {
	used := pattern.AxesOf(ref)
	for dim := 2; dim >= 0; dim-- {
		if !used[dim] || p.box[dim] == 1 {
			continue
		}
		distance := func(from, n int) int {
			threads := p.lattice()
			threads[dim].First, threads[dim].N = threads[dim].First+from*threads[dim].Step, n
			switch lo, hi, _ := pattern.Bounds(ref, threads); {
			case lo < 0 || hi >= array.Size[axis]:
				return beyond
			case lo < part[0] || hi >= part[1]:
				return across
			}
			return inside
		}
		if distance(0, p.box[dim]) == inside {
			return
		}
		first := distance(0, 1)
		n := leading(p.box[dim], func(n int) bool { return distance(0, n) <= first })
		if first != inside {
			n = leading(n, func(n int) bool { return distance(n-1, 1) >= first })
		}
		p.box[dim] = n
	}
}

// leading returns about the largest count, from 1 to most, up to which a test holds. It tries small ones first.
func leading(most int, holds func(n int) bool) int {
	good, bad := 1, most+1
	for n := 2; good < most; n *= 2 {
		if n = min(n, most); !holds(n) {
			bad = n
			break
		}
		good = n
	}
	for good+1 < bad {
		if n := (good + bad) / 2; holds(n) {
			good = n
		} else {
			bad = n
		}
	}
	return good
}
