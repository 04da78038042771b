package vector

import (
	"math"
	"math/rand/v2"
	"os"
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

func TestLanesHaveTheBitsOfScalars(t *testing.T) {
	if !Enabled() && unsafe.Sizeof(Of[float64]{}) == Bytes {
		t.Skip("this processor lacks the build's instructions")
	}
	t.Run("float64", func(t *testing.T) { testLanes(t, math.Float64frombits) })
	t.Run("float32", func(t *testing.T) {
		testLanes(t, func(bits uint64) float32 { return math.Float32frombits(uint32(bits)) })
	})
}

func testLanes[T Float](t *testing.T, fromBits func(uint64) T) {
	var m Maker[T]
	operations := []struct {
		name   string
		vector func(a, b Of[T]) Of[T]
		scalar func(a, b T) T
	}{
		{"a + b", Of[T].Add, func(a, b T) T { return a + b }},
		{"a - b", Of[T].Sub, func(a, b T) T { return a - b }},
		{"a * b", Of[T].Mul, func(a, b T) T { return a * b }},
		{"a / b", Of[T].Div, func(a, b T) T { return a / b }},
		{"-a", func(a, _ Of[T]) Of[T] { return a.Neg() }, func(a, _ T) T { return -a }},
		{"|a|", func(a, _ Of[T]) Of[T] { return a.Abs() }, func(a, _ T) T { return T(math.Abs(float64(a))) }},
		{"√a", func(a, _ Of[T]) Of[T] { return a.Sqrt() }, func(a, _ T) T { return T(math.Sqrt(float64(a))) }},
		{"a*b + a, not fused", func(a, b Of[T]) Of[T] { return a.Mul(b).Add(a) }, func(a, b T) T { return T(a*b) + a }}, //nolint:unconvert // it rounds
		{"a - 0.1", func(a, _ Of[T]) Of[T] { s := m.All(0.1); return a.Sub(s.Load()) }, func(a, _ T) T { return a - 0.1 }},
	}
	rng := rand.New(rand.NewPCG(1, 2))
	special := []T{0, T(math.Copysign(0, -1)), 1, T(math.Inf(1)), T(math.Inf(-1)), T(math.NaN()), fromBits(1), fromBits(12345)}
	value := func() T {
		return []T{special[rng.IntN(len(special))], fromBits(rng.Uint64()), T(rng.NormFloat64())}[rng.IntN(3)]
	}
	lanes := Bytes / int(unsafe.Sizeof(T(0)))
	for _, op := range operations {
		for range 500 {
			// The lanes are not aligned, and have a neighbour on each side that must stay.
			a, b, got := make([]T, lanes+2), make([]T, lanes+2), make([]T, lanes+2)
			for k := range a {
				a[k], b[k], got[k] = value(), value(), 7
			}
			op.vector(m.Load(&a[1]), m.Load(&b[1])).Store(&got[1])
			Leave()
			for k := range got {
				want := op.scalar(a[k], b[k])
				if k == 0 || k > lanes {
					want = 7
				}
				x, y := float64(got[k]), float64(want)
				if math.Float64bits(x) != math.Float64bits(y) && (!math.IsNaN(x) || !math.IsNaN(y)) {
					t.Fatalf("%s of %v and %v is %v in lane %d, want %v", op.name, a[k], b[k], x, k-1, y)
				}
			}
		}
	}
}
