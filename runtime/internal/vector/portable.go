//go:build !goexperiment.simd || go1.28 || !(amd64 || (arm64 && go1.27))

package vector

import (
	"math"
	"unsafe"
)

// Enabled reports whether vectors are the processor's own.
func Enabled() bool { return false }

// Leave follows the last use of vectors.
func Leave() {}

// An Of is a vector of T.
type Of[T Float] struct{ lanes *[Bytes / 4]T }

func each[T Float](lane func(k int) T) Of[T] {
	v := Of[T]{new([Bytes / 4]T)}
	for k := range Bytes / int(unsafe.Sizeof(T(0))) {
		v.lanes[k] = lane(k)
	}
	return v
}

func lanesFrom[T Float](first *T) []T { return unsafe.Slice(first, Bytes/unsafe.Sizeof(*first)) }

// Load returns the lanes from an element of a slice on, which the caller knows to exist.
func (Maker[T]) Load(first *T) Of[T] { return each(func(k int) T { return lanesFrom(first)[k] }) }

// Store is the inverse of Load.
func (a Of[T]) Store(first *T) { copy(lanesFrom(first), a.lanes[:]) }

// Load returns the vector.
func (s *Splat[T]) Load() Of[T] { return Maker[T]{}.Load((*T)(unsafe.Pointer(s))) }

// Add returns a + b.
func (a Of[T]) Add(b Of[T]) Of[T] { return each(func(k int) T { return a.lanes[k] + b.lanes[k] }) }

// Sub returns a - b.
func (a Of[T]) Sub(b Of[T]) Of[T] { return each(func(k int) T { return a.lanes[k] - b.lanes[k] }) }

// Mul returns a * b.
func (a Of[T]) Mul(b Of[T]) Of[T] { return each(func(k int) T { return a.lanes[k] * b.lanes[k] }) }

// Div returns a / b.
func (a Of[T]) Div(b Of[T]) Of[T] { return each(func(k int) T { return a.lanes[k] / b.lanes[k] }) }

// Sqrt returns the square root of a.
func (a Of[T]) Sqrt() Of[T] { return each(func(k int) T { return T(math.Sqrt(float64(a.lanes[k]))) }) }

// Neg returns -a.
func (a Of[T]) Neg() Of[T] { return each(func(k int) T { return -a.lanes[k] }) }

// Abs returns a without its sign.
func (a Of[T]) Abs() Of[T] { return each(func(k int) T { return T(math.Abs(float64(a.lanes[k]))) }) }
