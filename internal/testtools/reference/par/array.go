package par

import "slices"

// The element types that Add, Min, Max and Scan take.
type (
	Integer interface {
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
	}
	Ordered interface {
		Integer | ~float32 | ~float64
	}
	Number interface {
		Integer | ~float32 | ~float64 | ~complex64 | ~complex128
	}
)

// A store is what arrays of all dimensions, and lists, have in common.
type store[T any] struct {
	box  box
	data []T
	lent bool // to the threads of a block, as slices
}

func newStore[T any](b box) store[T] {
	b.w.outside("making an array")
	return store[T]{box: b.whole(), data: make([]T, b.size())}
}

func (s *store[T]) at(x index) Elem[T] { return Elem[T]{s, s.box.offset(x)} }

// Gather returns a copy of all elements, in row-major order.
func (s *store[T]) Gather() []T {
	s.box.w.outside("Gather")
	return slices.Clone(s.data)
}

// An Elem names an element.
type Elem[T any] struct {
	s      *store[T]
	offset int
}

func (e Elem[T]) get() T { return read(e.s.box.w, e.address()) }

func (e Elem[T]) address() *T {
	if e.s.lent {
		panic("the array is lent")
	}
	return &e.s.data[e.offset]
}

func (e Elem[T]) update(change func(T) T) {
	update(e.s.box.w, e.address(), change)
}

func (e Elem[T]) set(v T) { e.update(func(T) T { return v }) }

func Add[T any](e Elem[T], v T)     { e.update(func(old T) T { return plus(old, v) }) }
func Min[T Ordered](e Elem[T], v T) { e.update(func(old T) T { return min(old, v) }) }
func Max[T Ordered](e Elem[T], v T) { e.update(func(old T) T { return max(old, v) }) }

// Scan replaces each element by the sum of those before it, and returns the total.
func Scan[T Integer](a *Array[T]) (total T) {
	a.box.w.outside("Scan")
	for i, v := range a.data {
		a.data[i] = total
		total += v
	}
	return total
}

// Arrays of one, two and three dimensions.
type (
	Array[T any]  struct{ store[T] }
	Array2[T any] struct{ store[T] }
	Array3[T any] struct{ store[T] }
)

func NewArray[T any](d Domain) *Array[T] { return &Array[T]{newStore[T](d.box)} }
func (a *Array[T]) At(i int) Elem[T]     { return a.at(index{i}) }
func (a *Array[T]) Get(i int) T          { return a.At(i).get() }
func (a *Array[T]) Set(i int, v T)       { a.At(i).set(v) }
func (a *Array[T]) Domain() Domain       { return Domain{a.box} }
func (a *Array[T]) Len() int             { return len(a.data) }

func NewArray2[T any](d Domain2) *Array2[T] { return &Array2[T]{newStore[T](d.box)} }
func (a *Array2[T]) At(i, j int) Elem[T]    { return a.at(index{i, j}) }
func (a *Array2[T]) Get(i, j int) T         { return a.At(i, j).get() }
func (a *Array2[T]) Set(i, j int, v T)      { a.At(i, j).set(v) }
func (a *Array2[T]) Domain() Domain2        { return Domain2{a.box} }
func (a *Array2[T]) Dims() (n0, n1 int)     { return a.Domain().Dims() }

func NewArray3[T any](d Domain3) *Array3[T] { return &Array3[T]{newStore[T](d.box)} }
func (a *Array3[T]) At(i, j, k int) Elem[T] { return a.at(index{i, j, k}) }
func (a *Array3[T]) Get(i, j, k int) T      { return a.At(i, j, k).get() }
func (a *Array3[T]) Set(i, j, k int, v T)   { a.At(i, j, k).set(v) }
func (a *Array3[T]) Domain() Domain3        { return Domain3{a.box} }
func (a *Array3[T]) Dims() (n0, n1, n2 int) { return a.Domain().Dims() }

// Lists is an array of slices, and Append an update like any other.
type Lists[T any] struct{ rows store[[]T] }

func NewLists[T any](d Domain) *Lists[T] { return &Lists[T]{newStore[[]T](d.box)} }
func (l *Lists[T]) Len() int             { return len(l.rows.data) }
func (l *Lists[T]) Domain() Domain       { return Domain{l.rows.box} }
func (l *Lists[T]) Row(i int) []T        { return slices.Clone(l.rows.at(index{i}).get()) }

func (l *Lists[T]) Append(i int, v T) {
	// Clipped, since threads' views of a row must not share spare capacity.
	l.rows.at(index{i}).update(func(row []T) []T { return append(slices.Clip(row), v) })
}

func (l *Lists[T]) RowLen(i int) int { return len(l.Row(i)) }

func (l *Lists[T]) SetRow(i int, row []T) { l.rows.at(index{i}).set(append([]T(nil), row...)) }

func (l *Lists[T]) Clear() {
	l.rows.box.w.outside("Clear")
	clear(l.rows.data)
}
