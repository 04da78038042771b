package par

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/number"
	"github.com/commopt/commopt/runtime/internal/update"
)

// An Array has one element of T for each index, on the rank that owns the index.
type Array[T any] struct{ store *engine.Store[T] }

// An Array2 is an [Array] with two indices.
type Array2[T any] struct{ store *engine.Store[T] }

// An Array3 is an [Array] with three indices.
type Array3[T any] struct{ store *engine.Store[T] }

// NewArray returns a zeroed array. If d is a slice, the array has all the
// indices of the domain that d was cut from.
func NewArray[T any](d Domain) *Array[T] { return &Array[T]{engine.NewArray[T](engine.Domain(d))} }

// NewArray2 is [NewArray] in two dimensions.
func NewArray2[T any](d Domain2) *Array2[T] { return &Array2[T]{engine.NewArray[T](engine.Domain(d))} }

// NewArray3 is [NewArray] in three dimensions.
func NewArray3[T any](d Domain3) *Array3[T] { return &Array3[T]{engine.NewArray[T](engine.Domain(d))} }

// Get returns an element, which may be on any rank. In a block, that is its value when the phase
// began, changed only by the calling thread's updates. Outside blocks Get is collective. An index
// out of range panics.
func (a *Array[T]) Get(i int) T { return engine.Get[T](&a.store.Share, 0, 0, i) }

// Get returns an element.
func (a *Array2[T]) Get(i, j int) T { return engine.Get[T](&a.store.Share, 0, i, j) }

// Get returns an element.
func (a *Array3[T]) Get(i, j, k int) T { return engine.Get[T](&a.store.Share, i, j, k) }

// Set replaces an element, which may be on any rank. In a block, other threads see the new value
// when the phase has ended, and of several threads that set one element, that with the highest
// index wins. Outside blocks Set is collective.
func (a *Array[T]) Set(i int, v T) { a.store.Update(update.Set, 0, 0, i, v) }

// Set replaces an element.
func (a *Array2[T]) Set(i, j int, v T) { a.store.Update(update.Set, 0, i, j, v) }

// Set replaces an element.
func (a *Array3[T]) Set(i, j, k int, v T) { a.store.Update(update.Set, i, j, k, v) }

// At names an element for [Add], [Min] and [Max], which check the index.
func (a *Array[T]) At(i int) Elem[T] { return Elem[T]{a.store, 0, 0, i} }

// At names an element for [Add], [Min] and [Max], which check the index.
func (a *Array2[T]) At(i, j int) Elem[T] { return Elem[T]{a.store, 0, i, j} }

// At names an element for [Add], [Min] and [Max], which check the index.
func (a *Array3[T]) At(i, j, k int) Elem[T] { return Elem[T]{a.store, i, j, k} }

// Len returns the number of elements.
func (a *Array[T]) Len() int { return a.store.Share.Len() }

// Dims returns the length of each dimension.
func (a *Array2[T]) Dims() (n0, n1 int) { return a.Domain().Dims() }

// Dims returns the length of each dimension.
func (a *Array3[T]) Dims() (n0, n1, n2 int) { return a.Domain().Dims() }

// Domain returns the array's indices.
func (a *Array[T]) Domain() Domain { return Domain(a.store.Share.Domain()) }

// Domain returns the array's indices.
func (a *Array2[T]) Domain() Domain2 { return Domain2(a.store.Share.Domain()) }

// Domain returns the array's indices.
func (a *Array3[T]) Domain() Domain3 { return Domain3(a.store.Share.Domain()) }

// Gather returns a copy of the whole array on every rank. It must be called outside blocks.
func (a *Array[T]) Gather() []T { return element.As[T](collective.GatherAll(&a.store.Share)) }

// Gather returns a copy of the whole array on every rank, row-major.
func (a *Array2[T]) Gather() []T { return element.As[T](collective.GatherAll(&a.store.Share)) }

// Gather returns a copy of the whole array on every rank, row-major.
func (a *Array3[T]) Gather() []T { return element.As[T](collective.GatherAll(&a.store.Share)) }

// An Elem names one element of an array.
type Elem[T any] struct {
	store   *engine.Store[T]
	i, j, k int
}

// Integer is the integer types.
type Integer interface{ number.Integer }

// Ordered is the integer and floating-point types.
type Ordered interface{ number.Ordered }

// Number is the integer, floating-point and complex types.
type Number interface{ number.Number }

// Add adds v to an element. Additions take effect in order of thread index. T is a [Number] or
// a vector: an array or a struct of numbers of one type, such as [3]float64, which are added one by one.
func Add[T any](e Elem[T], v T) { e.store.Update(update.Add, e.i, e.j, e.k, v) }

// Min lowers an element to v, as Go's min does: a NaN wins, and -0 is below +0.
func Min[T Ordered](e Elem[T], v T) { e.store.Update(update.Min, e.i, e.j, e.k, v) }

// Max raises an element to v, as Go's max does: a NaN wins, and +0 is above -0.
func Max[T Ordered](e Elem[T], v T) { e.store.Update(update.Max, e.i, e.j, e.k, v) }

// Scan replaces each element by the sum of those before it, and returns the sum of all.
func Scan[T Integer](a *Array[T]) T { return collective.Scan(a.store) }

// Lists has a growable row of T for each index: a graph, a sparse matrix, buckets.
type Lists[T any] struct{ store *engine.Store[T] }

// NewLists returns empty rows, for the indices that [NewArray] would have.
func NewLists[T any](d Domain) *Lists[T] { return &Lists[T]{engine.NewLists[T](engine.Domain(d))} }

// Row returns a row. In a block it is read-only and valid until the phase
// ends; outside blocks it is a copy.
func (l *Lists[T]) Row(i int) []T { return slices.Clip(engine.Get[[]T](&l.store.Share, 0, 0, i)) }

// RowLen returns the length of a row. Unlike Row, it does not fetch the elements.
func (l *Lists[T]) RowLen(i int) int {
	return len(engine.Get[engine.Length](l.store.Share.Lengths(), 0, 0, i))
}

// SetRow replaces a row by a copy of row. Like Append, it takes effect in order of thread index.
func (l *Lists[T]) SetRow(i int, row []T) { l.store.Share.SetRow(i, element.ItemsOf(row)) }

// Append adds v to the end of a row. Appends take effect in order of thread index.
func (l *Lists[T]) Append(i int, v T) { l.store.Update(update.Append, 0, 0, i, v) }

// Clear empties every row. It must be called outside blocks.
func (l *Lists[T]) Clear() { l.store.Share.ClearRows() }

// Len returns the number of rows.
func (l *Lists[T]) Len() int { return l.store.Share.Len() }

// Domain returns the indices of the rows.
func (l *Lists[T]) Domain() Domain { return Domain(l.store.Share.Domain()) }
