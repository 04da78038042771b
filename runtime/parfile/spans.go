package parfile

import "github.com/commopt/commopt/runtime/internal/layout"

// A span is n evenly spaced elements of a slice.
type span struct{ offset, stride, n int }

func (s span) end() int { return s.offset + s.n*s.stride }

// take copies the elements of a span to the start of packed, and returns the rest of that.
func take[T any](packed, from []T, s span) []T {
	if s.stride == 1 {
		return packed[copy(packed, from[s.offset:s.end()]):]
	}
	for k := range packed[:s.n] {
		packed[k] = from[s.offset+k*s.stride]
	}
	return packed[s.n:]
}

// put is the reverse of take.
func put[T any](packed, into []T, s span) []T {
	if s.stride == 1 {
		return packed[copy(into[s.offset:s.end()], packed):]
	}
	for k, v := range packed[:s.n] {
		into[s.offset+k*s.stride] = v
	}
	return packed[s.n:]
}

// A mover carries stretches of a file's elements between the ranks that read or
// write them and their owners. It keeps its buffers from one stretch to the next.
type mover[T any] struct {
	*team
	layout  *layout.Layout
	fortran bool // the first index varies fastest in the file, and not the last
	share   []T

	inStretch, inShare [][]span // the same elements, by owner
	asking, asked      parcel[span]
	filed, owned       parcel[T] // those of this rank's stretch, and of its share
}

// scatter stores each rank's values, which are the file's from a place on.
func (m *mover[T]) scatter(place int, values []T) {
	m.plan(place, len(values))
	rest := m.filed.values
	for _, spans := range m.inStretch {
		for _, s := range spans {
			rest = take(rest, values, s)
		}
	}
	deliver(m.team, m.filed, m.owned)
	rest = m.owned.values
	for _, s := range m.asked.values {
		rest = put(rest, m.share, s)
	}
}

// collect is the reverse of scatter.
func (m *mover[T]) collect(place int, values []T) {
	m.plan(place, len(values))
	rest := m.owned.values
	for _, s := range m.asked.values {
		rest = take(rest, m.share, s)
	}
	deliver(m.team, m.owned, m.filed)
	rest = m.filed.values
	for _, spans := range m.inStretch {
		for _, s := range spans {
			rest = put(rest, values, s)
		}
	}
}

// plan tells the owners which of their elements are in this rank's stretch, and makes room for both sides.
func (m *mover[T]) plan(place, n int) {
	m.divide(place, n)
	m.asking = parcel[span]{m.asking.values[:0], make([]int, m.size)}
	for rank, spans := range m.inShare {
		m.asking.values, m.asking.counts[rank] = append(m.asking.values, spans...), len(spans)
	}
	m.asked = exchange(m.team, m.asking, m.asked.values)
	m.filed, m.owned = roomFor(m.asking, m.filed.values), roomFor(m.asked, m.owned.values)
}

func roomFor[T any](spans parcel[span], room []T) parcel[T] {
	counts, total := make([]int, len(spans.counts)), 0
	for rank, n := range spans.counts {
		for _, s := range spans.values[:n] {
			counts[rank] += s.n
		}
		spans.values, total = spans.values[n:], total+counts[rank]
	}
	return parcel[T]{resized(room, total), counts}
}

// divide finds the owners of the n elements from a place in the file on, a line of the array at a time.
func (m *mover[T]) divide(place, n int) {
	m.inStretch, m.inShare = resized(m.inStretch, m.size), resized(m.inShare, m.size)
	for rank := range m.size {
		m.inStretch[rank], m.inShare[rank] = m.inStretch[rank][:0], m.inShare[rank][:0]
	}
	l, fast := m.layout, 2
	if m.fortran {
		fast = 3 - l.Dims
	}
	for axis, done := l.Axes[fast], 0; done < n; {
		flat := place + done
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
				m.inShare[owner] = extended(m.inShare[owner], span{offset, stride, s.N})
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
