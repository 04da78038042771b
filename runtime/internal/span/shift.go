package span

import "github.com/commopt/commopt/runtime/internal/layout"

// A Shift is some threads, each of which reaches the element that lies so far from its own index.
type Shift struct {
	Threads layout.Box
	By      layout.Index
}

// mostShifts is far more than the edges of a stencil make.
const mostShifts = 128

// Shifts divides the threads in a box by how far from their own index they make a read, and leaves out those
// for which that is not in an array of some size. It fails if the read is more than a shift with edges.
func (p *Pattern) Shifts(read int, threads layout.Box, size layout.Index) (all []Shift, ok bool) {
	whole, pieces := layout.Once, 0
	for axis := range threads.Lo {
		whole[axis] = threads.Hi[axis] - threads.Lo[axis]
	}
	whole.Cover(layout.Extent{}, func(corner layout.Extent, box *layout.Extent) {
		if pieces++; pieces > mostShifts {
			return
		}
		var s Shift
		var own [3]layout.Linear
		for axis := range own {
			s.Threads.Lo[axis] = threads.Lo[axis] + corner[axis]
			own[axis].First, own[axis].Step[axis] = s.Threads.Lo[axis], 1
		}
		made := true
		for axis, ref := range p.Reads[read] {
			v, none, traced := p.Trace(ref, &own, box)
			if made = made && !none; !traced {
				pieces = mostShifts + 1
			}
			for dim := range own {
				if made && v.Step[dim] != own[axis].Step[dim] {
					box[dim] = 1 // a clamped edge
				}
			}
			s.By[axis] = v.First - own[axis].First
		}
		var inRange layout.Box
		for axis := range own {
			s.Threads.Hi[axis] = s.Threads.Lo[axis] + box[axis]
			inRange.Lo[axis], inRange.Hi[axis] = -s.By[axis], size[axis]-s.By[axis]
		}
		if s.Threads = s.Threads.Meet(inRange); made && !s.Threads.Empty() {
			all = append(all, s)
		}
	})
	return all, pieces <= mostShifts
}

// Distances bounds how far from the threads' own index a read is on each axis, if it is a shift by a range.
func (p *Pattern) Distances(read int) (most layout.Index, known bool) {
	for axis, ref := range p.Reads[read] {
		if ref == Zero { // the array lacks the axis
			continue
		} else if most[axis], known = p.distance(ref, axis); !known {
			return most, false
		}
	}
	return most, true
}

// Boxes returns some boxes that hold all that is needed.
func (needs Needs) Boxes(within layout.Box) (boxes []layout.Box) {
	for k := range needs.pieces {
		if hull, count := needs.pieces[k].hullIn(within); count > 0 {
			boxes = append(boxes, hull)
		}
	}
	return boxes
}

// Offset returns what an expression adds to the thread's index on an axis, if it does no more for the threads that have a value.
func (p *Pattern) Offset(ref Ref, axis int) (k int, ok bool) {
	switch n := p.nodes[ref]; {
	case n.Op == Plus && -huge <= n.K && n.K <= huge:
		k, ok = p.Offset(n.A, axis)
		return k + n.K, ok && -huge <= k && k <= huge
	case n.Op >= IfBelow && n.C == None:
		return p.Offset(n.B, axis)
	case n.Op >= IfBelow && n.B == None:
		return p.Offset(n.C, axis)
	default:
		return 0, n.Op == Axis && n.K == axis
	}
}
