// Package kit is the library that random programs call. It is rewritten along
// with them, so its helpers test inlining across packages.
package kit

import (
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/commopt/commopt/runtime/par"
)

// A Trace is what one rank of a program has observed.
type Trace struct {
	Lines []string
	Ticks *atomic.Int64 // shared by all ranks
}

// Note records a value. Floats print with all their bits, but for a NaN's.
func (t *Trace) Note(what string, value any) {
	t.Lines = append(t.Lines, fmt.Sprint(what, " = ", value))
}

// Tick returns x, with a side effect that has to happen once per call.
func (t *Trace) Tick(x int) int {
	t.Ticks.Add(int64(1 + Mix(x)%1000))
	return x
}

// A Cell is an element with fields and padding.
type Cell struct {
	K int32
	X float64
}

// An Entry is one of a sparse matrix.
type Entry[T any] struct {
	Column int32
	Value  T
}

// Mix scrambles x into a number that is not negative.
func Mix(x int) int {
	h := (uint64(x) + 1) * 0x9e3779b97f4a7c15
	return int((h ^ h>>29) * 0xbf58476d1ce4e5b9 >> 34)
}

// Mod is x modulo n, never negative.
func Mod(x, n int) int {
	if x %= n; x < 0 {
		return x + n
	}
	return x
}

// Hidden returns x, by a way that might give each rank another number.
func Hidden(x int) int {
	c := make(chan int, 1)
	c <- x
	return <-c
}

// Real makes floats of many magnitudes, whose sum depends on its order.
func Real(h int) float64 { return float64(h%2001-1000) / 7 * float64(int(1)<<(h%5*4)) }

// Swap exchanges two variables, which may be one.
func Swap(a, b *float64) { *a, *b = *b, *a }

// Halved leaves half of x, and returns what it was.
func Halved(x *float64) (old float64) {
	if old = *x; old > 0 {
		*x /= 2
	}
	return old
}

// Push changes a body, and returns its speed.
func (b *Body) Push(by float64) float64 {
	for k := range &b.V {
		b.V[k] += by
	}
	Halved(&b.X)
	return b.V[0]
}

// A Size has one length in the places where programs keep theirs.
type Size struct {
	Inner struct{ Zero, N int }
	Dims  [2]int
	Table []int
}

// NewSize returns that of a length.
func NewSize(n int) *Size {
	s := &Size{Dims: [2]int{1, n}, Table: make([]int, n)}
	s.Inner.N = n
	return s
}

// Len returns the length.
func (s *Size) Len() int { return s.Inner.N }

// Unit is never changed.
var Unit = NewSize(1)

// A Random is a stream of numbers.
type Random int

// Below returns the next one.
func (r *Random) Below(n int) int {
	*r = Random(Mix(int(*r)))
	return int(*r) % n
}

// Halve has two results.
func Halve(x int) (half int, odd bool) { return x >> 1, x&1 == 1 }

// Pick panics if table has no element k.
func Pick(table []int, k int) int { return table[k] }

// Table returns n numbers below limit.
func Table(n, limit int) []int {
	table := make([]int, n)
	for i := range table {
		table[i] = Mix(i+n) % limit
	}
	return table
}

// Owned is Table where this rank owns the index, and nonsense elsewhere.
func Owned(w *par.World, d par.Domain, limit int) []int {
	table := Table(d.Len(), limit)
	for i := range table {
		if d.Owner(i) != w.Rank() {
			table[i] = -1000 - w.Rank()
		}
	}
	return table
}

// Upto yields 0 to n-1.
func Upto(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for k := range n {
			if !yield(k) {
				return
			}
		}
	}
}

// Each calls f with 0 to n-1.
func Each(n int, f func(int)) {
	for k := range n {
		f(k)
	}
}

// Get is a.Get(i).
func Get[T any](a *par.Array[T], i int) T { return a.Get(i) }

// A Vector hides an array in a generic type.
type Vector[T any] struct{ data *par.Array[T] }

// Wrap returns the vector of a's elements.
func Wrap[T any](a *par.Array[T]) Vector[T] { return Vector[T]{a} }

// Get reads an element.
func (v Vector[T]) Get(i int) T { return v.data.Get(i) }

// Set writes an element.
func (v Vector[T]) Set(i int, x T) { v.data.Set(i, x) }

// Filled returns an array whose elements value makes from scrambled indices.
func Filled[T any](d par.Domain, salt int, value func(h int) T) *par.Array[T] {
	a := par.NewArray[T](d)
	par.For(d, func(i int) { a.Set(i, value(Mix(salt+i))) })
	return a
}

// Ints returns a Block array of n numbers from 0 to 40.
func Ints(w *par.World, n int) *par.Array[int] {
	return Filled(par.Block(w, n), n, func(h int) int { return h % 41 })
}

// Filled2 is Filled in two dimensions.
func Filled2[T any](d par.Domain2, salt int, value func(h int) T) *par.Array2[T] {
	a := par.NewArray2[T](d)
	par.For2(d, func(i, j int) { a.Set(i, j, value(Mix(salt+i<<8+j))) })
	return a
}

// Filled3 is Filled in three dimensions.
func Filled3[T any](d par.Domain3, salt int, value func(h int) T) *par.Array3[T] {
	a := par.NewArray3[T](d)
	par.For3(d, func(i, j, k int) { a.Set(i, j, k, value(Mix(salt+i<<16+j<<8+k))) })
	return a
}

// FilledLists returns rows of up to three elements.
func FilledLists[T any](d par.Domain, salt int, value func(h int) T) *par.Lists[T] {
	l := par.NewLists[T](d)
	par.For(d, func(i int) {
		for k := range Mix(salt+i) % 4 {
			l.Append(i, value(Mix(salt+i<<8+k)))
		}
	})
	return l
}

// Rows copies l, outside a block.
func Rows[T any](l *par.Lists[T]) (rows [][]T) {
	for i := range l.Len() {
		rows = append(rows, l.Row(i))
	}
	return rows
}

// Head returns the start of a row, so that copies of copies stay short.
func Head[T any](row []T) []T { return row[:min(len(row), 3)] }

// Count returns the number of elements in l, outside a block.
func Count[T any](l *par.Lists[T]) (n int) {
	for i := range l.Len() {
		n += l.RowLen(i)
	}
	return n
}

// Rotate is a library's routine, which takes a slice.
func Rotate[T par.Number](s []T) {
	for k := 1; k < len(s); k++ {
		s[k-1], s[k] = s[k], s[k-1]
	}
}
