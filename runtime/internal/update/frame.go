package update

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Frame numbers the elements of a box as an outbox's cells are numbered. That number is
// an element's place. In one dimension, an index outside the box has a place too, without
// a cell. In more, its place is -1, and it is left in I, J and K.
type Frame struct {
	// These are not arrays, so that the code which uses them is small enough to be inlined.
	Lo0, Lo1, Lo2 int
	N0, N1, N2    uint
	Plane, Row    int // how far apart the places are
	I, J, K       int
}

// frameOf returns the frame of a box within a row-major array of some size.
func frameOf(b layout.Box, size layout.Index) Frame {
	return Frame{
		Lo0: b.Lo[0], Lo1: b.Lo[1], Lo2: b.Lo[2],
		N0: uint(b.Hi[0] - b.Lo[0]), N1: uint(b.Hi[1] - b.Lo[1]), N2: uint(b.Hi[2] - b.Lo[2]),
		Plane: size[1] * size[2], Row: size[2],
	}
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
