package sweep

import (
	"math"
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// far is beyond any index, and does not overflow when one is taken from it.
const far = math.MaxInt / 2

// placeWithin is place for an update, which has a lane only in the box of the shard that
// its table names. The threads that may update an element outside it are the seam.
func (p *planner) placeWithin(l lane, patch *schedule.Table) (at place, ok bool) {
	pattern, array, box := &patch.Route.Pattern, patch.Shard().Layout, patch.Within
	update, unmade := pattern.Reads[l.read], place{in: nowhere, packs: !l.Window, reach: layout.Index{1, 1, 1}}
	var index [3]layout.Linear
	at.in, at.updated, at.reach, ok = inShard, true, unmade.reach, true
	for axis := 3 - array.Dims; axis < 3; axis++ {
		if l.Computed>>axis&1 != 0 {
			p.cutAtRim(pattern, update[axis], array, axis, [2]int{box.Lo[axis], box.Hi[axis]})
			continue
		}
		v, none, traced := pattern.Trace(update[axis], &p.threads, &p.box)
		if none {
			return unmade, true
		}
		index[axis], ok = v, ok && traced
	}
	for axis, apart := 2, 1; axis >= 3-array.Dims && ok; axis, apart = axis-1, apart*array.Count[axis] {
		switch v := &index[axis]; {
		case l.Computed>>axis&1 != 0:
			lo, hi, count := pattern.Bounds(update[axis], p.lattice())
			if count == 0 {
				return unmade, true
			}
			at.lo[axis], at.reach[axis], ok = lo, hi-lo+1, box.Lo[axis] <= lo && hi < box.Hi[axis]
			v.First, v.Step[layout.Counters+axis] = lo, 1
		case v.First < box.Lo[axis]:
			p.box.Keep(v, -far, box.Lo[axis]-1)
			ok = false
		case v.First >= box.Hi[axis]:
			p.box.Keep(v, box.Hi[axis], far)
			ok = false
		default:
			p.box.Keep(v, box.Lo[axis], box.Hi[axis]-1)
		}
		index[axis].First -= array.Mine.Lo[axis]
		at.Add(&index[axis], apart)
	}
	if layer := slices.Index(patch.Layers, l.read); layer >= 0 {
		at.Linear = p.seq
		at.First += layer * p.mine.Len()
	}
	if ok && (l.Adjacent || !l.Window) && at.Step[2] != 1 {
		p.box[2] = 1 // a clamped edge
	}
	return at, ok
}
