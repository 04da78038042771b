package element

import (
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Shard is the elements that one rank holds of an array, by offset.
type Shard struct {
	*layout.Layout
	Type *Type
	Data Items
}

// Holds reports whether a position is in s.
func (s *Shard) Holds(position int) bool { return uint(position-s.Base) < uint(s.Data.N) }

// Bytes returns the size of s. For a Lists it visits the rows.
func (s *Shard) Bytes() int {
	n := s.Data.N * s.Type.Size
	if s.Type.Row != nil {
		for _, row := range As[Items](s.Data) {
			n += row.N * s.Type.Row.Size
		}
	}
	return n
}

// Pick copies the selected elements of s.
func (s *Shard) Pick(into Items, elements *Selection) {
	for k := range elements.Blocks {
		s.Type.Move(into, s.Data, &elements.Blocks[k])
	}
	if elements.Blocks == nil {
		s.Type.Mover.pick(into, s.Data, *elements, s.Base)
	}
}

// Encode returns a message of the selected elements, after a header of so many bytes.
func (s *Shard) Encode(header int, elements *Selection) *buffer.Buffer {
	if s.Type.Row != nil {
		rows := s.Type.Make(elements.N)
		s.Pick(rows, elements)
		return s.Type.encodeRows(header, As[Items](rows))
	}
	b, payload := WithHeader[byte](header, elements.N*s.Type.Size)
	s.Pick(s.Type.View(payload, elements.N), elements)
	return b
}

// SwapsFor reports whether a shadow in which a box has been written is to take the place of s. Otherwise the box is copied back.
func (s *Shard) SwapsFor(written layout.Box) bool { return 2*written.Len() > s.Data.N }

// CopyBox copies the elements at a box of local indices between two slices that are laid out as s is.
func (s *Shard) CopyBox(to, from Items, b layout.Box) {
	all := layout.Box{Hi: s.Count}
	s.Type.CopyBox(to, all, from, all, b)
}

// CopyBox copies the elements at some indices. Each of the two slices holds those of a box, by rows.
func (t *Type) CopyBox(to Items, toHolds layout.Box, from Items, fromHolds, b layout.Box) {
	offsets := func(holds layout.Box) (o layout.Linear) {
		for axis, apart := 2, 1; axis >= 0; axis-- {
			o.First, o.Step[axis] = o.First+(b.Lo[axis]-holds.Lo[axis])*apart, apart
			apart *= holds.Hi[axis] - holds.Lo[axis]
		}
		return o
	}
	if !b.Empty() {
		extent := layout.Extent{b.Hi[0] - b.Lo[0], b.Hi[1] - b.Lo[1], b.Hi[2] - b.Lo[2], 1, 1, 1}
		m := Move{To: offsets(toHolds), From: offsets(fromHolds), Extent: extent}.Simplified()
		t.Move(to, from, &m)
	}
}

// CopyOutside is CopyBox for the elements of a box that are in none of some holes.
func (s *Shard) CopyOutside(to, from Items, b layout.Box, holes ...layout.Box) {
	if len(holes) == 0 {
		s.CopyBox(to, from, b)
		return
	}
	for _, part := range b.AppendOutside(make([]layout.Box, 0, 6), holes[0]) {
		s.CopyOutside(to, from, part, holes[1:]...)
	}
}
