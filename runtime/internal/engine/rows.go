package engine

// The updates of a row besides Append. They borrow the numbers of those that a Lists lacks.
const (
	restart = Add // the value becomes the row's only element
	empty   = Min
)

// SetRow logs the replacement of a row or, outside blocks, makes it once.
func SetRow[T any](l *Store[T], i int, row []T) {
	if l.Share.world.thread == nil {
		setRowNow(l, l.Share.Position(0, 0, i), row)
		return
	}
	if len(row) == 0 {
		l.Update(empty, 0, 0, i, *new(T))
		return
	}
	l.Update(restart, 0, 0, i, row[0])
	for _, v := range row[1:] {
		l.Update(Append, 0, 0, i, v)
	}
}

func setRowNow[T any](l *Store[T], position int, row []T) {
	s := &l.Share
	args := s.print().Ints(position, len(row))
	for k := 0; l.dense && k < len(row); k++ {
		args = args.Bytes(bytesOf(&row[k]))
	}
	s.overwrite("SetRow", args, func() {
		if s.carryOccupancy(1) {
			s.occupy(position)
		}
		if s.holds(position) {
			As[[]T](s.data)[position-s.Base] = append([]T(nil), row...)
		}
	})
}

// applyToRows leaves an empty row nil, as it is when it has travelled.
func applyToRows[T any](data Items, base int, updates []update[T]) {
	rows := As[[]T](data)
	for k := range updates {
		u := &updates[k]
		switch row := &rows[u.position()-base]; u.op() {
		case Append:
			*row = append(*row, u.value)
		case restart:
			*row = append((*row)[:0], u.value)
		case empty:
			*row = nil
		}
	}
}

// A Length is a row without its elements.
type Length = []struct{}

// Lengths returns the rows of a Lists as an array of which only their lengths travel.
func (s *Share) Lengths() *Share { return s.lengths }

// addLengths lays a second share over the memory of l's rows. It is written
// only through l, whose versions it follows.
func (l *Share) addLengths(ownLength func(length, position int) int) {
	// The number gives it a tag of its own, and l's bit among a thread's updates.
	l.lengths = &Share{indexSpace: l.indexSpace, id: uint64(l.print().With(1)), seq: l.seq + shareTags/2, form: rowForm(0), data: l.data}
	l.lengths.overlay = func(position int) {
		row := &As[Length](l.lengths.seen)[0]
		*row = make(Length, ownLength(len(*row), position))
	}
	l.lengths.register()
}

// ownLength returns the length of a row after the running thread's updates of it.
func (s *Store[T]) ownLength(length, position int) int {
	latest := s.latestOwnUpdate(position)
	o, appended := &s.own, 0
	for k := latest; k >= 0; k = o.previous[k] {
		if known, ok := o.lengths[k]; ok {
			length = known
			break
		}
		op := s.log.items[k].op()
		if op != empty {
			appended++
		}
		if op != Append {
			length = 0
			break
		}
	}
	if appended >= longChain {
		o.lengths[latest] = length + appended
	}
	return length + appended
}
