//go:build goexperiment.simd && !go1.28 && !amd64.v4

package vector

import (
	"simd/archsimd"
	"unsafe"
)

const size = 32

type (
	Float64s = archsimd.Float64x4
	Float32s = archsimd.Float32x8
	Int64s   = archsimd.Int64x4
	Int32s   = archsimd.Int32x8
	Mask64   = archsimd.Mask64x4
	Mask32   = archsimd.Mask32x8
)

func Enabled() bool { return archsimd.X86.AVX2() }

func all(x int64) Splat { return Splat{[...]int64{x, x, x, x}} }

func (Mask64Ops) Not(m Mask64) Mask64 { return m.ToInt64x4().Equal(Int64s{}) }
func (Mask32Ops) Not(m Mask32) Mask32 { return m.ToInt32x8().Equal(Int32s{}) }

func (Float64Ops) Broadcast(x float64) Float64s { return archsimd.BroadcastFloat64x4(x) }
func (Float32Ops) Broadcast(x float32) Float32s { return archsimd.BroadcastFloat32x8(x) }
func (Int64Ops) Broadcast(x int64) Int64s       { return archsimd.BroadcastInt64x4(x) }
func (Int32Ops) Broadcast(x int32) Int32s       { return archsimd.BroadcastInt32x8(x) }

// The processor's minimum depends on the order of its operands, which Go feels free to change.
// So Min clears the greater operand and joins the bits of what is left, which keeps a NaN and
// prefers -0. Max fills the lesser one and takes the common bits, and then has to restore a NaN.

func (Float64Ops) Min(a, b Float64s) Float64s {
	return a.AsInt64x4().AndNot(b.Less(a).ToInt64x4()).Or(b.AsInt64x4().AndNot(a.Less(b).ToInt64x4())).AsFloat64x4()
}

func (Float32Ops) Min(a, b Float32s) Float32s {
	return a.AsInt32x8().AndNot(b.Less(a).ToInt32x8()).Or(b.AsInt32x8().AndNot(a.Less(b).ToInt32x8())).AsFloat32x8()
}

func (Float64Ops) Max(a, b Float64s) Float64s {
	return a.AsInt64x4().Or(a.Less(b).ToInt64x4()).And(b.AsInt64x4().Or(b.Less(a).ToInt64x4())).Or(a.IsNaN().Or(b.IsNaN()).ToInt64x4()).AsFloat64x4()
}

func (Float32Ops) Max(a, b Float32s) Float32s {
	return a.AsInt32x8().Or(a.Less(b).ToInt32x8()).And(b.AsInt32x8().Or(b.Less(a).ToInt32x8())).Or(a.IsNaN().Or(b.IsNaN()).ToInt32x8()).AsFloat32x8()
}

func (Float64Ops) Bits(a Float64s) Int64s     { return a.AsInt64x4() }
func (Float32Ops) Bits(a Float32s) Int32s     { return a.AsInt32x8() }
func (Float64Ops) FromBits(a Int64s) Float64s { return a.AsFloat64x4() }
func (Float32Ops) FromBits(a Int32s) Float32s { return a.AsFloat32x8() }

func (Float64Ops) Floor(a Float64s) Float64s { return a.Floor() }
func (Float64Ops) Ceil(a Float64s) Float64s  { return a.Ceil() }
func (Float64Ops) Trunc(a Float64s) Float64s { return a.Trunc() }

// AVX2 converts no 64-bit integers. They go through the low bits of a float with a fixed exponent.
var (
	halfLane  = Int64Ops{}.All(32)
	lowBits   = Int64Ops{}.All(1<<32 - 1)
	lowBias   = Float64Ops{}.All(0x1p52)
	highBias  = Float64Ops{}.All(0x1p84 + 0x1p63)
	bothBias  = Float64Ops{}.All(0x1p84 + 0x1p63 + 0x1p52)
	wholeBias = Float64Ops{}.All(0x1p52 + 0x1p51)
	evenLanes = [8]uint32{0, 2, 4, 6}
)

func (Float64Ops) FromInts(a Int64s) Float64s {
	low := a.And(lowBits.Int64s()).Or(lowBias.Int64s()).AsFloat64x4()
	high := a.AsUint64x4().ShiftRight(halfLane.Int64s().AsUint64x4()).AsInt64x4().Xor(highBias.Int64s()).AsFloat64x4()
	return high.Sub(bothBias.Float64s()).Add(low)
}

func (Float64Ops) Ints(a Float64s) Int64s {
	return a.Trunc().Add(wholeBias.Float64s()).AsInt64x4().Sub(wholeBias.Int64s())
}

func (Float64Ops) Bits32(a Float64s) Int64s {
	return a.ConvertToFloat32().AsUint32x4().ExtendToUint64().AsInt64x4()
}

func (Float64Ops) FromBits32(a Int64s) Float64s { return lowHalves(a).AsFloat32x4().ConvertToFloat64() }

func lowHalves(a Int64s) archsimd.Int32x4 {
	return a.AsInt32x8().Permute(*(*archsimd.Uint32x8)(unsafe.Pointer(&evenLanes))).GetLo()
}

func (Int64Ops) Mul(a, b Int64s) Int64s {
	x, y, half := a.AsUint64x4(), b.AsUint64x4(), halfLane.Int64s().AsUint64x4()
	return mulLow(x.ShiftRight(half), y).Add(mulLow(x, y.ShiftRight(half))).ShiftLeft(half).Add(mulLow(x, y)).AsInt64x4()
}

func (Int64Ops) ShiftLeft(a, n Int64s) Int64s {
	return a.AsUint64x4().ShiftLeft(n.AsUint64x4()).AsInt64x4()
}
func (Int32Ops) ShiftLeft(a, n Int32s) Int32s {
	return a.AsUint32x8().ShiftLeft(n.AsUint32x8()).AsInt32x8()
}

func (Int64Ops) ShiftRight(a, n Int64s) Int64s {
	return a.AsUint64x4().ShiftRight(n.AsUint64x4()).AsInt64x4()
}

func (Int32Ops) ShiftRight(a, n Int32s) Int32s {
	return a.AsUint32x8().ShiftRight(n.AsUint32x8()).AsInt32x8()
}

func (Int64Ops) Load8(p Pointer) Int64s {
	return bytes4(p).AsUint8x16().ExtendLo4ToUint64().AsInt64x4()
}
func (Int32Ops) Load8(p Pointer) Int32s {
	return bytes8(p).AsUint8x16().ExtendLo8ToUint32().AsInt32x8()
}

func (Int64Ops) Load16(p Pointer) Int64s {
	return bytes8(p).AsUint16x8().ExtendLo4ToUint64().AsInt64x4()
}

func (Int32Ops) Load16(p Pointer) Int32s {
	return (*archsimd.Uint16x8)(p.To).ExtendToUint32().AsInt32x8()
}

func (Int64Ops) Load32(p Pointer) Int64s {
	return (*archsimd.Uint32x4)(p.To).ExtendToUint64().AsInt64x4()
}

func (Int64Ops) Store32(p Pointer, a Int64s) { *(*archsimd.Int32x4)(p.To) = lowHalves(a) }
func (Int64Ops) Store8(p Pointer, a Int64s)  { *(*int32)(p.To) = lowBytes(lowHalves(a)) }

func (Int32Ops) Store8(p Pointer, a Int32s) {
	*(*int32)(p.To) = lowBytes(a.GetLo())
	*(*int32)(unsafe.Add(p.To, 4)) = lowBytes(a.GetHi())
}

var everyFourth = [16]int8{0, 4, 8, 12}

func lowBytes(a archsimd.Int32x4) int32 {
	return a.AsInt8x16().PermuteOrZero(*(*archsimd.Int8x16)(unsafe.Pointer(&everyFourth))).AsInt32x4().GetElem(0)
}

func (Float64Ops) Load32(p Pointer) Float64s     { return (*archsimd.Float32x4)(p.To).ConvertToFloat64() }
func (Float64Ops) Store32(p Pointer, a Float64s) { *(*archsimd.Float32x4)(p.To) = a.ConvertToFloat32() }

func (Int64Ops) Gather(p Pointer, bytes Int64s) Int64s {
	at := lanes64(&bytes)
	return gather4(p.To, int(at[0]), int(at[1]), int(at[2]), int(at[3]))
}

func strided64(p unsafe.Pointer, stride int) Int64s { return gather4(p, 0, stride, 2*stride, 3*stride) }
func strided32(p unsafe.Pointer, stride int) Int32s { return strided8x32(p, stride) }

func pairs(p unsafe.Pointer, stride int) Int64s         { return twoPairs(p, stride) }
func storePairs(p unsafe.Pointer, stride int, a Int64s) { storeTwoPairs(p, stride, a) }

func (Int64Ops) Repeat(a Int64s, times, from int) Int64s {
	return a.AsInt32x8().Permute(*(*archsimd.Uint32x8)(unsafe.Pointer(&stairs64[times][from&15]))).AsInt64x4()
}

func (Int32Ops) Repeat(a Int32s, times, from int) Int32s {
	return a.Permute(*(*archsimd.Uint32x8)(unsafe.Pointer(&stairs32[times][from&15])))
}
