package schedule

import (
	"slices"
	"sort"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/lookup"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A patch is a lattice of an owner's local indices, whose elements lie in a table by rows.
type patch struct {
	span.Lattice
	first int          // slot
	upTo  layout.Index // the greatest index of this patch and of those before it
}

// A patchwork is the patches of one owner, in the order of their first indices.
type patchwork struct {
	patches   []patch
	byElement lookup.Table // made once that order has proved no help, as with the columns of a skewed matrix
}

// longestSearch is how many patches are tried for an element.
const longestSearch = 16

// newPatches gives some lattices, which are in the order of their first indices, the next slots.
func (r *Route) newPatches(lattices []span.Lattice) patchwork {
	patches, upTo := make([]patch, len(lattices)), layout.Index{}
	for k, l := range lattices {
		if l.Last().Compare(upTo) > 0 {
			upTo = l.Last()
		}
		patches[k] = patch{l, r.Size, upTo}
		r.Size += l.Len()
	}
	return patchwork{patches: patches}
}

// patchAt returns one that has an element of the owner at a place, or nil.
func (r *Route) patchAt(array *layout.Layout, place, local layout.Index) *patch {
	part, found := slices.BinarySearchFunc(r.Parts, array.RankAt(place), func(p Part, owner int) int { return p.Owner - owner })
	if !found {
		return nil
	}
	w := &r.patches[part]
	if w.byElement.Len() == 0 {
		if p, sure := w.search(local); sure {
			return p
		}
		w.index(array)
	}
	return (*patch)(w.byElement.Get(array.Flat(local[0], local[1], local[2])))
}

func (w *patchwork) search(local layout.Index) (_ *patch, sure bool) {
	patches, end := w.patches, 1
	if len(patches) > 1 {
		end = sort.Search(len(patches), func(k int) bool { return patches[k].First().Compare(local) > 0 })
	}
	for k := end - 1; k >= max(end-longestSearch, 0); k-- {
		if p := &patches[k]; p.Has(local) {
			return p, true
		} else if p.upTo.Compare(local) < 0 {
			return nil, true
		}
	}
	return nil, end <= longestSearch
}

func (w *patchwork) index(array *layout.Layout) {
	last := &w.patches[len(w.patches)-1]
	w.byElement.Grow(last.first + last.Len() - w.patches[0].first)
	for k := range w.patches {
		p := &w.patches[k]
		planes, rows, columns := p.Lattice[0], p.Lattice[1], p.Lattice[2]
		for n := range p.Len() {
			plane, row, column := n/columns.N/rows.N, n/columns.N%rows.N, n%columns.N
			w.byElement.Set(array.Flat(planes.First+plane*planes.Step, rows.First+row*rows.Step, columns.First+column*columns.Step), unsafe.Pointer(p))
		}
	}
}

func (p *patch) slot(local layout.Index) (slot int) {
	for axis, s := range p.Lattice {
		at := local[axis] - s.First
		if s.Step > 1 {
			at /= s.Step
		}
		slot = slot*s.N + at
	}
	return p.first + slot
}

// A Source is where a rank has an element.
type Source uint8

// The sources.
const (
	InShard Source = iota
	InTable
	Missing    // it is not needed
	OutOfRange // of the array
)

// Locate returns where a pushed route leaves the elements at some indices, and shrinks
// their nest until all have one source, and linear offsets there. It changes the indices.
func (r *Route) Locate(array *layout.Layout, index *[3]layout.Linear, nest *layout.Extent) (in Source, offsets layout.Linear) {
	const far = 1 << 62
	first := 3 - array.Dims
	for axis := first; axis < 3; axis++ {
		if v := &index[axis]; v.First < 0 {
			nest.Keep(v, -far, -1)
			return OutOfRange, offsets
		} else if v.First >= array.Size[axis] {
			nest.Keep(v, array.Size[axis], far)
			return OutOfRange, offsets
		}
	}
	var place layout.Index
	for axis := first; axis < 3; axis++ {
		place[axis] = array.Axes[axis].Follow(&index[axis], nest)
	}
	if place == array.Place() {
		for axis, apart := 2, 1; axis >= first; axis-- {
			offsets.Add(&index[axis], apart)
			apart *= array.Count[axis]
		}
		return InShard, offsets
	}
	p := r.patchAt(array, place, layout.Index{index[0].First, index[1].First, index[2].First})
	if p == nil {
		return Missing, offsets
	}
	offsets.First = p.first
	for axis, apart := 2, 1; axis >= first; axis-- {
		v, s := &index[axis], p.Lattice[axis]
		v.First = (v.First - s.First) / s.Step
		for dim, step := range v.Step {
			if v.Step[dim] = step / s.Step; step%s.Step != 0 {
				nest[dim] = 1
			}
		}
		nest.Keep(v, 0, s.N-1)
		offsets.Add(v, apart)
		apart *= s.N
	}
	return InTable, offsets
}
