package engine

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/update"
)

// A Store is a Share that takes updates of T.
type Store[T any] struct{ Share Share }

// NewArray returns a zeroed array over all the indices of d's layout.
func NewArray[T any](d Domain) *Store[T] {
	a := new(Store[T])
	a.Share.initArray(d, reflect.TypeFor[T]())
	return a
}

// NewLists returns an empty row for each index of d's layout.
func NewLists[T any](d Domain) *Store[T] {
	l := new(Store[T])
	l.Share.initLists(d, reflect.TypeFor[T]())
	return l
}

// Update logs a change for the running thread or, outside blocks, makes it once.
func (s *Store[T]) Update(op update.Op, i, j, k int, v T) {
	*(*T)(s.Share.logUpdate(op, i, j, k)) = v
	if s.Share.world.thread == nil {
		s.Share.updateNow()
	}
}

//go:noinline
func (s *Share) initArray(d Domain, value reflect.Type) {
	s.init(d, "NewArray", element.Plain(int(value.Size())), value)
}

//go:noinline
func (s *Share) initLists(d Domain, value reflect.Type) {
	s.init(d, "NewLists", element.RowsOf(int(value.Size())), value)
	s.addLengths()
}

// logUpdate returns where the update's value goes.
func (s *Share) logUpdate(op update.Op, i, j, k int) unsafe.Pointer {
	position, thread := s.Position(i, j, k), 0
	if t := s.world.thread; t != nil {
		if thread, t.updated = t.ID, t.updated|s.bit(); s.store.LogIsEmpty() {
			s.world.phase.logTo(s)
		}
	}
	if s.store.LogIsFull() {
		s.store.GrowLog()
	}
	return s.store.Log(thread, position, op)
}

// updateNow applies the one update in the log.
func (s *Share) updateNow() {
	defer s.store.DropLog()
	s.overwrite("an update", s.store.WithLogged(s.print()), func() { s.store.ApplyLogged(s.state.Version()) })
}

// Fill sets every element of an array to v.
func Fill[T any](a *Store[T], v T) {
	s := &a.Share
	s.overwrite("Fill", s.store.WithValues(s.print(), element.ItemsOf([]T{v})), func() { element.Fill(element.As[T](s.Data), v) })
}
