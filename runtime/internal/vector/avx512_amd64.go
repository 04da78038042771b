//go:build goexperiment.simd && !go1.28 && amd64.v4

package vector

import (
	"simd/archsimd"
	"unsafe"
)

const size = 64

type (
	Float64s = archsimd.Float64x8
	Float32s = archsimd.Float32x16
	Int64s   = archsimd.Int64x8
	Int32s   = archsimd.Int32x16
	Mask64   = archsimd.Mask64x8
	Mask32   = archsimd.Mask32x16
)

func Enabled() bool { return archsimd.X86.AVX512() }

func all(x int64) Splat { return Splat{[...]int64{x, x, x, x, x, x, x, x}} }

func (Mask64Ops) Not(m Mask64) Mask64 { return m.ToInt64x8().Equal(Int64s{}) }
func (Mask32Ops) Not(m Mask32) Mask32 { return m.ToInt32x16().Equal(Int32s{}) }

func (Float64Ops) Broadcast(x float64) Float64s { return archsimd.BroadcastFloat64x8(x) }
func (Float32Ops) Broadcast(x float32) Float32s { return archsimd.BroadcastFloat32x16(x) }
func (Int64Ops) Broadcast(x int64) Int64s       { return archsimd.BroadcastInt64x8(x) }
func (Int32Ops) Broadcast(x int32) Int32s       { return archsimd.BroadcastInt32x16(x) }

// Min joins the bits of two choices, which differ only for zeros and NaNs. Max works as that of AVX2 does.
// Nothing may use AndNot: where Go joins it to another logical operation on 512 bits, it swaps the operands.

func (Float64Ops) Min(a, b Float64s) Float64s {
	return a.Merge(b, a.LessEqual(b)).AsInt64x8().Or(b.Merge(a, b.LessEqual(a)).AsInt64x8()).AsFloat64x8()
}

func (Float32Ops) Min(a, b Float32s) Float32s {
	return a.Merge(b, a.LessEqual(b)).AsInt32x16().Or(b.Merge(a, b.LessEqual(a)).AsInt32x16()).AsFloat32x16()
}

func (Float64Ops) Max(a, b Float64s) Float64s {
	return a.AsInt64x8().Or(a.Less(b).ToInt64x8()).And(b.AsInt64x8().Or(b.Less(a).ToInt64x8())).Or(a.IsNaN().Or(b.IsNaN()).ToInt64x8()).AsFloat64x8()
}

func (Float32Ops) Max(a, b Float32s) Float32s {
	return a.AsInt32x16().Or(a.Less(b).ToInt32x16()).And(b.AsInt32x16().Or(b.Less(a).ToInt32x16())).Or(a.IsNaN().Or(b.IsNaN()).ToInt32x16()).AsFloat32x16()
}

// A float may have come straight from memory: see loadsApart.

func (Float64Ops) Bits(a Float64s) Int64s     { return a.AsInt64x8().Add(Int64s{}) }
func (Float32Ops) Bits(a Float32s) Int32s     { return a.AsInt32x16().Add(Int32s{}) }
func (Float64Ops) FromBits(a Int64s) Float64s { return a.AsFloat64x8() }
func (Float32Ops) FromBits(a Int32s) Float32s { return a.AsFloat32x16() }

func (Float64Ops) Floor(a Float64s) Float64s { return a.FloorScaled(0) }
func (Float64Ops) Ceil(a Float64s) Float64s  { return a.CeilScaled(0) }
func (Float64Ops) Trunc(a Float64s) Float64s { return a.TruncScaled(0) }

func (Float64Ops) FromInts(a Int64s) Float64s { return a.ConvertToFloat64() }
func (Float64Ops) Ints(a Float64s) Int64s     { return a.ConvertToInt64() }

var evenLanes = [16]uint32{0, 2, 4, 6, 8, 10, 12, 14}

func (Float64Ops) Bits32(a Float64s) Int64s {
	return a.ConvertToFloat32().AsUint32x8().ExtendToUint64().AsInt64x8()
}

func (Float64Ops) FromBits32(a Int64s) Float64s { return lowHalves(a).AsFloat32x8().ConvertToFloat64() }

func lowHalves(a Int64s) archsimd.Int32x8 {
	return a.AsInt32x16().Permute(*(*archsimd.Uint32x16)(unsafe.Pointer(&evenLanes))).GetLo()
}

func (Int64Ops) Mul(a, b Int64s) Int64s { return a.Mul(b) }

func (Int64Ops) ShiftLeft(a, n Int64s) Int64s {
	return a.AsUint64x8().ShiftLeft(n.AsUint64x8()).AsInt64x8()
}
func (Int32Ops) ShiftLeft(a, n Int32s) Int32s {
	return a.AsUint32x16().ShiftLeft(n.AsUint32x16()).AsInt32x16()
}

func (Int64Ops) ShiftRight(a, n Int64s) Int64s {
	return a.AsUint64x8().ShiftRight(n.AsUint64x8()).AsInt64x8()
}

func (Int32Ops) ShiftRight(a, n Int32s) Int32s {
	return a.AsUint32x16().ShiftRight(n.AsUint32x16()).AsInt32x16()
}

func (Int64Ops) Load8(p Pointer) Int64s {
	return bytes8(p).AsUint8x16().ExtendLo8ToUint64().AsInt64x8()
}

func (Int32Ops) Load8(p Pointer) Int32s {
	return (*archsimd.Uint8x16)(p.To).ExtendToUint32().AsInt32x16()
}

func (Int64Ops) Load16(p Pointer) Int64s {
	return (*archsimd.Uint16x8)(p.To).ExtendToUint64().AsInt64x8()
}

func (Int32Ops) Load16(p Pointer) Int32s {
	return (*archsimd.Uint16x16)(p.To).ExtendToUint32().AsInt32x16()
}

func (Int64Ops) Load32(p Pointer) Int64s {
	return (*archsimd.Uint32x8)(p.To).ExtendToUint64().AsInt64x8()
}

func (Int64Ops) Store8(p Pointer, a Int64s)  { narrow[int8](p, lanes64(&a)[:]) }
func (Int64Ops) Store32(p Pointer, a Int64s) { *(*archsimd.Int32x8)(p.To) = lowHalves(a) }
func (Int32Ops) Store8(p Pointer, a Int32s)  { narrow[int8](p, lanes32(&a)[:]) }

func (Float64Ops) Load32(p Pointer) Float64s     { return (*archsimd.Float32x8)(p.To).ConvertToFloat64() }
func (Float64Ops) Store32(p Pointer, a Float64s) { *(*archsimd.Float32x8)(p.To) = a.ConvertToFloat32() }

func (Int64Ops) Gather(p Pointer, bytes Int64s) (all Int64s) {
	at := lanes64(&bytes)
	return all.SetLo(gather4(p.To, int(at[0]), int(at[1]), int(at[2]), int(at[3]))).
		SetHi(gather4(p.To, int(at[4]), int(at[5]), int(at[6]), int(at[7])))
}

func strided64(p unsafe.Pointer, stride int) (all Int64s) {
	return all.SetLo(gather4(p, 0, stride, 2*stride, 3*stride)).SetHi(gather4(p, 4*stride, 5*stride, 6*stride, 7*stride))
}

func strided32(p unsafe.Pointer, stride int) (all Int32s) {
	return all.SetLo(strided8x32(p, stride)).SetHi(strided8x32(unsafe.Add(p, 8*stride), stride))
}

func pairs(p unsafe.Pointer, stride int) (all Int64s) {
	return all.SetLo(twoPairs(p, stride)).SetHi(twoPairs(unsafe.Add(p, 2*stride), stride))
}

func storePairs(p unsafe.Pointer, stride int, a Int64s) {
	storeTwoPairs(p, stride, a.GetLo())
	storeTwoPairs(unsafe.Add(p, 2*stride), stride, a.GetHi())
}

func (Int64Ops) Repeat(a Int64s, times, from int) Int64s {
	return a.AsInt32x16().Permute(*(*archsimd.Uint32x16)(unsafe.Pointer(&stairs64[times][from&15]))).AsInt64x8()
}

func (Int32Ops) Repeat(a Int32s, times, from int) Int32s {
	return a.Permute(*(*archsimd.Uint32x16)(unsafe.Pointer(&stairs32[times][from&15])))
}
