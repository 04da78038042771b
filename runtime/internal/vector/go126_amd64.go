//go:build goexperiment.simd && !go1.27

package vector

import (
	"simd/archsimd"
	"unsafe"
)

// An Of is a vector of T. Each test of T's size below is decided when it is compiled.
type Of[T Float] struct{ bits archsimd.Float64x4 }

// Load returns the lanes from an element of a slice on, which the caller knows to exist.
func (Maker[T]) Load(first *T) Of[T] {
	return Of[T]{archsimd.LoadFloat64x4((*[4]float64)(unsafe.Pointer(first)))}
}

// Store is the inverse of Load.
func (a Of[T]) Store(first *T) { a.bits.Store((*[4]float64)(unsafe.Pointer(first))) }

// Load returns the vector.
func (s *Splat[T]) Load() Of[T] {
	return Of[T]{archsimd.LoadFloat64x4((*[4]float64)(unsafe.Pointer(s)))}
}

// Add returns a + b.
func (a Of[T]) Add(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{a.bits.Add(b.bits)}
	}
	return Of[T]{a.bits.AsFloat32x8().Add(b.bits.AsFloat32x8()).AsFloat64x4()}
}

// Sub returns a - b.
func (a Of[T]) Sub(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{a.bits.Sub(b.bits)}
	}
	return Of[T]{a.bits.AsFloat32x8().Sub(b.bits.AsFloat32x8()).AsFloat64x4()}
}

// Mul returns a * b.
func (a Of[T]) Mul(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{a.bits.Mul(b.bits)}
	}
	return Of[T]{a.bits.AsFloat32x8().Mul(b.bits.AsFloat32x8()).AsFloat64x4()}
}

// Div returns a / b.
func (a Of[T]) Div(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{a.bits.Div(b.bits)}
	}
	return Of[T]{a.bits.AsFloat32x8().Div(b.bits.AsFloat32x8()).AsFloat64x4()}
}

// Sqrt returns the square root of a.
func (a Of[T]) Sqrt() Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{a.bits.Sqrt()}
	}
	return Of[T]{a.bits.AsFloat32x8().Sqrt().AsFloat64x4()}
}

// Neg returns -a.
func (a Of[T]) Neg() Of[T] { return Of[T]{a.bits.AsUint64x4().Xor(signs[T]()).AsFloat64x4()} }

// Abs returns a without its sign.
func (a Of[T]) Abs() Of[T] { return Of[T]{a.bits.AsUint64x4().AndNot(signs[T]()).AsFloat64x4()} }

func signs[T Float]() archsimd.Uint64x4 {
	return archsimd.LoadUint64x4(&signBits[unsafe.Sizeof(T(0))/8])
}
