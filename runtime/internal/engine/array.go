package engine

import (
	"reflect"

	"github.com/commopt/commopt/runtime/internal/element"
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
func (s *Store[T]) Update(op Op, i, j, k int, v T) {
	*(*T)(s.Share.logUpdate(op, i, j, k)) = v
	if s.Share.world.thread == nil {
		s.Share.updateNow()
	}
}

//go:noinline
func (s *Share) initArray(d Domain, value reflect.Type) {
	t := element.Plain(int(value.Size()))
	s.init(d, "NewArray", t, newStore(s, value, t, arithmeticOf(value.Kind(), t)))
}

//go:noinline
func (s *Share) initLists(d Domain, value reflect.Type) {
	t := element.RowsOf(int(value.Size()))
	s.init(d, "NewLists", t, newStore(s, value, t.Row, arithmetic{logged: rowUpdates{t.Row}.applyToRows, posted: rowUpdates{t.Row}.postAppends}))
	s.addLengths()
}
