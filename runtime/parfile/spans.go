package parfile

import (
	"encoding/binary"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/parfile/internal/fields"
)

// memoryOf views a share as its bytes, so that the code for files is not compiled again for each type.
func memoryOf[T any](s share[T]) share[byte] {
	fill := func(fill func([]byte)) { s.fill(func(data []T) { fill(element.BytesIn(data)) }) }
	return share[byte]{s.Layout, fill, func() []byte { return element.BytesIn(s.elements()) }}
}

// A span is n evenly spaced elements of a slice.
type span struct{ offset, stride, n int }

func (s span) end() int { return s.offset + s.n*s.stride }

// copySpan copies elements of some size from one span to another of the same length.
func copySpan(size int, into []byte, to span, source []byte, from span) {
	fields.Copy(into[size*to.offset:], size*to.stride, source[size*from.offset:], size*from.stride, size, to.n)
}

// A mover carries stretches of a file's elements between the ranks that read or
// write them and their owners. It keeps its buffers from one stretch to the next.
type mover struct {
	*team
	layout  *layout.Layout
	fortran bool // the first index varies fastest in the file, and not the last
	width   int  // of an element, in bytes
	share   []byte

	// If there are planes, an element has as many parts of that width. The file
	// has the part planes[0] of every element, then planes[1], and so on.
	planes []int

	inStretch, inShare [][]span // the same elements, by owner
	asking, asked      parcel[span]
	filed, owned       parcel[byte] // those of this rank's stretch, and of its share
}

// take copies the elements of a span to the start of packed, and returns the rest of that.
func (m *mover) take(packed, from []byte, s span) []byte {
	copySpan(m.width, packed, span{0, 1, s.n}, from, s)
	return packed[s.n*m.width:]
}

// put is the reverse of take.
func (m *mover) put(packed, into []byte, s span) []byte {
	copySpan(m.width, into, s, packed, span{0, 1, s.n})
	return packed[s.n*m.width:]
}

// scatter stores each rank's values, which are the file's from a place on.
func (m *mover) scatter(place int, values []byte) {
	m.plan(place, len(values)/m.width)
	rest := m.filed.values
	for _, spans := range m.inStretch {
		for _, s := range spans {
			rest = m.take(rest, values, s)
		}
	}
	deliver(m.team, m.filed, m.owned)
	rest = m.owned.values
	for _, s := range m.asked.values {
		rest = m.put(rest, m.share, s)
	}
}

// collect is the reverse of scatter.
func (m *mover) collect(place int, values []byte) {
	m.plan(place, len(values)/m.width)
	rest := m.owned.values
	for _, s := range m.asked.values {
		rest = m.take(rest, m.share, s)
	}
	deliver(m.team, m.owned, m.filed)
	rest = m.filed.values
	for _, spans := range m.inStretch {
		for _, s := range spans {
			rest = m.put(rest, values, s)
		}
	}
}

// collectRows is collect for rows of any length, which row gives by their offsets. They last until the next call.
func (m *mover) collectRows(place int, rows [][]byte, row func(offset int) []byte) {
	m.plan(place, len(rows))
	asked, packed := m.asked.values, m.owned.values[:0]
	for rank, spans := range m.asked.counts {
		start := len(packed)
		for _, s := range asked[:spans] {
			for k := range s.n {
				r := row(s.offset + k*s.stride)
				packed = append(binary.AppendUvarint(packed, uint64(len(r))), r...)
			}
		}
		asked, m.owned.counts[rank] = asked[spans:], len(packed)-start
	}
	m.owned.values = packed
	m.filed = exchange(m.team, m.owned, m.filed.values)
	rest := m.filed.values
	for _, spans := range m.inStretch {
		for _, s := range spans {
			for k := range s.n {
				length, used := binary.Uvarint(rest)
				rows[s.offset+k*s.stride], rest = rest[used:][:length], rest[used:][length:]
			}
		}
	}
}

// plan tells the owners which of their elements are in this rank's stretch, and makes room for both sides.
func (m *mover) plan(place, n int) {
	m.divide(place, n)
	m.asking = parcel[span]{m.asking.values[:0], make([]int, m.size)}
	for rank, spans := range m.inShare {
		m.asking.values, m.asking.counts[rank] = append(m.asking.values, spans...), len(spans)
	}
	m.asked = exchange(m.team, m.asking, m.asked.values)
	m.filed, m.owned = m.roomFor(m.asking, m.filed.values), m.roomFor(m.asked, m.owned.values)
}

func (m *mover) roomFor(spans parcel[span], room []byte) parcel[byte] {
	counts, total := make([]int, len(spans.counts)), 0
	for rank, n := range spans.counts {
		for _, s := range spans.values[:n] {
			counts[rank] += s.n * m.width
		}
		spans.values, total = spans.values[n:], total+counts[rank]
	}
	return parcel[byte]{resized(room, total), counts}
}

// divide finds the owners of the n elements from a place in the file on, a line of the array at a time.
func (m *mover) divide(place, n int) {
	m.inStretch, m.inShare = resized(m.inStretch, m.size), resized(m.inShare, m.size)
	for rank := range m.size {
		m.inStretch[rank], m.inShare[rank] = m.inStretch[rank][:0], m.inShare[rank][:0]
	}
	l, fast := m.layout, 2
	if m.fortran {
		fast = 3 - l.Dims
	}
	for axis, done := l.Axes[fast], 0; done < n; {
		flat, part, parts := place+done, 0, 1
		if m.planes != nil {
			flat, part, parts = flat%l.Len(), m.planes[flat/l.Len()], len(m.planes)
		}
		at := l.Unflat(flat)
		if m.fortran {
			at = layout.Index{flat % l.Size[0], flat / l.Size[0] % l.Size[1], flat / l.Size[0] / l.Size[1]}
		}
		lo, hi := at[fast], min(at[fast]+n-done, axis.N)
		for p := range axis.Ranks {
			axis.Strides(p, lo, hi, func(s layout.Stride, _ int) {
				at[fast] = s.First
				position, stride := l.Position(at[0], at[1], at[2]), 1
				if at[fast] += s.Step; s.N > 1 && fast != 2 {
					stride = l.Position(at[0], at[1], at[2]) - position
				}
				owner, offset := l.Holder(position)
				m.inStretch[owner] = extended(m.inStretch[owner], span{done + s.First - lo, s.Step, s.N})
				m.inShare[owner] = extended(m.inShare[owner], span{offset*parts + part, stride * parts, s.N})
			})
		}
		done += hi - lo
	}
}

func extended(spans []span, next span) []span {
	if k := len(spans) - 1; k >= 0 && spans[k].stride == next.stride && spans[k].end() == next.offset {
		spans[k].n += next.n
		return spans
	}
	return append(spans, next)
}
