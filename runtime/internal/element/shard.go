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
	s.Type.Mover.pick(into, s.Data, *elements, s.Base)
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
