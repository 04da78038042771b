//go:build !goexperiment.simd || go1.28 || !(amd64 || (arm64 && go1.27))

package vector

import (
	"math"
	"unsafe"
)

// This file says what each operation means. The others do the same with the processor's instructions.

const size = 32

// Enabled reports whether vectors are the processor's own.
func Enabled() bool { return false }

// Leave follows the last use of vectors. No float stays in a register across it.
func Leave() {}

func all(x int64) Splat { return Splat{[...]int64{x, x, x, x}} }

type (
	// Float64s is a vector. Its methods are Add, Sub, Mul, Div, Sqrt, Equal, Greater and GreaterEqual.
	Float64s = of[float64]
	// Float32s is like Float64s.
	Float32s = of[float32]
	// Int64s is a vector. Its methods are Add, Sub, And, Or, Xor, Equal and Greater.
	Int64s = of[int64]
	// Int32s is like Int64s.
	Int32s = of[int32]
	// Mask64 has a truth for each lane of 64 bits. Its methods are And and Or.
	Mask64 = mask
	// Mask32 is like Mask64.
	Mask32 = mask
)

type number interface {
	int32 | int64 | float32 | float64
}

type of[T number] struct{ bytes [size]byte }

type mask uint

func count[T number]() int { return size / int(unsafe.Sizeof(T(0))) }

func (a of[T]) at(k int) T { return unsafe.Slice((*T)(unsafe.Pointer(&a)), count[T]())[k] }

//go:noinline
func each[T number](lane func(k int) T) (a of[T]) {
	for k := range count[T]() {
		unsafe.Slice((*T)(unsafe.Pointer(&a)), count[T]())[k] = lane(k)
	}
	return a
}

//go:noinline
func (a of[T]) with(b of[T], op func(x, y T) T) of[T] {
	return each(func(k int) T { return op(a.at(k), b.at(k)) })
}

//go:noinline
func (a of[T]) test(b of[T], holds func(x, y T) bool) (m mask) {
	for k := range count[T]() {
		if holds(a.at(k), b.at(k)) {
			m |= 1 << k
		}
	}
	return m
}

func (a of[T]) Add(b of[T]) of[T] { return a.with(b, func(x, y T) T { return x + y }) }
func (a of[T]) Sub(b of[T]) of[T] { return a.with(b, func(x, y T) T { return x - y }) }
func (a of[T]) Mul(b of[T]) of[T] { return a.with(b, func(x, y T) T { return x * y }) }
func (a of[T]) Div(b of[T]) of[T] { return a.with(b, func(x, y T) T { return x / y }) }
func (a of[T]) Sqrt() of[T]       { return a.with(a, func(x, _ T) T { return T(math.Sqrt(float64(x))) }) }

func (a of[T]) And(b of[T]) of[T] { return a.with(b, func(x, y T) T { return T(int64(x) & int64(y)) }) }
func (a of[T]) Or(b of[T]) of[T]  { return a.with(b, func(x, y T) T { return T(int64(x) | int64(y)) }) }
func (a of[T]) Xor(b of[T]) of[T] { return a.with(b, func(x, y T) T { return T(int64(x) ^ int64(y)) }) }

func (a of[T]) Equal(b of[T]) mask        { return a.test(b, func(x, y T) bool { return x == y }) }
func (a of[T]) Greater(b of[T]) mask      { return a.test(b, func(x, y T) bool { return x > y }) }
func (a of[T]) GreaterEqual(b of[T]) mask { return a.test(b, func(x, y T) bool { return x >= y }) }

func (m mask) And(n mask) mask { return m & n }
func (m mask) Or(n mask) mask  { return m | n }

// Not returns the other lanes.
func (Mask64Ops) Not(m Mask64) Mask64 { return m ^ (1<<Lanes64 - 1) }

// Not returns the other lanes.
func (Mask32Ops) Not(m Mask32) Mask32 { return m ^ (1<<Lanes32 - 1) }

// Bits has a bit for each lane, the lowest for the first.
func (Mask64Ops) Bits(m Mask64) uint { return uint(m) }

// Bits has a bit for each lane, the lowest for the first.
func (Mask32Ops) Bits(m Mask32) uint { return uint(m) }

func broadcast[T number](x T) of[T] { return each(func(int) T { return x }) }

// Broadcast returns x in every lane.
func (Float64Ops) Broadcast(x float64) Float64s { return broadcast(x) }

// Broadcast returns x in every lane.
func (Float32Ops) Broadcast(x float32) Float32s { return broadcast(x) }

// Broadcast returns x in every lane.
func (Int64Ops) Broadcast(x int64) Int64s { return broadcast(x) }

// Broadcast returns x in every lane.
func (Int32Ops) Broadcast(x int32) Int32s { return broadcast(x) }

func choose[T number](m mask, a, b of[T]) of[T] {
	return each(func(k int) T { return [...]T{b.at(k), a.at(k)}[m>>k&1] })
}

// Select returns a where m is set, and b elsewhere.
func (Float64Ops) Select(m Mask64, a, b Float64s) Float64s { return choose(m, a, b) }

// Select returns a where m is set, and b elsewhere.
func (Float32Ops) Select(m Mask32, a, b Float32s) Float32s { return choose(m, a, b) }

// Select returns a where m is set, and b elsewhere.
func (Int64Ops) Select(m Mask64, a, b Int64s) Int64s { return choose(m, a, b) }

// Select returns a where m is set, and b elsewhere.
func (Int32Ops) Select(m Mask32, a, b Int32s) Int32s { return choose(m, a, b) }

func (a of[T]) least(b of[T]) of[T]    { return a.with(b, func(x, y T) T { return min(x, y) }) }
func (a of[T]) greatest(b of[T]) of[T] { return a.with(b, func(x, y T) T { return max(x, y) }) }

// Min is Go's min: a NaN wins, and -0 is below 0.
func (Float64Ops) Min(a, b Float64s) Float64s { return a.least(b) }

// Min is Go's min.
func (Float32Ops) Min(a, b Float32s) Float32s { return a.least(b) }

// Max is Go's max.
func (Float64Ops) Max(a, b Float64s) Float64s { return a.greatest(b) }

// Max is Go's max.
func (Float32Ops) Max(a, b Float32s) Float32s { return a.greatest(b) }

// Bits is math.Float64bits.
func (Float64Ops) Bits(a Float64s) Int64s { return Int64s(a) }

// Bits is math.Float32bits.
func (Float32Ops) Bits(a Float32s) Int32s { return Int32s(a) }

// FromBits is the inverse of Bits.
func (Float64Ops) FromBits(a Int64s) Float64s { return Float64s(a) }

// FromBits is the inverse of Bits.
func (Float32Ops) FromBits(a Int32s) Float32s { return Float32s(a) }

// Floor rounds down.
func (Float64Ops) Floor(a Float64s) Float64s {
	return each(func(k int) float64 { return math.Floor(a.at(k)) })
}

// Ceil rounds up.
func (Float64Ops) Ceil(a Float64s) Float64s {
	return each(func(k int) float64 { return math.Ceil(a.at(k)) })
}

// Trunc rounds towards zero.
func (Float64Ops) Trunc(a Float64s) Float64s {
	return each(func(k int) float64 { return math.Trunc(a.at(k)) })
}

func convert[To, From number](a of[From]) of[To] { return each(func(k int) To { return To(a.at(k)) }) }

// FromInts converts integers.
func (Float64Ops) FromInts(a Int64s) Float64s { return convert[float64](a) }

// FromInts converts integers.
func (Float32Ops) FromInts(a Int32s) Float32s { return convert[float32](a) }

// Ints converts to integers, which have to be below 2⁵¹ in magnitude.
func (Float64Ops) Ints(a Float64s) Int64s { return convert[int64](a) }

// Ints converts to integers, which have to fit.
func (Float32Ops) Ints(a Float32s) Int32s { return convert[int32](a) }

// Round32 rounds to the nearest float32.
func (f Float64Ops) Round32(a Float64s) Float64s { return f.FromBits32(f.Bits32(a)) }

// Bits32 is math.Float32bits of the nearest float32.
func (Float64Ops) Bits32(a Float64s) Int64s {
	return each(func(k int) int64 { return int64(math.Float32bits(float32(a.at(k)))) })
}

// FromBits32 is the inverse of Bits32. It ignores the high half of each lane.
func (Float64Ops) FromBits32(a Int64s) Float64s {
	return each(func(k int) float64 { return float64(math.Float32frombits(uint32(a.at(k)))) })
}

// Mul returns a * b.
func (Int64Ops) Mul(a, b Int64s) Int64s { return a.Mul(b) }

// Mul returns a * b.
func (Int32Ops) Mul(a, b Int32s) Int32s { return a.Mul(b) }

// ShiftLeft takes its counts as unsigned.
func (Int64Ops) ShiftLeft(a, n Int64s) Int64s {
	return a.with(n, func(x, n int64) int64 { return x << uint64(n) })
}

// ShiftLeft takes its counts as unsigned.
func (Int32Ops) ShiftLeft(a, n Int32s) Int32s {
	return a.with(n, func(x, n int32) int32 { return x << uint32(n) })
}

// ShiftRight shifts zeros in.
func (Int64Ops) ShiftRight(a, n Int64s) Int64s {
	return a.with(n, func(x, n int64) int64 { return int64(uint64(x) >> uint64(n)) })
}

// ShiftRight shifts zeros in.
func (Int32Ops) ShiftRight(a, n Int32s) Int32s {
	return a.with(n, func(x, n int32) int32 { return int32(uint32(x) >> uint32(n)) })
}

func load[To number, From uint8 | uint16 | uint32 | number](p Pointer, stride int) of[To] {
	return each(func(k int) To { return To(*(*From)(p.Plus(k * stride).To)) })
}

// Load8 returns adjacent uint8s.
func (Int64Ops) Load8(p Pointer) Int64s { return load[int64, uint8](p, 1) }

// Load16 returns adjacent uint16s.
func (Int64Ops) Load16(p Pointer) Int64s { return load[int64, uint16](p, 2) }

// Load32 returns adjacent uint32s.
func (Int64Ops) Load32(p Pointer) Int64s { return load[int64, uint32](p, 4) }

// Load8 returns adjacent uint8s.
func (Int32Ops) Load8(p Pointer) Int32s { return load[int32, uint8](p, 1) }

// Load16 returns adjacent uint16s.
func (Int32Ops) Load16(p Pointer) Int32s { return load[int32, uint16](p, 2) }

// Store8 stores the low byte of each lane.
func (Int64Ops) Store8(p Pointer, a Int64s) { narrow[int8](p, lanes64(&a)[:]) }

// Store8 stores the low byte of each lane.
func (Int32Ops) Store8(p Pointer, a Int32s) { narrow[int8](p, lanes32(&a)[:]) }

// Store32 stores the low half of each lane.
func (Int64Ops) Store32(p Pointer, a Int64s) { narrow[int32](p, lanes64(&a)[:]) }

// Load32 returns adjacent float32s.
func (Float64Ops) Load32(p Pointer) Float64s { return load[float64, float32](p, 4) }

// Store32 is the inverse of Load32.
func (f Float64Ops) Store32(p Pointer, a Float64s) { Int64Ops{}.Store32(p, f.Bits32(a)) }

// LoadStrided returns elements that are stride bytes apart.
func (Int64Ops) LoadStrided(p Pointer, stride int) Int64s { return load[int64, int64](p, stride) }

// LoadStrided returns elements that are stride bytes apart.
func (Int32Ops) LoadStrided(p Pointer, stride int) Int32s { return load[int32, int32](p, stride) }

// LoadPairs is LoadStrided of p and of the element after it.
func (o Int64Ops) LoadPairs(p Pointer, stride int) (a, b Int64s) {
	return o.LoadStrided(p, stride), o.LoadStrided(p.Plus(8), stride)
}

// StorePairs is the inverse of LoadPairs.
func (o Int64Ops) StorePairs(p Pointer, stride int, a, b Int64s) {
	o.StoreStrided(p, stride, a, math.MaxUint)
	o.StoreStrided(p.Plus(8), stride, b, math.MaxUint)
}

// Gather returns the elements that are some bytes after p.
func (Int64Ops) Gather(p Pointer, bytes Int64s) Int64s {
	return each(func(k int) int64 { return *(*int64)(p.Plus(int(bytes.at(k))).To) })
}

// Repeat gives lane k what a has in lane (from+k)/times. From is less than times, which is at most 16.
func (Int64Ops) Repeat(a Int64s, times, from int) Int64s {
	return each(func(k int) int64 { return a.at((from + k) / times) })
}

// Repeat is that of 64-bit lanes.
func (Int32Ops) Repeat(a Int32s, times, from int) Int32s {
	return each(func(k int) int32 { return a.at((from + k) / times) })
}
