package update

import (
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/span"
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

// A Claim is what a rank has worked out about some updates in closed form.
type Claim struct {
	span.Claim
	route  schedule.Route // that moves nothing, and has their pattern
	domain *layout.Layout
	box    layout.Box // of all threads

	sites   []int // that the layering is for
	layered *layering
}

// NewClaim returns the claim of the threads in a box, which the key stands for with the pattern and the array's layout.
func NewClaim(key digest.Digest, p *span.Pattern, domain *layout.Layout, box layout.Box, array *layout.Layout) *Claim {
	return &Claim{Claim: p.Claim(domain, box, array), route: schedule.Route{Key: key, Pattern: p.Clone()}, domain: domain, box: box}
}

// ClaimOwn returns the claim of some threads in a box that update only their own indices, until it is called again.
func (s *Store) ClaimOwn(box layout.Box, threads int) *Claim {
	box = box.Meet(s.shard.Mine)
	s.ownClaim.Claim = span.Claim{Reached: box, Alone: box, Count: threads}
	return &s.ownClaim
}

// A patch is a box of the shard whose elements are updated where they are or, if
// threads read the array meanwhile, in a shadow.
type patch struct {
	box    layout.Box
	aside  bool
	shadow element.Items // of the whole shard; kept for the next phase

	memory element.Shard // the shard or the shadow
	table  schedule.Table
}

// open returns the cells of a box, from its first element to its last.
func (p *patch) open(s *element.Shard, box layout.Box, aside bool) element.Items {
	p.box, p.aside, p.memory = box, aside, *s
	if aside {
		if p.shadow.N != s.Data.N {
			p.shadow = s.Type.Make(s.Data.N)
		}
		if p.memory.Data = p.shadow; p.isLarge(s) {
			s.Type.Copy(p.shadow, 0, s.Data, 0, s.Data.N)
		} else {
			s.CopyBox(p.shadow, s.Data, s.Local(box))
		}
	}
	first, _ := s.Near(box.Lo[0], box.Lo[1], box.Lo[2])
	last, _ := s.Near(box.Hi[0]-1, box.Hi[1]-1, box.Hi[2]-1)
	return s.Type.Cut(p.memory.Data, first, last+1)
}

// tableFor returns the table in which a sweep finds the lanes of a claim's updates.
func (p *patch) tableFor(c *Claim) *schedule.Table {
	p.table.Reset(&p.memory, &c.route)
	p.table.Within, p.table.Layers = &p.box, nil
	return &p.table
}

// commit brings the shard up to date with the shadow.
func (p *patch) commit(s *element.Shard) {
	switch {
	case !p.aside:
	case p.isLarge(s):
		s.Data, p.shadow = p.shadow, s.Data
	default:
		s.CopyBox(s.Data, p.shadow, s.Local(p.box))
	}
}

func (p *patch) close() { p.box, p.aside, p.memory = layout.Box{}, false, element.Shard{} }

// isLarge reports whether it is quicker to copy the shard once than the box twice.
func (p *patch) isLarge(s *element.Shard) bool { return p.box.Len() >= s.Data.N/2 }
