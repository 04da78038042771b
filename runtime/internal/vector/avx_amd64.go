//go:build goexperiment.simd && !go1.28

package vector

import "simd/archsimd"

// Enabled reports whether vectors are the processor's own.
func Enabled() bool { return archsimd.X86.AVX2() }

// Leave follows the last use of vectors. Scalar code is slow on some processors until then.
func Leave() { archsimd.ClearAVXUpperBits() }

// signBits is indexed by a type's size over eight.
var signBits = [2][4]uint64{
	{1<<63 | 1<<31, 1<<63 | 1<<31, 1<<63 | 1<<31, 1<<63 | 1<<31},
	{1 << 63, 1 << 63, 1 << 63, 1 << 63},
}
