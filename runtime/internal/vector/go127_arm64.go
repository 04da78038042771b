//go:build goexperiment.simd && go1.27 && !go1.28

package vector

import (
	"simd/archsimd"
	"unsafe"
)

// Enabled reports whether vectors are the processor's own. Every arm64 has Neon.
func Enabled() bool { return true }

// Leave follows the last use of vectors.
func Leave() {}

// An Of is a vector of T, in two registers, so that generated code is the same for every processor.
// Each test of T's size below is decided when it is compiled. The conversions take no
// instruction, and are written out because helpers would make the methods too big to inline.
type Of[T Float] struct{ lo, hi archsimd.Uint64x2 }

// Load returns the lanes from an element of a slice on, which the caller knows to exist.
func (Maker[T]) Load(first *T) Of[T] {
	halves := (*[2][2]uint64)(unsafe.Pointer(first))
	return Of[T]{archsimd.LoadUint64x2Array(&halves[0]), archsimd.LoadUint64x2Array(&halves[1])}
}

// Store is the inverse of Load.
func (a Of[T]) Store(first *T) {
	halves := (*[2][2]uint64)(unsafe.Pointer(first))
	a.lo.StoreArray(&halves[0])
	a.hi.StoreArray(&halves[1])
}

// Load returns the vector.
func (s *Splat[T]) Load() Of[T] {
	half := archsimd.LoadUint64x2Array((*[2]uint64)(s.words[:]))
	return Of[T]{half, half}
}

// Add returns a + b.
func (a Of[T]) Add(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{
			a.lo.BitsToFloat64().Add(b.lo.BitsToFloat64()).ToBits(),
			a.hi.BitsToFloat64().Add(b.hi.BitsToFloat64()).ToBits(),
		}
	}
	return Of[T]{
		a.lo.ReshapeToUint32s().BitsToFloat32().Add(b.lo.ReshapeToUint32s().BitsToFloat32()).ToBits().ReshapeToUint64s(),
		a.hi.ReshapeToUint32s().BitsToFloat32().Add(b.hi.ReshapeToUint32s().BitsToFloat32()).ToBits().ReshapeToUint64s(),
	}
}

// Sub returns a - b.
func (a Of[T]) Sub(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{
			a.lo.BitsToFloat64().Sub(b.lo.BitsToFloat64()).ToBits(),
			a.hi.BitsToFloat64().Sub(b.hi.BitsToFloat64()).ToBits(),
		}
	}
	return Of[T]{
		a.lo.ReshapeToUint32s().BitsToFloat32().Sub(b.lo.ReshapeToUint32s().BitsToFloat32()).ToBits().ReshapeToUint64s(),
		a.hi.ReshapeToUint32s().BitsToFloat32().Sub(b.hi.ReshapeToUint32s().BitsToFloat32()).ToBits().ReshapeToUint64s(),
	}
}

// Mul returns a * b.
func (a Of[T]) Mul(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{
			a.lo.BitsToFloat64().Mul(b.lo.BitsToFloat64()).ToBits(),
			a.hi.BitsToFloat64().Mul(b.hi.BitsToFloat64()).ToBits(),
		}
	}
	return Of[T]{
		a.lo.ReshapeToUint32s().BitsToFloat32().Mul(b.lo.ReshapeToUint32s().BitsToFloat32()).ToBits().ReshapeToUint64s(),
		a.hi.ReshapeToUint32s().BitsToFloat32().Mul(b.hi.ReshapeToUint32s().BitsToFloat32()).ToBits().ReshapeToUint64s(),
	}
}

// Div returns a / b.
func (a Of[T]) Div(b Of[T]) Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{
			a.lo.BitsToFloat64().Div(b.lo.BitsToFloat64()).ToBits(),
			a.hi.BitsToFloat64().Div(b.hi.BitsToFloat64()).ToBits(),
		}
	}
	return Of[T]{
		a.lo.ReshapeToUint32s().BitsToFloat32().Div(b.lo.ReshapeToUint32s().BitsToFloat32()).ToBits().ReshapeToUint64s(),
		a.hi.ReshapeToUint32s().BitsToFloat32().Div(b.hi.ReshapeToUint32s().BitsToFloat32()).ToBits().ReshapeToUint64s(),
	}
}

// Sqrt returns the square root of a.
func (a Of[T]) Sqrt() Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{
			a.lo.BitsToFloat64().Sqrt().ToBits(),
			a.hi.BitsToFloat64().Sqrt().ToBits(),
		}
	}
	return Of[T]{
		a.lo.ReshapeToUint32s().BitsToFloat32().Sqrt().ToBits().ReshapeToUint64s(),
		a.hi.ReshapeToUint32s().BitsToFloat32().Sqrt().ToBits().ReshapeToUint64s(),
	}
}

// Neg returns -a.
func (a Of[T]) Neg() Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{
			a.lo.BitsToFloat64().Neg().ToBits(),
			a.hi.BitsToFloat64().Neg().ToBits(),
		}
	}
	return Of[T]{
		a.lo.ReshapeToUint32s().BitsToFloat32().Neg().ToBits().ReshapeToUint64s(),
		a.hi.ReshapeToUint32s().BitsToFloat32().Neg().ToBits().ReshapeToUint64s(),
	}
}

// Abs returns a without its sign.
func (a Of[T]) Abs() Of[T] {
	if unsafe.Sizeof(T(0)) == 8 {
		return Of[T]{
			a.lo.BitsToFloat64().Abs().ToBits(),
			a.hi.BitsToFloat64().Abs().ToBits(),
		}
	}
	return Of[T]{
		a.lo.ReshapeToUint32s().BitsToFloat32().Abs().ToBits().ReshapeToUint64s(),
		a.hi.ReshapeToUint32s().BitsToFloat32().Abs().ToBits().ReshapeToUint64s(),
	}
}
