package parfile

import (
	"fmt"
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// A share is this rank's part of an array or a Lists.
type share[V any] struct {
	Layout   *layout.Layout
	fill     func(func(data []V)) // collective
	elements func() []V
}

type array[T any] interface {
	par.Array[T] | par.Array2[T] | par.Array3[T]
}

// checkShape holds the caller's layout to the lengths that it was given.
func checkShape(l *layout.Layout, want ...int) error {
	if got := l.Size[3-l.Dims:]; !slices.Equal(got, want) {
		return fmt.Errorf("the file has the lengths %v, but the layout has %v", want, got)
	}
	return nil
}

// A record is a line's entry or edge.
type record[V any] struct {
	row, col uint64
	line     int
	value    V
}

// readRecords parses a file, and returns this rank's records of each round. parse is told how many rows came before.
func readRecords[V any](f *textFile, d text.Dialect, parse func(s *text.Scanner, ordinal int) (record[V], error)) (rounds [][]record[V], total int, err error) {
	total, err = f.eachBatch(d, func(b batch) error {
		// With some room to spare, those that this rank owns can often take their place.
		records := make([]record[V], 0, b.rows+b.rows/16)
		for b.Scan() {
			r, err := parse(b.Scanner, b.first+len(records))
			if err != nil {
				return err
			}
			records = append(records, r)
		}
		rounds = append(rounds, records)
		return nil
	})
	return rounds, total, err
}

// toOwners sends records to the ranks that own their rows, where they arrive in
// the file's order. expand, if there is one, appends what takes a record's place.
func toOwners[V any](t *team, l *layout.Layout, rounds [][]record[V], expand func([]record[V], record[V]) []record[V]) {
	var expanded []record[V]
	var out parcel[record[V]]
	for k, records := range rounds {
		t.meter.Show("dealing out", int64(k), int64(len(rounds)))
		if expand != nil {
			expanded = slices.Grow(expanded[:0], len(records))
			for _, r := range records {
				expanded = expand(expanded, r)
			}
			records = expanded
		}
		out = pack(t, records, out.values, func(k int) int { return l.Axes[2].Owner(int(records[k].row)) })
		rounds[k] = exchange(t, out, rounds[k]).values
	}
}

// fillRows makes rows of this rank's records, and uses those up. Elements that
// compare equal keep the file's order.
func fillRows[V, E any](t *team, s share[[]E], rounds [][]record[V], element func(record[V]) E, compare func(a, b E) int) {
	s.fill(func(rows [][]E) {
		lengths, total := make([]int, len(rows)), 0
		for _, records := range rounds {
			for k := range records {
				r := &records[k]
				r.row = uint64(s.Layout.Position(0, 0, int(r.row)) - s.Layout.Base)
				lengths[r.row]++
			}
			total += len(records)
		}
		room := make([]E, total)
		for k, n := range lengths {
			if n > 0 {
				rows[k], room = room[:0:n], room[n:]
			}
		}
		for k, records := range rounds {
			t.meter.Show("making rows", int64(k), int64(len(rounds)))
			for _, r := range records {
				rows[r.row] = append(rows[r.row], element(r))
			}
			rounds[k] = nil
		}
		for k, row := range rows {
			if k%4096 == 0 {
				t.meter.Show("sorting rows", int64(k), int64(len(rows)))
			}
			if !slices.IsSortedFunc(row, compare) {
				slices.SortStableFunc(row, compare)
			}
		}
	})
}
