package engine

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
)

// An occupancy lists the rows of a share that may have elements, so that ForEach
// and Clear need not look at the others. It holds for one version, so a change
// that does not carry it over leaves it unknown.
type occupancy struct {
	offsets []int  // in any order, and maybe repeated
	until   uint64 // the version after the one that it holds for
}

// sparseRows is how many rows there are at least for each that is listed. With
// fewer, looking at all of them costs little more.
const sparseRows = 4

func (s *Share) knowsOccupancy() bool { return s.occupancy.until == s.version+1 }

// carryOccupancy carries the occupancy over a change with n updates, if that is worth it.
// The caller then adds their offsets.
func (s *Share) carryOccupancy(n int) bool {
	if !s.knowsOccupancy() || len(s.occupancy.offsets)+n > s.Share()/sparseRows+1 {
		return false
	}
	s.occupancy.until++
	return true
}

func (s *Share) occupyLogged(logs []log) {
	n := 0
	for _, l := range logs {
		n += l.len()
	}
	if !s.carryOccupancy(n) {
		return
	}
	for _, l := range logs {
		for k := range l.len() {
			s.occupy(l.at(k).position())
		}
	}
}

func (s *Share) occupyPosted(letters []element.Scatter) {
	if !s.carryOccupancy(element.TotalLen(letters)) {
		return
	}
	for _, l := range letters {
		for k := range l.N {
			offset, _ := l.At(k)
			s.occupy(s.Base + int(*offset))
		}
	}
}

func (s *Share) occupy(position int) {
	if offset := position - s.Base; uint(offset) < uint(s.Share()) {
		s.occupancy.offsets = append(s.occupancy.offsets, offset)
	}
}

// occupiedRows returns the offsets of the rows that have elements, in ascending order.
func (l *Share) occupiedRows() []int {
	o, rows := &l.occupancy, element.As[element.Items](l.Data)
	if l.knowsOccupancy() {
		slices.Sort(o.offsets)
		o.offsets = slices.DeleteFunc(slices.Compact(o.offsets), func(offset int) bool { return rows[offset].N == 0 })
		return o.offsets
	}
	o.offsets, o.until = o.offsets[:0], l.version+1
	for offset, row := range rows {
		if row.N > 0 {
			o.offsets = append(o.offsets, offset)
		}
	}
	return o.offsets
}

// ClearRows empties every row.
func (l *Share) ClearRows() {
	l.overwrite("Clear", l.print(), func() {
		if rows := element.As[element.Items](l.Data); l.knowsOccupancy() {
			for _, offset := range l.occupancy.offsets {
				rows[offset] = element.Items{}
			}
		} else {
			clear(rows)
		}
		l.occupancy = occupancy{l.occupancy.offsets[:0], l.version + 2}
	})
}
