package sweep

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A View lays out the regions of a rank's threads, in the shard if it can, and otherwise aside.
// Either way a region's elements are adjacent along the last axis, and so are regions that are Adjacent.
type View struct {
	layout.Linear // the offsets, by the threads' local indices and by how far an index is past its key
	Region
	InShard bool
	InRange bool // every element of every region is
	Size    int  // if it lies aside

	counts layout.Index // of the threads' shard
	moves  moves
}

// NewView returns the view for this rank's threads in a box. The route brings their regions.
// It leaves out the threads in a box of local indices that are done.
func NewView(domain *layout.Layout, box, done layout.Box, region Region, route *schedule.Route, array *layout.Layout, aside bool) *View {
	v := &View{Region: region, InRange: !region.Clipped, counts: domain.Count}
	p := planner{domain: domain, mine: domain.Local(box)}
	all := layout.Extent{3: region.Width[0], region.Width[1], region.Width[2]}
	for axis := range p.mine.Lo {
		all[axis] = p.mine.Hi[axis] - p.mine.Lo[axis]
	}
	if p.mine.Empty() || region.Width[0]*region.Width[1]*region.Width[2] == 0 {
		v.InShard = true
		return v
	}
	v.layAside(&route.Pattern, &all)
	var corners []layout.Extent // of the moves from the shard
	add := func(corner layout.Extent, box *layout.Extent) {
		p.start(layout.Index{p.mine.Lo[0] + corner[0], p.mine.Lo[1] + corner[1], p.mine.Lo[2] + corner[2]}, layout.Index(box[:3]))
		var index [3]layout.Linear
		for axis, key := range region.Key {
			var linear bool
			if index[axis], _, linear = route.Pattern.Trace(key, &p.threads, &p.box); !linear {
				*box, v.InRange = p.box, false // it is far out of any range
				return
			}
			index[axis].First += region.Lo[axis]
			index[axis].Step[layout.Counters+axis] = 1
		}
		*box = p.box
		to := layout.Linear{First: v.At(&corner), Step: v.Step}
		v.InRange = v.moves.add(to, route, array, &index, layout.Extent{box[0], box[1], box[2], all[3], all[4], all[5]}) && v.InRange
	}
	for _, part := range p.mine.AppendOutside(make([]layout.Box, 0, 6), done) {
		corner, threads := layout.Extent{}, layout.Once
		for axis, lo := range part.Lo {
			corner[axis], threads[axis] = lo-p.mine.Lo[axis], part.Hi[axis]-lo
		}
		threads.Cover(corner, add)
	}
	for _, m := range v.moves[inShard] {
		corners = append(corners, v.pointOf(m.To.First, &all))
	}
	if in, ok := v.inShard(corners); !aside && ok && (!region.Adjacent || in.Step[2] == 1 || all[2] == 1) {
		v.Linear, v.InShard, v.moves = in, true, moves{}
	}
	v.moves.simplify()
	v.First = v.At(&layout.Extent{-p.mine.Lo[0], -p.mine.Lo[1], -p.mine.Lo[2], -region.Lo[0], -region.Lo[1], -region.Lo[2]})
	return v
}

// layAside makes the view dense, with its axes in the order of the array's.
func (v *View) layAside(pattern *span.Pattern, all *layout.Extent) {
	v.Size = 1
	nest := func(dim int) {
		if v.Step[dim] == 0 {
			v.Step[dim], v.Size = v.Size, v.Size*all[dim]
		}
	}
	for axis := 2; axis >= 0; axis-- {
		nest(layout.Counters + axis)
		for dim, used := range pattern.AxesOf(v.Key[axis]) {
			if used {
				nest(dim)
			}
		}
	}
}

// pointOf returns the point of the nest that has an offset in the dense view.
func (v *View) pointOf(offset int, all *layout.Extent) (point layout.Extent) {
	for dim, step := range v.Step {
		if step != 0 {
			point[dim] = offset / step % all[dim]
		}
	}
	return point
}

// inShard returns the offsets of the regions in the shard, if they all lie there, evenly spaced.
func (v *View) inShard(corners []layout.Extent) (offsets layout.Linear, ok bool) {
	if len(v.moves[inTable]) > 0 || corners == nil {
		return offsets, false
	}
	offsets.Step = v.moves[inShard][0].From.Step
	offsets.First = v.moves[inShard][0].From.First - offsets.At(&corners[0])
	for k, m := range v.moves[inShard] {
		if m.From != (layout.Linear{First: offsets.At(&corners[k]), Step: offsets.Step}) {
			return offsets, false
		}
	}
	return offsets, true
}

// Origin returns the offset that the element at the keys of a run's first thread would have.
func (v *View) Origin(r *layout.Run) int {
	origin, offset := v.First, r.Offset
	for axis := 2; axis > 0 && offset >= v.counts[axis]; axis-- {
		origin, offset = origin+offset%v.counts[axis]*v.Step[axis], offset/v.counts[axis]
		if axis == 1 || offset < v.counts[1] {
			return origin + offset*v.Step[axis-1]
		}
	}
	return origin + offset*v.Step[2]
}

// Fill copies the elements into a view that lies aside.
func (v *View) Fill(items element.Items, halo *schedule.Table) { v.moves.fill(items, halo) }

// Drain is the inverse of Fill.
func (v *View) Drain(items element.Items, halo *schedule.Table) {
	s := halo.Shard()
	for in, to := range [...]element.Items{inShard: s.Data, inTable: halo.Values.Items} {
		for _, m := range v.moves[in] {
			m = m.Reversed().Simplified()
			s.Type.Move(to, items, &m)
		}
	}
}
