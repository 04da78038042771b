// Package vector owns arithmetic on several numbers at once, with the bits that each would
// get alone. It is the one place that names simd/archsimd, an experiment whose API differs
// between versions of Go. It knows 1.26 on amd64, and 1.27 on amd64 and arm64. Any other build
// gets the same API in plain Go, and [Enabled] tells callers that a scalar loop is faster there.
//
// A build has one width: 512 bits with GOAMD64=v4, 256 on any other amd64, and 128 on arm64.
// Callers count in [Lanes64] and [Lanes32], and so are the same for all.
//
// The vector types are archsimd's own. A method that all its targets have an instruction for, such as Add, Equal or
// And, is thus one instruction however large the calling function is. The other operations belong
// to empty types such as [Float64Ops], which package rt can hand on without a wrapper.
// Go inlines those at a cost of up to 240, but only 60 in a very large function.
//
// On some processors, a scalar float instruction between the first vector one and [Leave] costs
// a hundred cycles. Go emits one to shift all lanes by one count, so the shifts here take vectors.
//
// The code for 512 bits has been compared with scalar code in the Bochs emulator, and that for
// arm64 under qemu-user. Neither has been timed on a real processor, which is why 512 bits are not
// the default where a processor has them. CI only compiles AVX-512; to run it, test this package
// with GOAMD64=v4 GOEXPERIMENT=simd.
package vector

import (
	"math"
	"math/bits"
	"unsafe"
)

// The lanes of a vector of 64-bit numbers, and of 32-bit ones.
const Lanes64, Lanes32 = size / 8, size / 4

// With AVX-512, Go joins a load and two logical operations into an instruction that it then
// cannot assemble. Adding zero to the integers that come from memory keeps them apart.
const loadsApart = size == 64

// The operations on each type that are not its methods.
type (
	// Float64Ops has those on Float64s.
	Float64Ops struct{}
	// Float32Ops has those on Float32s.
	Float32Ops struct{}
	// Int64Ops has those on Int64s.
	Int64Ops struct{}
	// Int32Ops has those on Int32s.
	Int32Ops struct{}
	// Mask64Ops has those on Mask64.
	Mask64Ops struct{}
	// Mask32Ops has those on Mask32.
	Mask32Ops struct{}
)

// A Pointer is the address of the first lane's element. Nothing checks that the lanes' elements exist.
type Pointer struct{ To unsafe.Pointer }

// Plus returns the address some bytes further on.
func (p Pointer) Plus(bytes int) Pointer { return Pointer{unsafe.Add(p.To, bytes)} }

// A Splat is a vector that is kept in memory. Making it takes no vector instruction.
type Splat struct{ words [Lanes64]int64 }

// Float64s returns the vector.
func (s *Splat) Float64s() Float64s { return *(*Float64s)(unsafe.Pointer(s)) }

// Float32s returns the vector.
func (s *Splat) Float32s() Float32s { return *(*Float32s)(unsafe.Pointer(s)) }

// Int64s returns the vector.
func (s *Splat) Int64s() Int64s {
	if loadsApart {
		return Int64Ops{}.Load(Pointer{unsafe.Pointer(s)})
	}
	return *(*Int64s)(unsafe.Pointer(s))
}

// Int32s returns the vector.
func (s *Splat) Int32s() Int32s {
	if loadsApart {
		return Int32Ops{}.Load(Pointer{unsafe.Pointer(s)})
	}
	return *(*Int32s)(unsafe.Pointer(s))
}

// All returns x in every lane.
func (Int64Ops) All(x int64) Splat { return all(x) }

// All returns x in every lane.
func (Int32Ops) All(x int32) Splat { return all(int64(uint32(x)) * (1<<32 + 1)) }

// All returns x in every lane.
func (Float64Ops) All(x float64) Splat { return all(int64(math.Float64bits(x))) }

// All returns x in every lane.
func (Float32Ops) All(x float32) Splat { return all(int64(math.Float32bits(x)) * (1<<32 + 1)) }

var (
	signs64      = Int64Ops{}.All(math.MinInt64)
	signs32      = Int32Ops{}.All(math.MinInt32)
	magnitudes64 = Int64Ops{}.All(math.MaxInt64)
	magnitudes32 = Int32Ops{}.All(math.MaxInt32)
	laneNumbers  = [...]int64{0, 1, 2, 3, 4, 5, 6, 7}
)

// Lanes returns each lane's number.
func (Int64Ops) Lanes() Int64s { return *(*Int64s)(unsafe.Pointer(&laneNumbers)) }

// Neg returns -a.
func (f Float64Ops) Neg(a Float64s) Float64s { return f.FromBits(f.Bits(a).Xor(signs64.Int64s())) }

// Neg returns -a.
func (f Float32Ops) Neg(a Float32s) Float32s { return f.FromBits(f.Bits(a).Xor(signs32.Int32s())) }

// Abs returns a without its sign.
func (f Float64Ops) Abs(a Float64s) Float64s { return f.FromBits(f.Bits(a).And(magnitudes64.Int64s())) }

// Abs returns a without its sign.
func (f Float32Ops) Abs(a Float32s) Float32s { return f.FromBits(f.Bits(a).And(magnitudes32.Int32s())) }

// Any reports whether a lane is set.
func (o Mask64Ops) Any(m Mask64) bool { return o.Bits(m) != 0 }

// Any reports whether a lane is set.
func (o Mask32Ops) Any(m Mask32) bool { return o.Bits(m) != 0 }

// Load returns adjacent elements.
func (Float64Ops) Load(p Pointer) Float64s { return *(*Float64s)(p.To) }

// Load returns adjacent elements.
func (Float32Ops) Load(p Pointer) Float32s { return *(*Float32s)(p.To) }

// Load returns adjacent elements.
func (Int64Ops) Load(p Pointer) Int64s {
	if loadsApart {
		return (*Int64s)(p.To).Add(Int64s{})
	}
	return *(*Int64s)(p.To)
}

// Load returns adjacent elements.
func (Int32Ops) Load(p Pointer) Int32s {
	if loadsApart {
		return (*Int32s)(p.To).Add(Int32s{})
	}
	return *(*Int32s)(p.To)
}

// LoadAll returns one element in every lane. Unlike Broadcast, it never takes a scalar float instruction.
func (f Float64Ops) LoadAll(p Pointer) Float64s {
	return f.FromBits(Int64Ops{}.Broadcast(*(*int64)(p.To)))
}

// LoadAll returns one element in every lane.
func (f Float32Ops) LoadAll(p Pointer) Float32s {
	return f.FromBits(Int32Ops{}.Broadcast(*(*int32)(p.To)))
}

// Store is the inverse of Load.
func (Float64Ops) Store(p Pointer, a Float64s) { *(*Float64s)(p.To) = a }

// Store is the inverse of Load.
func (Float32Ops) Store(p Pointer, a Float32s) { *(*Float32s)(p.To) = a }

// Store is the inverse of Load.
func (Int64Ops) Store(p Pointer, a Int64s) { *(*Int64s)(p.To) = a }

// Store is the inverse of Load.
func (Int32Ops) Store(p Pointer, a Int32s) { *(*Int32s)(p.To) = a }

// Store16 stores the low 16 bits of each lane.
func (Int64Ops) Store16(p Pointer, a Int64s) { narrow[int16](p, lanes64(&a)[:]) }

// Store16 stores the low half of each lane.
func (Int32Ops) Store16(p Pointer, a Int32s) { narrow[int16](p, lanes32(&a)[:]) }

func narrow[T int8 | int16 | int32, L int32 | int64](p Pointer, lanes []L) {
	for k, x := range lanes {
		*(*T)(unsafe.Add(p.To, k*int(unsafe.Sizeof(T(0))))) = T(x)
	}
}

// StoreStrided stores the lanes that have a bit in some, each stride bytes after the one before.
func (Int64Ops) StoreStrided(p Pointer, stride int, a Int64s, some uint) {
	for some &= 1<<Lanes64 - 1; some != 0; some &= some - 1 {
		k := bits.TrailingZeros(some) % Lanes64
		*(*int64)(unsafe.Add(p.To, k*stride)) = lanes64(&a)[k]
	}
}

// StoreStrided stores the lanes that have a bit in some, each stride bytes after the one before.
func (Int32Ops) StoreStrided(p Pointer, stride int, a Int32s, some uint) {
	for some &= 1<<Lanes32 - 1; some != 0; some &= some - 1 {
		k := bits.TrailingZeros(some) % Lanes32
		*(*int32)(unsafe.Add(p.To, k*stride)) = lanes32(&a)[k]
	}
}

func lanes64(a *Int64s) *[Lanes64]int64 { return (*[Lanes64]int64)(unsafe.Pointer(a)) }

func lanes32(a *Int32s) *[Lanes32]int32 { return (*[Lanes32]int32)(unsafe.Pointer(a)) }
