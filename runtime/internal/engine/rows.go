package engine

import "github.com/commopt/commopt/runtime/internal/element"

// The updates of a row besides Append. They borrow the numbers of those that a Lists lacks.
const (
	restart = Add // the value becomes the row's only element
	empty   = Min
)

// SetRow logs the replacement of a row or, outside blocks, makes it once.
func (s *Share) SetRow(i int, row element.Items) {
	if s.world.thread == nil {
		s.setRowNow(s.Position(0, 0, i), row)
		return
	}
	if row.N == 0 {
		s.logUpdate(empty, 0, 0, i)
	}
	for k, op, t := 0, restart, s.Type.Row; k < row.N; k, op = k+1, Append {
		t.Mover.Assign(s.logUpdate(op, 0, 0, i), t.At(row, k))
	}
}

func (s *Share) setRowNow(position int, row element.Items) {
	s.overwrite("SetRow", s.withValues(s.print().Ints(position, row.N), row), func() {
		if s.carryOccupancy(1) {
			s.occupy(position)
		}
		if !s.Holds(position) {
			return
		}
		own := &element.As[element.Items](s.Data)[position-s.Base]
		if *own = (element.Items{}); row.N > 0 {
			*own = s.Type.Row.Moved(row, s.Type.Row.Make(row.N))
		}
	})
}

// rowUpdates applies updates to rows whose elements are of one type.
type rowUpdates struct{ *element.Type }

// applyToRows leaves an empty row nil, as it is when it has travelled.
func (f rowUpdates) applyToRows(data element.Items, base int, l log) {
	for k := range l.len() {
		u := l.at(k)
		switch row := &element.As[element.Items](data)[u.position()-base]; u.op() {
		case Append:
			f.Append(row, l.value(k))
		case restart:
			row.N = 0
			f.Append(row, l.value(k))
		case empty:
			*row = element.Items{}
		}
	}
}

func (f rowUpdates) postAppends(data element.Items, _ Op, letters []element.Scatter) {
	rows := element.As[element.Items](data)
	if element.TotalLen(letters) >= len(rows)/8 {
		f.reserve(rows, letters)
	}
	for _, l := range letters {
		for k := f.Mover.AppendFrom(rows, l, 0); k < l.N; k = f.Mover.AppendFrom(rows, l, k+1) {
			offset, value := l.At(k)
			f.Append(&rows[*offset], value)
		}
	}
}

// reserve moves the rows that the letters would overfill to one allocation, in
// order. So rows that are built in one phase lie as in a compressed sparse matrix.
func (f rowUpdates) reserve(rows []element.Items, letters []element.Scatter) {
	var sizes element.Pooled[int]
	defer sizes.Release()
	sizes.Resize(len(rows))
	clear(sizes.Items)
	for _, l := range letters {
		for k := range l.N {
			offset, _ := l.At(k)
			sizes.Items[*offset]++
		}
	}
	total := 0
	for k, row := range rows {
		if size := &sizes.Items[k]; row.N+*size > row.Room {
			*size = row.N + max(*size, row.N)
			total += *size
		} else {
			*size = 0
		}
	}
	arena := f.Make(total)
	for k, size := range sizes.Items {
		if size > 0 {
			rows[k], arena = f.Moved(rows[k], f.Cut(arena, 0, size)), f.From(arena, size)
		}
	}
}

// A Length is a row without its elements.
type Length = []struct{}

// Lengths returns the rows of a Lists as an array of which only their lengths travel.
func (s *Share) Lengths() *Share { return s.lengths }

// addLengths lays a second share over the memory of the rows. It is written
// only through s, whose versions it follows.
func (s *Share) addLengths() {
	// With s's number, it has s's bit among a thread's updates.
	s.lengths = &Share{space: s.space, world: s.world, id: uint64(s.print().With(1)), seq: s.seq, Shard: element.Shard{Layout: s.Layout, Type: element.RowsOf(0), Data: s.Data}}
	s.lengths.overlay = func(position int) {
		row := &element.As[Length](s.lengths.seen)[0]
		*row = make(Length, s.store.ownLength(len(*row), position))
	}
	s.lengths.register()
}
