package engine

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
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
	if w := s.Share.world; w.Behind && w.thread == nil && s.Share.Type.Row == nil && s.Share.Has(i, j, k) && (op != update.Add || s.Share.adds) {
		w.Backlog.Update(Point{&s.Share, layout.Index{i, j, k}, op, element.ItemsOf([]T{v})})
		return
	}
	*(*T)(s.Share.logUpdate(op, i, j, k)) = v
	if s.Share.world.thread == nil {
		s.Share.updateNow(false)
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
	if op == update.Add && !s.adds {
		panic(element.NoVector("Add", s.value))
	} else if in := s.world.StandIn; in != nil {
		return in.Update(s, s.checked(i, j, k), op)
	} else if s.Lent {
		panic(errLent)
	} else if s.world.thread == nil {
		s.world.CatchUp(true) // the blocks use the log too
	}
	position, thread := s.Position(i, j, k), 0
	if t := s.world.thread; t != nil {
		if thread, t.Updated = t.ID, t.Updated|s.bit(); s.store.LogIsEmpty() {
			s.world.phase.logTo(s)
		}
	}
	if s.store.LogIsFull() {
		s.store.GrowLog()
	}
	return s.store.Log(thread, position, op)
}

// updateNow applies the one update in the log, unless that has been made.
func (s *Share) updateNow(made bool) {
	defer s.store.DropLog()
	s.overwrite("an update", s.store.WithLogged(s.Identity()), func() {
		if s.resolveLog(); !made {
			s.store.ApplyLogged(s.state.Version())
		}
	})
}

// Fill sets every element of an array to v.
func Fill[T any](a *Store[T], v T) {
	s := &a.Share
	s.overwrite("Fill", s.store.WithValues(s.Identity(), element.ItemsOf([]T{v})), func() { element.Fill(element.As[T](s.Data), v) })
}
