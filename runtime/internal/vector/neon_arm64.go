//go:build goexperiment.simd && go1.27 && !go1.28

package vector

import (
	"simd/archsimd"
	"unsafe"
)

// portable.go says what each operation means.

const size = 16

type (
	Float64s = archsimd.Float64x2
	Float32s = archsimd.Float32x4
	Int64s   = archsimd.Int64x2
	Int32s   = archsimd.Int32x4
	Mask64   = archsimd.Mask64x2
	Mask32   = archsimd.Mask32x4
)

// Enabled is true, since every arm64 has Neon.
func Enabled() bool { return true }

func Leave() {}

func all(x int64) Splat { return Splat{[...]int64{x, x}} }

func (Mask64Ops) Not(m Mask64) Mask64 { return m.Not() }
func (Mask32Ops) Not(m Mask32) Mask32 { return m.Not() }

func (Mask64Ops) Bits(m Mask64) uint {
	a := m.ToInt64x2()
	return uint(a.GetElem(0)&1 | a.GetElem(1)&2)
}

func (Mask32Ops) Bits(m Mask32) uint {
	a := m.ToInt32x4()
	return uint(a.GetElem(0)&1 | a.GetElem(1)&2 | a.GetElem(2)&4 | a.GetElem(3)&8)
}

func (Float64Ops) Broadcast(x float64) Float64s { return archsimd.BroadcastFloat64x2(x) }
func (Float32Ops) Broadcast(x float32) Float32s { return archsimd.BroadcastFloat32x4(x) }
func (Int64Ops) Broadcast(x int64) Int64s       { return archsimd.BroadcastInt64x2(x) }
func (Int32Ops) Broadcast(x int32) Int32s       { return archsimd.BroadcastInt32x4(x) }

func (Float64Ops) Select(m Mask64, a, b Float64s) Float64s { return a.IfElse(m, b) }
func (Float32Ops) Select(m Mask32, a, b Float32s) Float32s { return a.IfElse(m, b) }
func (Int64Ops) Select(m Mask64, a, b Int64s) Int64s       { return a.IfElse(m, b) }
func (Int32Ops) Select(m Mask32, a, b Int32s) Int32s       { return a.IfElse(m, b) }

func (Float64Ops) Min(a, b Float64s) Float64s { return a.Min(b) }
func (Float32Ops) Min(a, b Float32s) Float32s { return a.Min(b) }
func (Float64Ops) Max(a, b Float64s) Float64s { return a.Max(b) }
func (Float32Ops) Max(a, b Float32s) Float32s { return a.Max(b) }

func (Float64Ops) Bits(a Float64s) Int64s     { return a.ToBits().BitsToInt64() }
func (Float32Ops) Bits(a Float32s) Int32s     { return a.ToBits().BitsToInt32() }
func (Float64Ops) FromBits(a Int64s) Float64s { return a.ToBits().BitsToFloat64() }
func (Float32Ops) FromBits(a Int32s) Float32s { return a.ToBits().BitsToFloat32() }

func (Float64Ops) Floor(a Float64s) Float64s { return a.Floor() }
func (Float64Ops) Ceil(a Float64s) Float64s  { return a.Ceil() }
func (Float64Ops) Trunc(a Float64s) Float64s { return a.Trunc() }

func (Float64Ops) FromInts(a Int64s) Float64s { return a.ConvertToFloat64() }
func (Float32Ops) FromInts(a Int32s) Float32s { return a.ConvertToFloat32() }
func (Float64Ops) Ints(a Float64s) Int64s     { return a.ConvertToInt64() }
func (Float32Ops) Ints(a Float32s) Int32s     { return a.ConvertToInt32() }

func (Float64Ops) Round32(a Float64s) Float64s { return a.ConvertToFloat32().ConvertLo2ToFloat64() }

func (Float64Ops) Bits32(a Float64s) Int64s {
	return a.ConvertToFloat32().ToBits().ExtendLo2ToUint64().BitsToInt64()
}

func (Float64Ops) FromBits32(a Int64s) Float64s {
	return a.ToBits().TruncToUint32().BitsToFloat32().ConvertLo2ToFloat64()
}

func two(a, b int64) (all Int64s) { return all.SetElem(0, a).SetElem(1, b) }
func four(a, b, c, d int32) (all Int32s) {
	return all.SetElem(0, a).SetElem(1, b).SetElem(2, c).SetElem(3, d)
}

func (Int64Ops) Mul(a, b Int64s) Int64s {
	return two(a.GetElem(0)*b.GetElem(0), a.GetElem(1)*b.GetElem(1))
}

func (Int32Ops) Mul(a, b Int32s) Int32s { return a.Mul(b) }

// Neon shifts by the low byte of a count, and to the right if that is negative.

var longest64, longest32 = Int64Ops{}.All(64), Int32Ops{}.All(32)

func count64(n Int64s) Int64s {
	return n.IfElse(longest64.Int64s().ToBits().Greater(n.ToBits()), longest64.Int64s())
}
func count32(n Int32s) Int32s { return n.ToBits().Min(longest32.Int32s().ToBits()).BitsToInt32() }

func (Int64Ops) ShiftLeft(a, n Int64s) Int64s { return a.Shift(count64(n)) }
func (Int32Ops) ShiftLeft(a, n Int32s) Int32s { return a.Shift(count32(n)) }
func (Int64Ops) ShiftRight(a, n Int64s) Int64s {
	return a.ToBits().Shift(count64(n).Neg()).BitsToInt64()
}
func (Int32Ops) ShiftRight(a, n Int32s) Int32s {
	return a.ToBits().Shift(count32(n).Neg()).BitsToInt32()
}

func widenTwo[T uint8 | uint16 | uint32](s *[2]T) Int64s { return two(int64(s[0]), int64(s[1])) }

func widenFour[T uint8 | uint16](s *[4]T) Int32s {
	return four(int32(s[0]), int32(s[1]), int32(s[2]), int32(s[3]))
}

func (Int64Ops) Load8(p Pointer) Int64s  { return widenTwo((*[2]uint8)(p.To)) }
func (Int64Ops) Load16(p Pointer) Int64s { return widenTwo((*[2]uint16)(p.To)) }
func (Int64Ops) Load32(p Pointer) Int64s { return widenTwo((*[2]uint32)(p.To)) }
func (Int32Ops) Load8(p Pointer) Int32s  { return widenFour((*[4]uint8)(p.To)) }
func (Int32Ops) Load16(p Pointer) Int32s { return widenFour((*[4]uint16)(p.To)) }

func (Float64Ops) Load32(p Pointer) Float64s {
	var both archsimd.Uint64x2
	return both.SetElem(0, *(*uint64)(p.To)).ReshapeToUint32s().BitsToFloat32().ConvertLo2ToFloat64()
}

func (Float64Ops) Store32(p Pointer, a Float64s) {
	*(*uint64)(p.To) = a.ConvertToFloat32().ToBits().ReshapeToUint64s().GetElem(0)
}

func (Int64Ops) LoadStrided(p Pointer, stride int) Int64s {
	return two(*(*int64)(p.To), *(*int64)(unsafe.Add(p.To, stride)))
}

func (Int32Ops) LoadStrided(p Pointer, stride int) Int32s {
	return four(*(*int32)(p.To), *(*int32)(unsafe.Add(p.To, stride)), *(*int32)(unsafe.Add(p.To, 2*stride)), *(*int32)(unsafe.Add(p.To, 3*stride)))
}

func (Int64Ops) LoadPairs(p Pointer, stride int) (a, b Int64s) {
	first, second := *(*Int64s)(p.To), *(*Int64s)(unsafe.Add(p.To, stride))
	return first.InterleaveLo(second), first.InterleaveHi(second)
}

func (Int64Ops) StorePairs(p Pointer, stride int, a, b Int64s) {
	*(*Int64s)(p.To) = a.InterleaveLo(b)
	*(*Int64s)(unsafe.Add(p.To, stride)) = a.InterleaveHi(b)
}

func (Int64Ops) Gather(p Pointer, bytes Int64s) Int64s {
	return two(*(*int64)(unsafe.Add(p.To, bytes.GetElem(0))), *(*int64)(unsafe.Add(p.To, bytes.GetElem(1))))
}

func (Int64Ops) Store8(p Pointer, a Int64s)  { narrow[int8](p, lanes64(&a)[:]) }
func (Int64Ops) Store32(p Pointer, a Int64s) { narrow[int32](p, lanes64(&a)[:]) }
func (Int32Ops) Store8(p Pointer, a Int32s)  { narrow[int8](p, lanes32(&a)[:]) }

func (Int64Ops) Repeat(a Int64s, times, from int) Int64s {
	if from+1 == times {
		return a
	}
	return a.InterleaveLo(a)
}

func (Int32Ops) Repeat(a Int32s, times, from int) Int32s {
	at := lanes32(&a)
	return four(at[0], at[(from+1)/times&3], at[(from+2)/times&3], at[(from+3)/times&3])
}
