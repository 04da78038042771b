package sweep

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A replica is a dense copy of a lattice of an array, for a window that lies partly in the shard and partly in the table.
type replica struct {
	span.Lattice
	need, first int
}

// replicas is the memory of those of one need, and the moves that fill it.
type replicas struct {
	size  int
	moves moves
}

// moves fill some memory, from each of the two sources.
type moves [2][]element.Move

// add adds those of the elements at some indices, as far as the rank has them, and reports whether all are in range.
func (m *moves) add(to layout.Linear, route *schedule.Route, array *layout.Layout, index *[3]layout.Linear, nest layout.Extent) (inRange bool) {
	inRange = true
	nest.Cover(layout.Extent{}, func(corner layout.Extent, box *layout.Extent) {
		local := *index
		for axis := range local {
			local[axis].First = local[axis].At(&corner)
		}
		if in, from := route.Locate(array, &local, box); in == schedule.OutOfRange {
			inRange = false
		} else if in == schedule.Missing {
			*box = layout.Once
		} else {
			m[in] = append(m[in], element.Move{To: layout.Linear{First: to.At(&corner), Step: to.Step}, From: from, Extent: *box})
		}
	})
	return inRange
}

func (m *moves) simplify() {
	for _, list := range m {
		for k := range list {
			list[k] = list[k].Simplified()
		}
	}
}

func (m *moves) fill(items element.Items, halo *schedule.Table) {
	s := halo.Shard()
	for in, from := range [...]element.Items{inShard: s.Data, inTable: halo.Values.Items} {
		for k := range m[in] {
			s.Type.Move(items, from, &m[in][k])
		}
	}
}

// Replicas may be so many times as large as what is read of them, and so many elements more.
const mostWaste, freeElements = 4, 1 << 12

// replicate gives a place in a replica to a window, each of whose threads needs about so many
// of the elements in its ranges. It fails if most of the replica would not be read.
func (p *planner) replicate(l lane, at *place, index *[3]layout.Linear, needed int) bool {
	halo := p.needs[l.need].Halo
	array, r := halo.Shard().Layout, replica{need: l.need}
	var followed [3]bool
	for axis := range index {
		p.box.Keep(&index[axis], 0, array.Size[axis]-1)
	}
	nest := p.box
	copy(nest[layout.Counters:], at.reach[:])
	for axis := range index {
		r.Lattice[axis] = nest.Values(&index[axis])
		for dim := range followed {
			followed[dim] = followed[dim] || index[axis].Step[dim] != 0
		}
	}
	for dim, follows := range followed {
		if follows {
			needed *= p.box[dim]
		}
	}
	if p.replicas == nil {
		p.replicas = make([]replicas, len(p.needs))
	}
	all := &p.replicas[l.need]
	known := slices.IndexFunc(p.duplicates, func(other replica) bool { return other.need == r.need && other.Lattice == r.Lattice })
	if known >= 0 {
		r = p.duplicates[known]
	} else if r.Len() > mostWaste*needed+freeElements || all.size+r.Len() > mostWaste*(halo.Route.Size+array.Share())+16*freeElements {
		return false
	} else {
		r.first, all.size = all.size, all.size+r.Len()
		all.add(r, halo.Route, array)
		p.duplicates = append(p.duplicates[max(len(p.duplicates)-64, 0):], r)
	}
	at.in, at.Linear = inReplica, layout.Linear{First: r.first}
	for axis, apart := 2, 1; axis >= 0; axis-- {
		v, s := index[axis], r.Lattice[axis]
		v.First = (v.First - s.First) / s.Step
		for dim := range v.Step {
			v.Step[dim] /= s.Step
		}
		at.Add(&v, apart)
		apart *= s.N
	}
	return true
}

func (all *replicas) add(r replica, route *schedule.Route, array *layout.Layout) {
	var index [3]layout.Linear
	to, nest, apart := layout.Linear{First: r.first}, layout.Once, 1
	for axis, s := range slices.Backward(r.Lattice[:]) {
		index[axis].First, index[axis].Step[axis] = s.First, s.Step
		to.Step[axis], nest[axis], apart = apart, s.N, apart*s.N
	}
	var added moves
	added.add(to, route, array, &index, nest)
	added.simplify()
	for in := range added {
		all.moves[in] = append(all.moves[in], added[in]...)
	}
}
