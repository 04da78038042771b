// Package vector owns arithmetic on several floats at once, with the bits that
// each would get alone. It is the one place that names simd/archsimd, an
// experiment whose API differs between versions of Go: there is a file for 1.26
// on amd64, and for 1.27 on amd64 and arm64. Any other build gets the same API in
// plain Go, and [Enabled] tells callers that a scalar loop is faster there.
package vector

import (
	"math"
	"unsafe"
)

// Float is the types of a vector's lanes.
type Float interface{ ~float32 | ~float64 }

// Bytes is the size of a vector.
const Bytes = 32

// A Maker makes vectors of T. It has methods, where functions would do, so that
// package rt can hand them on without a wrapper: each level of inlining leaves a
// no-op in a loop.
type Maker[T Float] struct{}

// A Splat is one value in every lane, kept in memory. Making it takes no vector
// instruction: a scalar one between the first of those and Leave can cost as much
// as a short loop.
type Splat[T Float] struct{ words [Bytes / 8]uint64 }

// All returns x in every lane.
func (Maker[T]) All(x T) (s Splat[T]) {
	word := math.Float64bits(float64(x))
	if unsafe.Sizeof(x) == 4 {
		word = uint64(math.Float32bits(float32(x))) * (1<<32 + 1)
	}
	s.words = [...]uint64{word, word, word, word}
	return s
}
