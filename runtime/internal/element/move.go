package element

import "github.com/commopt/commopt/runtime/internal/layout"

// A Move copies an element in each trip of a loop nest.
type Move struct {
	To, From layout.Linear // offsets
	layout.Extent
}

const (
	columnDim = len(layout.Once) - 1
	rowDim    = columnDim - 1
)

// Row returns the move of n elements that lie a step apart to places that are adjacent.
func Row(to, from, step, n int) Move {
	m := Move{layout.Linear{First: to}, layout.Linear{First: from}, layout.Once}
	m.Extent[columnDim], m.To.Step[columnDim], m.From.Step[columnDim] = n, 1, step
	return m
}

// Reversed returns the move that puts the elements back.
func (m Move) Reversed() Move { return Move{m.From, m.To, m.Extent} }

// Simplified returns the same move with as few loops as it can have, and the shortest steps innermost.
func (m Move) Simplified() Move {
	s := Move{layout.Linear{First: m.To.First}, layout.Linear{First: m.From.First}, layout.Once}
	for at := columnDim + 1; ; {
		// The innermost loop goes along the destination, and the next along the source.
		steps, next := &m.To.Step, -1
		if at == columnDim {
			steps = &m.From.Step
		}
		for dim, n := range m.Extent {
			if n > 1 && (next < 0 || max(steps[dim], -steps[dim]) < max(steps[next], -steps[next])) {
				next = dim
			}
		}
		if next < 0 {
			return s
		}
		if at <= columnDim && m.To.Step[next] == s.To.Step[at]*s.Extent[at] && m.From.Step[next] == s.From.Step[at]*s.Extent[at] {
			s.Extent[at] *= m.Extent[next]
		} else {
			at--
			s.Extent[at], s.To.Step[at], s.From.Step[at] = m.Extent[next], m.To.Step[next], m.From.Step[next]
		}
		m.Extent[next] = 1
	}
}

// EachRow visits the trips of a Simplified move, n at a time, with their first offsets and their steps.
func (m *Move) EachRow(visit func(to, toStep, from, fromStep, n int)) {
	inner := columnDim
	if m.Extent[columnDim] <= fewColumns && m.Extent[rowDim] > fewColumns {
		inner = rowDim
	}
	for point, dim := (layout.Extent{}), 0; dim >= 0; {
		visit(m.To.At(&point), m.To.Step[inner], m.From.At(&point), m.From.Step[inner], m.Extent[inner])
		for dim = columnDim; dim >= 0; dim-- {
			if point[dim]++; dim != inner && point[dim] < m.Extent[dim] {
				break
			}
			point[dim] = 0
		}
	}
}

// A strided is a rectangle of some items.
type strided struct {
	Items
	offset, step, rowStep int
}

func (s *strided) at(row, column int) int { return s.offset + row*s.rowStep + column*s.step }

// transposeRows keeps the lines of the cache that a transpose stores to in the first cache.
const transposeRows = 64

// Move makes a move, which is quickest if it has been Simplified.
func (t *Type) Move(to, from Items, m *Move) {
	into := strided{to, m.To.First, m.To.Step[columnDim], m.To.Step[rowDim]}
	outOf := strided{from, m.From.First, m.From.Step[columnDim], m.From.Step[rowDim]}
	rows, together := m.Extent[rowDim], m.Extent[rowDim]
	if outOf.rowStep == 1 && m.Extent[columnDim] > fewColumns {
		together = transposeRows
	}
	for point, dim := (layout.Extent{}), 0; dim >= 0; {
		for row := 0; row < rows; row += together {
			point[rowDim] = row
			into.offset, outOf.offset = m.To.At(&point), m.From.At(&point)
			t.Mover.move(into, outOf, min(together, rows-row), m.Extent[columnDim])
		}
		for dim = rowDim - 1; dim >= 0; dim-- {
			if point[dim]++; point[dim] < m.Extent[dim] {
				break
			}
			point[dim] = 0
		}
	}
}
