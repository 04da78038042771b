package rt

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/par"
)

// Data is a *par.Array[V], Array2[V] or Array3[V], or the Rows of a *par.Lists.
type Data[V any] interface{ Gather() []V }

// Rows lets a Lists stand as an array of rows.
func Rows[T any](l *par.Lists[T]) Data[[]T] { return rows[T]{l} }

type rows[T any] struct{ lists *par.Lists[T] }

// Gather is there for Go to infer V from.
func (r rows[T]) Gather() (all [][]T) {
	for i := range r.lists.Len() {
		all = append(all, r.lists.Row(i))
	}
	return all
}

func (r rows[T]) share() *engine.Share { return shareIn(unsafe.Pointer(r.lists)) }

// Lengths is Rows for reads that need only the rows' Len.
func Lengths[T any](l *par.Lists[T]) Data[[]struct{}] { return lengths[T]{l} }

type lengths[T any] rows[T]

// Gather is there for Go to infer V from.
func (r lengths[T]) Gather() (all [][]struct{}) {
	for i := range r.lists.Len() {
		all = append(all, make([]struct{}, r.lists.RowLen(i)))
	}
	return all
}

func (r lengths[T]) share() *engine.Share {
	if r.lists == nil {
		return nil
	}
	return rows[T](r).share().Lengths()
}

// shareIn relies on each of par's containers being a pointer to its store.
func shareIn(container unsafe.Pointer) *engine.Share {
	if container == nil {
		return nil
	}
	return *(**engine.Share)(container)
}

// shareOf returns nil for a nil array. Code that uses one only under a condition
// may still ask for its view or its halo, which then have no elements.
func shareOf[V any](a Data[V]) *engine.Share {
	switch a := a.(type) {
	case *par.Array[V]:
		return shareIn(unsafe.Pointer(a))
	case *par.Array2[V]:
		return shareIn(unsafe.Pointer(a))
	case *par.Array3[V]:
		return shareIn(unsafe.Pointer(a))
	case interface{ share() *engine.Share }:
		return a.share()
	}
	panic(fmt.Errorf("rt: %T is not distributed data", a))
}

// Exists is the guard that a is an array of this job.
func Exists[V any](x *Exec, a Data[V]) bool {
	s := shareOf(a)
	return s != nil && s.Belongs(&x.engine)
}

// Covers is the guard that a exists, and has every thread's own index.
func Covers[V any](x *Exec, a Data[V]) bool { return Exists(x, a) && shareOf(a).Covers(&x.engine) }

// Regular is the guard that neither the threads nor a, if it exists, are laid out by owner.
func Regular[V any](x *Exec, a Data[V]) bool {
	s := shareOf(a)
	return s == nil || s.IsRegular(&x.engine)
}

// Aligned is Regular, or else that both have one layout.
func Aligned[V any](x *Exec, a Data[V]) bool {
	s := shareOf(a)
	return s == nil || s.IsAligned(&x.engine)
}

// NotLent is the guard that the block is not over the lines or tiles of a.
func NotLent[V any](_ *Exec, a Data[V]) bool {
	s := shareOf(a)
	return s == nil || !s.Lent
}

// Distinct reports whether a and b are not two names for one array.
func Distinct[V, W any](a Data[V], b Data[W]) bool {
	s := shareOf(a)
	return s == nil || unsafe.Pointer(s) != unsafe.Pointer(shareOf(b))
}

// Scatter announces that the phase may update a through its own methods: the
// elements that some closed forms reach or, given none, any.
func Scatter[V any](x *Exec, tag int, a Data[V], updates ...Reach) {
	switch s := shareOf(a); {
	case s == nil:
		x.engine.Pattern.Reset()
	case updates == nil:
		s.Log(&x.engine, tag, false)
	default:
		x.describe(updates)
		s.LogWithin(&x.engine, tag, false)
	}
}

// Log is Scatter for threads that update only their own index.
func Log[V any](x *Exec, tag int, a Data[V]) {
	if s := shareOf(a); s != nil {
		s.Log(&x.engine, tag, true)
	}
}

// ScatterAny announces that the phase may update any array through its own methods.
func (x *Exec) ScatterAny() { x.engine.Open() }

// Seen returns v, which an element held when the phase began, after the
// entered thread's updates of it.
func Seen[V any](a Data[V], v V, index ...int) V {
	i, j, k := axes(index)
	return engine.Seen(shareOf(a), v, i, j, k)
}

func axes(index []int) (i, j, k int) {
	var all [3]int
	copy(all[3-len(index):], index)
	return all[0], all[1], all[2]
}

// Clip keeps an append to a row from writing into the Lists.
func Clip[T any](row []T) []T { return slices.Clip(row) }

// AddEach adds to a vector of numbers of type E, as par.Add does.
func AddEach[E par.Number, T any](element *T, v T) {
	sums := unsafe.Slice((*E)(unsafe.Pointer(element)), unsafe.Sizeof(v)/unsafe.Sizeof(E(0)))
	for k, term := range unsafe.Slice((*E)(unsafe.Pointer(&v)), len(sums)) {
		sums[k] += term
	}
}

// Min lowers an element of a View, as par.Min does.
func Min[T par.Ordered](element *T, v T) { *element = min(*element, v) }

// Max raises an element of a View, as par.Max does.
func Max[T par.Ordered](element *T, v T) { *element = max(*element, v) }
