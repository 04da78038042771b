//go:build goexperiment.simd && !go1.27 && !amd64.v4

package vector

import "simd/archsimd"

// mulLow multiplies the low halves of the lanes.
func mulLow(a, b archsimd.Uint64x4) archsimd.Uint64x4 {
	return a.AsUint32x8().MulEvenWiden(b.AsUint32x8())
}
