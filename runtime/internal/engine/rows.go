package engine

import "github.com/commopt/commopt/runtime/internal/element"

// SetRow logs the replacement of a row or, outside blocks, makes it once.
func (s *Share) SetRow(i int, row element.Items) {
	if s.world.thread == nil {
		s.setRowNow(s.Position(0, 0, i), row)
		return
	}
	s.store.LogRow(i, row)
}

func (s *Share) setRowNow(position int, row element.Items) {
	s.overwrite("SetRow", s.store.WithValues(s.Identity().Ints(position, row.N), row), func() { s.store.SetRow(s.state.Version(), s.Resolved(position), row) })
}

// ClearRows empties every row.
func (s *Share) ClearRows() {
	s.overwrite("Clear", s.Identity(), func() { s.store.ClearRows(s.state.Version()) })
}

// A Length is a row without its elements.
type Length = []struct{}

// Lengths returns the rows of a Lists as an array of which only their lengths travel.
func (s *Share) Lengths() *Share { return s.lengths }

// addLengths lays a second share over the memory of the rows. It is written
// only through s, whose versions it follows.
func (s *Share) addLengths() {
	// With s's number, it has s's bit among a thread's updates.
	s.lengths = &Share{space: s.space, world: s.world, id: uint64(s.Identity().With(1)), seq: s.seq, Shard: element.Shard{Layout: s.Layout, Type: element.RowsOf(0), Data: s.Data}}
	s.lengths.overlay = func(thread, position int, seen element.Items) {
		row := &element.As[Length](seen)[0]
		*row = make(Length, s.store.ReplayLength(thread, position, len(*row)))
	}
	s.lengths.register()
}
