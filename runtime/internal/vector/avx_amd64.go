//go:build goexperiment.simd && !go1.28

package vector

import (
	"simd/archsimd"
	"unsafe"
)

// This file has what AVX2 and AVX-512 share. portable.go says what each operation means.

func Leave() { archsimd.ClearAVXUpperBits() }

func (Mask64Ops) Bits(m Mask64) uint { return uint(m.ToBits()) }
func (Mask32Ops) Bits(m Mask32) uint { return uint(m.ToBits()) }

func (Float64Ops) Select(m Mask64, a, b Float64s) Float64s { return a.Merge(b, m) }
func (Float32Ops) Select(m Mask32, a, b Float32s) Float32s { return a.Merge(b, m) }
func (Int64Ops) Select(m Mask64, a, b Int64s) Int64s       { return a.Merge(b, m) }
func (Int32Ops) Select(m Mask32, a, b Int32s) Int32s       { return a.Merge(b, m) }

func (Float32Ops) FromInts(a Int32s) Float32s { return a.ConvertToFloat32() }
func (Float32Ops) Ints(a Float32s) Int32s     { return a.ConvertToInt32() }
func (Float64Ops) Round32(a Float64s) Float64s {
	return a.ConvertToFloat32().ConvertToFloat64()
}

func (Int32Ops) Mul(a, b Int32s) Int32s { return a.Mul(b) }

func (Int64Ops) LoadStrided(p Pointer, stride int) Int64s { return strided64(p.To, stride) }
func (Int32Ops) LoadStrided(p Pointer, stride int) Int32s { return strided32(p.To, stride) }

// gather4 returns the elements at four offsets.
func gather4(p unsafe.Pointer, a, b, c, d int) (all archsimd.Int64x4) {
	var half archsimd.Int64x2
	return all.SetLo(half.SetElem(0, *(*int64)(unsafe.Add(p, a))).SetElem(1, *(*int64)(unsafe.Add(p, b)))).
		SetHi(half.SetElem(0, *(*int64)(unsafe.Add(p, c))).SetElem(1, *(*int64)(unsafe.Add(p, d))))
}

func strided4x32(p unsafe.Pointer, stride int) (all archsimd.Int32x4) {
	return all.SetElem(0, *(*int32)(p)).SetElem(1, *(*int32)(unsafe.Add(p, stride))).
		SetElem(2, *(*int32)(unsafe.Add(p, 2*stride))).SetElem(3, *(*int32)(unsafe.Add(p, 3*stride)))
}

func strided8x32(p unsafe.Pointer, stride int) (all archsimd.Int32x8) {
	return all.SetLo(strided4x32(p, stride)).SetHi(strided4x32(unsafe.Add(p, 4*stride), stride))
}

// twoPairs returns the pair at p and the one some bytes after it.
func twoPairs(p unsafe.Pointer, bytes int) (all archsimd.Int64x4) {
	return all.SetLo(*(*archsimd.Int64x2)(p)).SetHi(*(*archsimd.Int64x2)(unsafe.Add(p, bytes)))
}

func storeTwoPairs(p unsafe.Pointer, bytes int, all archsimd.Int64x4) {
	*(*archsimd.Int64x2)(p) = all.GetLo()
	*(*archsimd.Int64x2)(unsafe.Add(p, bytes)) = all.GetHi()
}

// The pairs of the even lanes make one vector, and those of the odd lanes another.

func (Int64Ops) LoadPairs(p Pointer, stride int) (a, b Int64s) {
	even, odd := pairs(p.To, 2*stride), pairs(unsafe.Add(p.To, stride), 2*stride)
	return even.InterleaveLoGrouped(odd), even.InterleaveHiGrouped(odd)
}

func (Int64Ops) StorePairs(p Pointer, stride int, a, b Int64s) {
	storePairs(p.To, 2*stride, a.InterleaveLoGrouped(b))
	storePairs(unsafe.Add(p.To, stride), 2*stride, a.InterleaveHiGrouped(b))
}

func bytes4(p Pointer) (all archsimd.Uint32x4) { return all.SetElem(0, *(*uint32)(p.To)) }
func bytes8(p Pointer) (all archsimd.Uint64x2) { return all.SetElem(0, *(*uint64)(p.To)) }

// For each number of repeats, these have at k the halves of lane k/repeats, and that lane.
var stairs64, stairs32 = func() (wide [17][16 + Lanes64][2]uint32, narrow [17][16 + Lanes32]uint32) {
	for times := 1; times < len(wide); times++ {
		for k := range wide[times] {
			wide[times][k] = [2]uint32{uint32(k / times * 2), uint32(k/times*2 + 1)}
		}
		for k := range narrow[times] {
			narrow[times][k] = uint32(k / times)
		}
	}
	return wide, narrow
}()
