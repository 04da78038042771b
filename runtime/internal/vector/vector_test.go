package vector

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"
)

// COMMOPT_TEST_VECTORS=1 says that this toolchain, build and processor have vector instructions.
func TestEnabled(t *testing.T) {
	if os.Getenv("COMMOPT_TEST_VECTORS") == "" {
		t.Skip("set COMMOPT_TEST_VECTORS=1")
	}
	if !Enabled() {
		t.Error("this build has no vectors")
	}
}

var (
	f64 Float64Ops
	f32 Float32Ops
	i64 Int64Ops
	i32 Int32Ops
	m64 Mask64Ops
	m32 Mask32Ops
)

func skipWithoutInstructions(t *testing.T) {
	if !Enabled() && unsafe.Sizeof(*new(Mask64)) >= size {
		t.Skip("this processor lacks the build's instructions")
	}
}

func pointer[T any](first *T) Pointer { return Pointer{unsafe.Pointer(first)} }

type lane interface {
	int32 | int64 | float32 | float64
}

// An operation takes and gives the bytes of vectors, so that its steps stay in registers.
type operation[T lane] struct {
	name   string
	vector func(to, a, b Pointer)
	scalar func(a, b T) T
}

func testOperations[T lane](t *testing.T, special []T, operations []operation[T]) {
	skipWithoutInstructions(t)
	rng := rand.New(rand.NewPCG(1, 2))
	value := func() T {
		bits := rng.Uint64()
		return []T{special[rng.IntN(len(special))], *(*T)(unsafe.Pointer(&bits)), T(rng.NormFloat64() * 3)}[rng.IntN(3)]
	}
	lanes := size / int(unsafe.Sizeof(T(0)))
	for _, op := range operations {
		for range 500 {
			// The lanes are not aligned, and have a neighbour on each side that must stay.
			a, b, got := make([]T, lanes+2), make([]T, lanes+2), make([]T, lanes+2)
			for k := range a {
				a[k], b[k], got[k] = value(), value(), 7
			}
			op.vector(pointer(&got[1]), pointer(&a[1]), pointer(&b[1]))
			Leave()
			for k, x := range got {
				want := op.scalar(a[k], b[k])
				if k == 0 || k > lanes {
					want = 7
				}
				if (x != want || math.Signbit(float64(x)) != math.Signbit(float64(want))) && (!math.IsNaN(float64(x)) || !math.IsNaN(float64(want))) {
					t.Fatalf("%s of %v and %v is %v in lane %d, want %v", op.name, a[k], b[k], x, k-1, want)
				}
			}
		}
	}
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func TestFloat64s(t *testing.T) {
	type V = Float64s
	op := func(name string, vector func(a, b V) V, scalar func(a, b float64) float64) operation[float64] {
		return operation[float64]{name, func(to, a, b Pointer) { f64.Store(to, vector(f64.Load(a), f64.Load(b))) }, scalar}
	}
	tenth, limit := f64.All(0.1), f64.All(0x1p51)
	testOperations(t, []float64{0, math.Copysign(0, -1), 1, -0.5, math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN(), 5e-324, 1e-40, 0x1p51 - 1, 1 - 0x1p51}, []operation[float64]{
		op("a*b + a, not fused", func(a, b V) V { return a.Mul(b).Add(a) }, func(a, b float64) float64 { return float64(a*b) + a }),
		op("(a-0.1) / b", func(a, b V) V { return a.Sub(tenth.Float64s()).Div(b) }, func(a, b float64) float64 { return (a - 0.1) / b }),
		op("a - 0.3", func(a, _ V) V { return a.Sub(f64.Broadcast(0.3)) }, func(a, _ float64) float64 { return a - 0.3 }),
		op("-a", func(a, _ V) V { return f64.Neg(a) }, func(a, _ float64) float64 { return -a }),
		op("√|a|", func(a, _ V) V { return f64.Abs(a).Sqrt() }, func(a, _ float64) float64 { return math.Sqrt(math.Abs(a)) }),
		op("min", f64.Min, func(a, b float64) float64 { return min(a, b) }),
		op("max", f64.Max, func(a, b float64) float64 { return max(a, b) }),
		op("floor", func(a, _ V) V { return f64.Floor(a) }, func(a, _ float64) float64 { return math.Floor(a) }),
		op("ceil", func(a, _ V) V { return f64.Ceil(a) }, func(a, _ float64) float64 { return math.Ceil(a) }),
		op("trunc", func(a, _ V) V { return f64.Trunc(a) }, func(a, _ float64) float64 { return math.Trunc(a) }),
		op("float32", func(a, _ V) V { return f64.Round32(a) }, func(a, _ float64) float64 { return float64(float32(a)) }),
		op("float32's bits", func(a, _ V) V { return f64.FromBits(f64.Bits32(a)) }, func(a, _ float64) float64 {
			return math.Float64frombits(uint64(math.Float32bits(float32(a))))
		}),
		op("from float32's bits", func(a, _ V) V { return f64.FromBits32(f64.Bits(a)) }, func(a, _ float64) float64 {
			return float64(math.Float32frombits(uint32(math.Float64bits(a))))
		}),
		op("from int", func(a, _ V) V { return f64.FromInts(f64.Bits(a)) }, func(a, _ float64) float64 { return float64(int64(math.Float64bits(a))) }),
		op("to int", func(a, b V) V { return f64.Select(limit.Float64s().Greater(f64.Abs(a)), f64.FromInts(f64.Ints(a)), b) },
			func(a, b float64) float64 { return pick(math.Abs(a) < 0x1p51, float64(int64(a)), b) }),
		op("!(a <= b)", func(a, b V) V { return f64.Select(m64.Not(b.GreaterEqual(a)), a, b) }, func(a, b float64) float64 { return pick(a <= b, b, a) }),
		op("a != b", func(a, b V) V { return f64.Select(m64.Not(a.Equal(b)), a, b) }, func(a, b float64) float64 { return pick(a != b, a, b) }),
		op("a == b || a > b", func(a, b V) V { return f64.Select(a.Equal(b).Or(a.Greater(b)).And(a.GreaterEqual(b)), a, b) },
			func(a, b float64) float64 { return pick(a >= b, a, b) }),
	})
}

func TestFloat32s(t *testing.T) {
	type V = Float32s
	op := func(name string, vector func(a, b V) V, scalar func(a, b float32) float32) operation[float32] {
		return operation[float32]{name, func(to, a, b Pointer) { f32.Store(to, vector(f32.Load(a), f32.Load(b))) }, scalar}
	}
	tenth, limit, inf := f32.All(0.1), f32.All(0x1p31), float32(math.Inf(1))
	testOperations(t, []float32{0, float32(math.Copysign(0, -1)), 1, inf, -inf, float32(math.NaN()), 1e-45}, []operation[float32]{
		op("a*b + a, not fused", func(a, b V) V { return a.Mul(b).Add(a) }, func(a, b float32) float32 { return float32(a*b) + a }),
		op("(a-0.1) / b", func(a, b V) V { return a.Sub(tenth.Float32s()).Div(b) }, func(a, b float32) float32 { return (a - 0.1) / b }),
		op("a - 0.3", func(a, _ V) V { return a.Sub(f32.Broadcast(0.3)) }, func(a, _ float32) float32 { return a - 0.3 }),
		op("-a", func(a, _ V) V { return f32.Neg(a) }, func(a, _ float32) float32 { return -a }),
		op("√|a|", func(a, _ V) V { return f32.Abs(a).Sqrt() }, func(a, _ float32) float32 { return float32(math.Sqrt(math.Abs(float64(a)))) }),
		op("min", f32.Min, func(a, b float32) float32 { return min(a, b) }),
		op("max", f32.Max, func(a, b float32) float32 { return max(a, b) }),
		op("from int", func(a, _ V) V { return f32.FromInts(f32.Bits(a)) }, func(a, _ float32) float32 { return float32(int32(math.Float32bits(a))) }),
		op("to int", func(a, b V) V { return f32.Select(limit.Float32s().Greater(f32.Abs(a)), f32.FromInts(f32.Ints(a)), b) },
			func(a, b float32) float32 { return pick(max(a, -a) < 0x1p31, float32(int32(a)), b) }),
		op("!(a <= b)", func(a, b V) V { return f32.Select(m32.Not(b.GreaterEqual(a)), a, b) }, func(a, b float32) float32 { return pick(a <= b, b, a) }),
		op("a != b", func(a, b V) V { return f32.Select(m32.Not(a.Equal(b)), a, b) }, func(a, b float32) float32 { return pick(a != b, a, b) }),
	})
}

func TestInt64s(t *testing.T) {
	type V = Int64s
	op := func(name string, vector func(a, b V) V, scalar func(a, b int64) int64) operation[int64] {
		return operation[int64]{name, func(to, a, b Pointer) { i64.Store(to, vector(i64.Load(a), i64.Load(b))) }, scalar}
	}
	five := i64.All(-5)
	testOperations(t, []int64{0, -1, 1 << 32, math.MaxInt64, math.MinInt64}, []operation[int64]{
		op("a * b", i64.Mul, func(a, b int64) int64 { return a * b }),
		op("a + b + 5 - 3", func(a, b V) V { return a.Add(b).Sub(five.Int64s()).Add(i64.Broadcast(-3)) }, func(a, b int64) int64 { return a + b + 2 }),
		op("bits", func(a, b V) V { return a.And(b).Xor(b.Or(five.Int64s())) }, func(a, b int64) int64 { return a&b ^ (b | -5) }),
		op("a << b", i64.ShiftLeft, func(a, b int64) int64 { return a << uint64(b) }),
		op("a >> b", i64.ShiftRight, func(a, b int64) int64 { return int64(uint64(a) >> uint64(b)) }),
		op("min", func(a, b V) V { return i64.Select(b.Greater(a).And(m64.Not(a.Equal(b))), a, b) }, func(a, b int64) int64 { return min(a, b) }),
		op("max", func(a, b V) V { return i64.Select(a.Greater(b), a, b) }, func(a, b int64) int64 { return max(a, b) }),
	})
}

func TestInt32s(t *testing.T) {
	type V = Int32s
	op := func(name string, vector func(a, b V) V, scalar func(a, b int32) int32) operation[int32] {
		return operation[int32]{name, func(to, a, b Pointer) { i32.Store(to, vector(i32.Load(a), i32.Load(b))) }, scalar}
	}
	five := i32.All(-5)
	testOperations(t, []int32{0, -1, math.MaxInt32, math.MinInt32}, []operation[int32]{
		op("a * b", i32.Mul, func(a, b int32) int32 { return a * b }),
		op("a + b + 5 - 3", func(a, b V) V { return a.Add(b).Sub(five.Int32s()).Add(i32.Broadcast(-3)) }, func(a, b int32) int32 { return a + b + 2 }),
		op("bits", func(a, b V) V { return a.And(b).Xor(b.Or(five.Int32s())) }, func(a, b int32) int32 { return a&b ^ (b | -5) }),
		op("a << b", i32.ShiftLeft, func(a, b int32) int32 { return a << uint32(b) }),
		op("a >> b", i32.ShiftRight, func(a, b int32) int32 { return int32(uint32(a) >> uint32(b)) }),
		op("min", func(a, b V) V { return i32.Select(b.Greater(a).And(m32.Not(a.Equal(b))), a, b) }, func(a, b int32) int32 { return min(a, b) }),
		op("max", func(a, b V) V { return i32.Select(a.Greater(b), a, b) }, func(a, b int32) int32 { return max(a, b) }),
	})
}

// testMove checks that move copies to each element of a slice from the one that source names, or leaves it if that is -1.
func testMove[T uint8 | uint16 | uint32 | lane](t *testing.T, name string, move func(to, from Pointer), source func(k int) int) {
	from, got, want := make([]T, 4*Lanes32), make([]T, 4*Lanes32), make([]T, 4*Lanes32)
	for k := range from {
		from[k] = T(255 - k)
	}
	for k := range want {
		if source(k) >= 0 {
			want[k] = from[source(k)]
		}
	}
	move(pointer(&got[0]), pointer(&from[0]))
	Leave()
	if !slices.Equal(got, want) {
		t.Errorf("%s gives %v, want %v", name, got, want)
	}
}

func TestMemory(t *testing.T) {
	skipWithoutInstructions(t)
	first := func(n, step int) func(int) int { return func(k int) int { return pick(k < n, k*step, -1) } }
	wide, narrow := first(Lanes64, 1), first(Lanes32, 1)
	// Shifting finds a load that extends the sign.
	testMove[uint8](t, "8 of 64 bits", func(to, from Pointer) {
		a := i64.Load8(from)
		i64.Store8(to, a.Xor(i64.ShiftRight(a, i64.Broadcast(8))))
	}, wide)
	testMove[uint16](t, "16 of 64 bits", func(to, from Pointer) { i64.Store16(to, i64.Load16(from)) }, wide)
	testMove[uint32](t, "32 of 64 bits", func(to, from Pointer) { i64.Store32(to, i64.Load32(from)) }, wide)
	testMove[uint8](t, "8 of 32 bits", func(to, from Pointer) {
		a := i32.Load8(from)
		i32.Store8(to, a.Xor(i32.ShiftRight(a, i32.Broadcast(8))))
	}, narrow)
	testMove[uint16](t, "16 of 32 bits", func(to, from Pointer) { i32.Store16(to, i32.Load16(from)) }, narrow)
	testMove[float32](t, "float32", func(to, from Pointer) { f64.Store32(to, f64.Load32(from)) }, wide)
	testMove[float64](t, "one float64", func(to, from Pointer) { f64.Store(to, f64.LoadAll(from)) }, first(Lanes64, 0))
	testMove[float32](t, "one float32", func(to, from Pointer) { f32.Store(to, f32.LoadAll(from)) }, first(Lanes32, 0))
	testMove[int64](t, "strided", func(to, from Pointer) { i64.Store(to, i64.LoadStrided(from, 24)) }, first(Lanes64, 3))
	testMove[int32](t, "strided int32", func(to, from Pointer) { i32.Store(to, i32.LoadStrided(from, 12)) }, first(Lanes32, 3))
	testMove[int64](t, "gather", func(to, from Pointer) { i64.Store(to, i64.Gather(from, i64.Mul(i64.Lanes(), i64.Broadcast(16)))) }, first(Lanes64, 2))
	for times := 2; times <= 16; times++ {
		for at := range times {
			testMove[int64](t, "repeated", func(to, from Pointer) { i64.Store(to, i64.Repeat(i64.Load(from), times, at)) },
				func(k int) int { return pick(k < Lanes64, (at+k)/times, -1) })
			testMove[int32](t, "repeated int32", func(to, from Pointer) { i32.Store(to, i32.Repeat(i32.Load(from), times, at)) },
				func(k int) int { return pick(k < Lanes32, (at+k)/times, -1) })
		}
	}
	testMove[int64](t, "second of a pair", func(to, from Pointer) { _, b := i64.LoadPairs(from, 24); i64.Store(to, b) },
		func(k int) int { return pick(k < Lanes64, 3*k+1, -1) })
	testMove[int64](t, "swapped pairs", func(to, from Pointer) { a, b := i64.LoadPairs(from, 16); i64.StorePairs(to, 32, b, a) },
		func(k int) int { return pick(k < 4*Lanes64 && k%4 < 2, k/4*2+1-k%4, -1) })
	testMove[int64](t, "all lanes but one", func(to, from Pointer) {
		a := i64.Load(from)
		i64.StoreStrided(to, 16, a, m64.Bits(i64.Broadcast(255).Greater(a)))
	}, func(k int) int { return pick(0 < k && k < 2*Lanes64 && k%2 == 0, k/2, -1) })
	testMove[int32](t, "all lanes of int32 but one", func(to, from Pointer) {
		a := i32.Load(from)
		i32.StoreStrided(to, 8, a, m32.Bits(i32.Broadcast(255).Greater(a)))
	}, func(k int) int { return pick(0 < k && k < 2*Lanes32 && k%2 == 0, k/2, -1) })
}
