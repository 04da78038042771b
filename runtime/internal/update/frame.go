package update

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Frame numbers the elements of a box as an outbox's cells are numbered. That number is
// an element's place. Its methods are small enough to be inlined, and make no call.
type Frame struct {
	lo0, lo1, lo2 int
	n0, n1, n2    uint
	plane, row    int // how far apart the places are
	i, j, k       int // the last index that was outside the box, in two or three dimensions
}

// frameOf returns the frame of a box within a row-major array of some size.
func frameOf(b layout.Box, size layout.Index) Frame {
	return Frame{
		lo0: b.Lo[0], lo1: b.Lo[1], lo2: b.Lo[2],
		n0: uint(b.Hi[0] - b.Lo[0]), n1: uint(b.Hi[1] - b.Lo[1]), n2: uint(b.Hi[2] - b.Lo[2]),
		plane: size[1] * size[2], row: size[2],
	}
}

// Place returns the place of an element, which has no cell if it is outside the box.
func (f *Frame) Place(k int) int { return k - f.lo2 }

// Place2 is Place in two dimensions. It has to be used before the next call.
func (f *Frame) Place2(j, k int) int {
	if uint(j-f.lo1) < f.n1 && uint(k-f.lo2) < f.n2 {
		return (j-f.lo1)*f.row + k - f.lo2
	}
	f.j, f.k = j, k
	return -1
}

// Place3 is Place2 in three dimensions.
func (f *Frame) Place3(i, j, k int) int {
	if uint(i-f.lo0) < f.n0 && uint(j-f.lo1) < f.n1 && uint(k-f.lo2) < f.n2 {
		return (i-f.lo0)*f.plane + (j-f.lo1)*f.row + k - f.lo2
	}
	f.i, f.j, f.k = i, j, k
	return -1
}

// A patch is a box of the shard whose elements are updated where they are or, if
// threads read the array meanwhile, in a shadow.
type patch struct {
	box    layout.Box
	aside  bool
	shadow element.Items // of the whole shard; kept for the next phase
}

// open returns the cells of a box, from its first element to its last.
func (p *patch) open(s *element.Shard, box layout.Box, aside bool) element.Items {
	p.box, p.aside = box, aside
	cells := s.Data
	if aside {
		if p.shadow.N != s.Data.N {
			p.shadow = s.Type.Make(s.Data.N)
		}
		if cells = p.shadow; p.isLarge(s) {
			s.Type.Copy(cells, 0, s.Data, 0, cells.N)
		} else {
			p.copyBox(s, cells, s.Data)
		}
	}
	first, _ := s.Near(box.Lo[0], box.Lo[1], box.Lo[2])
	last, _ := s.Near(box.Hi[0]-1, box.Hi[1]-1, box.Hi[2]-1)
	return s.Type.Cut(cells, first, last+1)
}

// commit brings the shard up to date with the shadow.
func (p *patch) commit(s *element.Shard) {
	switch {
	case !p.aside:
	case p.isLarge(s):
		s.Data, p.shadow = p.shadow, s.Data
	default:
		p.copyBox(s, s.Data, p.shadow)
	}
}

// isLarge reports whether it is quicker to copy the shard once than the box twice.
func (p *patch) isLarge(s *element.Shard) bool { return volume(p.box) >= s.Data.N/2 }

func (p *patch) copyBox(s *element.Shard, to, from element.Items) {
	b := p.box
	for i := b.Lo[0]; i < b.Hi[0]; i++ {
		for j := b.Lo[1]; j < b.Hi[1]; j++ {
			first, _ := s.Near(i, j, b.Lo[2])
			s.Type.Copy(to, first, from, first, b.Hi[2]-b.Lo[2])
		}
	}
}

func volume(b layout.Box) int { return (b.Hi[0] - b.Lo[0]) * (b.Hi[1] - b.Lo[1]) * (b.Hi[2] - b.Lo[2]) }
