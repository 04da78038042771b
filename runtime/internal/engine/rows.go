package engine

import "unsafe"

// The updates of a row besides Append. They borrow the numbers of those that a Lists lacks.
const (
	restart = Add // the value becomes the row's only element
	empty   = Min
)

// SetRow logs the replacement of a row or, outside blocks, makes it once.
func (s *Share) SetRow(i int, row Items) {
	if s.world.thread == nil {
		s.setRowNow(s.Position(0, 0, i), row)
		return
	}
	if row.n == 0 {
		s.logUpdate(empty, 0, 0, i)
	}
	for k, op, f := 0, restart, s.form.row; k < row.n; k, op = k+1, Append {
		f.mover.assign(s.logUpdate(op, 0, 0, i), f.at(row, k))
	}
}

func (s *Share) setRowNow(position int, row Items) {
	s.overwrite("SetRow", s.withValues(s.print().Ints(position, row.n), row), func() {
		if s.carryOccupancy(1) {
			s.occupy(position)
		}
		if !s.holds(position) {
			return
		}
		own := &As[Items](s.data)[position-s.Base]
		if *own = (Items{}); row.n > 0 {
			*own = s.form.row.moved(row, s.form.row.make(row.n))
		}
	})
}

// moved returns a row that has the same elements, in other memory.
func (f *form) moved(row, memory Items) Items {
	f.copy(memory, 0, row, 0, row.n)
	return Items{memory.first, row.n, memory.n}
}

func (f *form) append(row *Items, value unsafe.Pointer) {
	if n := row.n; n == row.room {
		*row = f.moved(*row, f.make(n+max(1, min(n, 256), n/4)))
	}
	row.n++
	f.mover.assign(f.at(*row, row.n-1), value)
}

// applyToRows leaves an empty row nil, as it is when it has travelled.
func (f *form) applyToRows(data Items, base int, l log) {
	for k := range l.len() {
		u := l.at(k)
		switch row := &As[Items](data)[u.position()-base]; u.op() {
		case Append:
			f.append(row, l.value(k))
		case restart:
			row.n = 0
			f.append(row, l.value(k))
		case empty:
			*row = Items{}
		}
	}
}

func (f *form) postAppends(data Items, _ Op, letters []letter) {
	rows := As[Items](data)
	if updatesIn(letters) >= len(rows)/8 {
		f.reserve(rows, letters)
	}
	for _, l := range letters {
		for k := f.mover.appendFrom(rows, l, 0); k < l.n; k = f.mover.appendFrom(rows, l, k+1) {
			offset, value := l.at(k)
			f.append(&rows[*offset], value)
		}
	}
}

// reserve moves the rows that the letters would overfill to one allocation, in
// order. So rows that are built in one phase lie as in a compressed sparse matrix.
func (f *form) reserve(rows []Items, letters []letter) {
	var sizes pooled[int]
	defer sizes.release()
	sizes.resize(len(rows))
	clear(sizes.items)
	for _, l := range letters {
		for k := range l.n {
			offset, _ := l.at(k)
			sizes.items[*offset]++
		}
	}
	total := 0
	for k, row := range rows {
		if size := &sizes.items[k]; row.n+*size > row.room {
			*size = row.n + max(*size, row.n)
			total += *size
		} else {
			*size = 0
		}
	}
	arena := f.make(total)
	for k, size := range sizes.items {
		if size > 0 {
			rows[k], arena = f.moved(rows[k], f.cut(arena, 0, size)), f.from(arena, size)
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
	s.lengths = &Share{indexSpace: s.indexSpace, id: uint64(s.print().With(1)), seq: s.seq, form: rowForm(0), data: s.data}
	s.lengths.overlay = func(position int) {
		row := &As[Length](s.lengths.seen)[0]
		*row = make(Length, s.store.ownLength(len(*row), position))
	}
	s.lengths.register()
}
