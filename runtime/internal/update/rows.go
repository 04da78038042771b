package update

import (
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
)

// The updates of a row besides Append. They borrow the numbers of those that a Lists lacks.
const (
	restart = Add // the value becomes the row's only element
	empty   = Min
)

// LogRow logs the replacement of a row.
func (s *Store) LogRow(i int, row element.Items) {
	if row.N == 0 {
		s.record(empty, 0, 0, i)
	}
	for k, op := 0, restart; k < row.N; k, op = k+1, Append {
		s.value.Mover.Assign(s.record(op, 0, 0, i), s.value.At(row, k))
	}
}

// SetRow replaces a row in a version of the shard, if that has it.
func (s *Store) SetRow(version uint64, position int, row element.Items) {
	if s.carryOccupancy(version, 1) {
		s.occupy(position)
	}
	if !s.shard.Holds(position) {
		return
	}
	own := &element.As[element.Items](s.shard.Data)[position-s.shard.Base]
	if *own = (element.Items{}); row.N > 0 {
		*own = s.value.Moved(row, s.value.Make(row.N))
	}
}

// rowUpdates applies updates to rows whose elements are of one type.
type rowUpdates struct{ *element.Type }

// applyToRows leaves an empty row nil, as it is when it has travelled.
func (f rowUpdates) applyToRows(data element.Items, base int, l log) {
	count := l.len()
	for k := range count {
		u := l.at(k)
		switch row := &element.As[element.Items](data)[u.position()-base]; u.op() {
		case Append:
			f.Append(row, l.value(k))
		case restart:
			n := 1
			for k+n < count && l.at(k+n).target == u.position()<<opBits|int(Append) {
				n++
			}
			if row.Room < n {
				*row = f.Make(n)
			}
			row.N = 0
			f.Append(row, l.value(k))
		case empty:
			*row = element.Items{}
		}
	}
}

func (f rowUpdates) postAppends(data element.Items, _ Op, scatters []element.Scatter) {
	rows := element.As[element.Items](data)
	if element.TotalLen(scatters) >= len(rows)/8 {
		f.reserve(rows, scatters)
	}
	pair := element.PairSize(f.Size)
	for _, all := range scatters {
		buffer.Drain(all.Bytes[:(all.N+1)/2*pair], pair, func(lo, hi int) {
			l := element.Scatter{N: min(2*(hi/pair), all.N) - 2*(lo/pair), Size: all.Size, Bytes: all.Bytes[lo:hi]}
			for k := f.Mover.AppendFrom(rows, l, 0); k < l.N; k = f.Mover.AppendFrom(rows, l, k+1) {
				offset, value := l.At(k)
				f.Append(&rows[*offset], value)
			}
		})
	}
}

// reserve moves the rows that the scatters would overfill to a few large allocations, in
// order. So rows that are built in one phase lie as in a compressed sparse matrix.
func (f rowUpdates) reserve(rows []element.Items, scatters []element.Scatter) {
	var sizes element.Pooled[int]
	defer sizes.Release()
	sizes.Resize(len(rows))
	clear(sizes.Items)
	for _, l := range scatters {
		for k := range l.N {
			offset, _ := l.At(k)
			sizes.Items[*offset]++
		}
	}
	for k, row := range rows {
		if size := &sizes.Items[k]; row.N+*size > row.Room {
			*size = row.N + max(*size, row.N)
		} else {
			*size = 0
		}
	}
	for first := 0; first < len(rows); {
		end, total := first, 0
		for ; end < len(rows) && total*f.Size < buffer.Vast; end++ {
			total += sizes.Items[end]
		}
		arena := f.Make(total)
		if total*f.Size >= buffer.Vast {
			buffer.Discard(f.Bytes(arena)) // Go may have cleared it, and its pages are needed only as the scatters give up theirs
		}
		for ; first < end; first++ {
			if size := sizes.Items[first]; size > 0 {
				rows[first], arena = f.Moved(rows[first], f.Cut(arena, 0, size)), f.From(arena, size)
			}
		}
	}
}
