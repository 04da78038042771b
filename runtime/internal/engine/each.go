package engine

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// elementThreads are the threads of a block over the elements of a Lists. Each row
// that has any is a run whose Step is 0: its threads have one index, and one offset.
type elementThreads struct {
	runs  []layout.Run
	shift int // of the row in a thread's ID, above the element's place in it
	key   Key // of the Lists, when they were taken
}

// An Elements is a copy of the elements that a rank holds of a Lists, with a thread for each.
type Elements[T any] struct {
	Values []T // by the Seq of their threads

	elementThreads
	space indexSpace
}

// ElementsOf returns the present elements of l, until it is called again.
func ElementsOf[T any](store *Store[T]) *Elements[T] {
	l := &store.Share
	l.world.collective("ForEach", l.Identity())
	e, _ := l.elements.(*Elements[T])
	if e == nil {
		e = &Elements[T]{space: *l.space}
		e.space.elements, e.shift, l.elements = &e.elementThreads, 63-bits.Len(uint(l.Len())), e
	} else if e.key == l.Key() {
		return e
	}
	e.runs, e.Values = e.runs[:0], e.Values[:0]
	for _, offset := range l.store.OccupiedRows(l.state.Version()) {
		i, row := l.Axes[2].Global(l.Rank, offset), element.As[[]T](l.Data)[offset]
		if (len(row)-1)>>e.shift != 0 {
			panic(fmt.Errorf("par: ForEach takes at most 2^%d elements in each of %d rows", e.shift, l.Len()))
		}
		e.runs = append(e.runs, layout.Run{First: layout.Index{2: i}, N: len(row), Offset: offset, Flat: i << e.shift, Seq: len(e.Values)})
		e.Values = append(e.Values, row...)
	}
	e.key = l.Key()
	return e
}

// Domain returns the threads.
func (e *Elements[T]) Domain() Domain { return Domain{&e.space, e.space.Whole()} }

// Batched runs a block whose body is at the code address site.
func (e *Elements[T]) Batched(site uintptr, body func(i int, v T)) {
	w := e.space.world
	Batched(e.Domain(), site, func(_, _, i int) { body(i, e.Values[w.thread.Carrier.Seq]) })
}

// runs returns this rank's threads. The caller may change them.
func (d Domain) runs() []layout.Run {
	if e := d.space.elements; e != nil {
		return slices.Clone(e.runs)
	}
	return d.space.Runs(nil, d.space.Rank, d.box)
}

// threadName says which thread has an ID.
func (s *indexSpace) threadName(id int) string {
	if e := s.elements; e != nil {
		return fmt.Sprintf("the thread of element %d of row %d", id&(1<<e.shift-1), id>>e.shift)
	} else if s.name != nil {
		return s.name(id)
	} else if id >= sweep.ByOffset {
		id = s.Axes[2].Global(s.Rank, id-sweep.ByOffset)
	}
	return "thread " + s.Format(s.Unflat(id))
}

// withThreads adds to a schedule's key the elements that the block runs over, if it does.
func (x *Exec) withThreads(key Key) Key {
	if e := x.domain.space.elements; e != nil {
		return key.With(e.key)
	}
	return key
}
