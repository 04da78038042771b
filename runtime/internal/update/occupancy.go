package update

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
)

// An occupancy lists the rows of a shard that may have elements, so that ForEach
// and Clear need not look at the others. It holds for one version, so a change
// that does not carry it over leaves it unknown.
type occupancy struct {
	offsets []int  // in any order, and maybe repeated
	until   uint64 // the version after the one that it holds for
}

// sparseRows is how many rows there are at least for each that is listed. With
// fewer, looking at all of them costs little more.
const sparseRows = 4

func (s *Store) knowsOccupancy(version uint64) bool { return s.occupancy.until == version+1 }

// carryOccupancy carries the occupancy over a change with n updates, if that is worth it.
// The caller then adds their offsets.
func (s *Store) carryOccupancy(version uint64, n int) bool {
	if !s.knowsOccupancy(version) || len(s.occupancy.offsets)+n > s.shard.Share()/sparseRows+1 {
		return false
	}
	s.occupancy.until++
	return true
}

func (s *Store) occupyLogged(version uint64, logs []log) {
	n := 0
	for _, l := range logs {
		n += l.len()
	}
	if !s.carryOccupancy(version, n) {
		return
	}
	for _, l := range logs {
		for k := range l.len() {
			s.occupy(l.at(k).position())
		}
	}
}

func (s *Store) occupyPosted(version uint64, scatters []element.Scatter) {
	if !s.carryOccupancy(version, element.TotalLen(scatters)) {
		return
	}
	for _, l := range scatters {
		for k := range l.N {
			offset, _ := l.At(k)
			s.occupy(s.shard.Base + int(*offset))
		}
	}
}

func (s *Store) occupy(position int) {
	if offset := position - s.shard.Base; uint(offset) < uint(s.shard.Share()) {
		s.occupancy.offsets = append(s.occupancy.offsets, offset)
	}
}

// OccupiedRows returns the offsets of the rows that have elements, in ascending order.
func (s *Store) OccupiedRows(version uint64) []int {
	o, rows := &s.occupancy, element.As[element.Items](s.shard.Data)
	if s.knowsOccupancy(version) {
		slices.Sort(o.offsets)
		o.offsets = slices.DeleteFunc(slices.Compact(o.offsets), func(offset int) bool { return rows[offset].N == 0 })
		return o.offsets
	}
	o.offsets, o.until = o.offsets[:0], version+1
	for offset, row := range rows {
		if row.N > 0 {
			o.offsets = append(o.offsets, offset)
		}
	}
	return o.offsets
}

// ClearRows empties every row of a version of the shard.
func (s *Store) ClearRows(version uint64) {
	if rows := element.As[element.Items](s.shard.Data); s.knowsOccupancy(version) {
		for _, offset := range s.occupancy.offsets {
			rows[offset] = element.Items{}
		}
	} else {
		clear(rows)
	}
	s.occupancy = occupancy{s.occupancy.offsets[:0], version + 2}
}
