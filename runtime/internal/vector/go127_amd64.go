//go:build goexperiment.simd && go1.27 && !go1.28

package vector

import (
	"simd/archsimd"
	"unsafe"
)

// An Of is a vector of T. Each test of T's size below is decided when it is compiled.
// The conversions take no instruction.
type Of[T Float] struct{ bits archsimd.Float64x4 }

// Load returns the lanes from an element of a slice on, which the caller knows to exist.
func (Maker[T]) Load(first *T) Of[T] {
	return Of[T]{archsimd.LoadFloat64x4Array((*[4]float64)(unsafe.Pointer(first)))}
}

// Store is the inverse of Load.
func (a Of[T]) Store(first *T) { a.bits.StoreArray((*[4]float64)(unsafe.Pointer(first))) }

// Load returns the vector.
func (s *Splat[T]) Load() Of[T] {
	return Of[T]{archsimd.LoadFloat64x4Array((*[4]float64)(unsafe.Pointer(s)))}
}

// Add returns a + b.
func (a Of[T]) Add(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{a.bits.Add(b.bits)}
	}
	x, y := a.bits.ToBits().ReshapeToUint32s().BitsToFloat32(), b.bits.ToBits().ReshapeToUint32s().BitsToFloat32()
	return Of[T]{x.Add(y).ToBits().ReshapeToUint64s().BitsToFloat64()}
}

// Sub returns a - b.
func (a Of[T]) Sub(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{a.bits.Sub(b.bits)}
	}
	x, y := a.bits.ToBits().ReshapeToUint32s().BitsToFloat32(), b.bits.ToBits().ReshapeToUint32s().BitsToFloat32()
	return Of[T]{x.Sub(y).ToBits().ReshapeToUint64s().BitsToFloat64()}
}

// Mul returns a * b.
func (a Of[T]) Mul(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{a.bits.Mul(b.bits)}
	}
	x, y := a.bits.ToBits().ReshapeToUint32s().BitsToFloat32(), b.bits.ToBits().ReshapeToUint32s().BitsToFloat32()
	return Of[T]{x.Mul(y).ToBits().ReshapeToUint64s().BitsToFloat64()}
}

// Div returns a / b.
func (a Of[T]) Div(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{a.bits.Div(b.bits)}
	}
	x, y := a.bits.ToBits().ReshapeToUint32s().BitsToFloat32(), b.bits.ToBits().ReshapeToUint32s().BitsToFloat32()
	return Of[T]{x.Div(y).ToBits().ReshapeToUint64s().BitsToFloat64()}
}

// Sqrt returns the square root of a.
func (a Of[T]) Sqrt() Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{a.bits.Sqrt()}
	}
	x := a.bits.ToBits().ReshapeToUint32s().BitsToFloat32()
	return Of[T]{x.Sqrt().ToBits().ReshapeToUint64s().BitsToFloat64()}
}

// Neg returns -a.
func (a Of[T]) Neg() Of[T] { return Of[T]{a.bits.ToBits().Xor(signs[T]()).BitsToFloat64()} }

// Abs returns a without its sign.
func (a Of[T]) Abs() Of[T] { return Of[T]{a.bits.ToBits().AndNot(signs[T]()).BitsToFloat64()} }

func signs[T Float]() archsimd.Uint64x4 {
	return archsimd.LoadUint64x4Array(&signBits[unsafe.Sizeof(T(0))/8])
}
