// Package number declares the kinds of number that the runtime can add and compare.
package number

import (
	"math"
	"unsafe"
)

// Integer is the types whose sums wrap, and so do not depend on their order.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Ordered is the types that have a least and a greatest value.
type Ordered interface{ Integer | ~float32 | ~float64 }

// Number is the types that can be added.
type Number interface {
	Ordered | ~complex64 | ~complex128
}

// Extremes returns the least and the greatest T, which for floats are infinite.
func Extremes[T Ordered]() (least, greatest T) {
	var zero T
	switch {
	case T(1)/2 != 0:
		return T(math.Inf(-1)), T(math.Inf(1))
	case zero-1 > 0:
		return 0, zero - 1
	}
	least = T(int64(-1) << (8*unsafe.Sizeof(zero) - 1))
	return least, least - 1
}
