package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestAgainstBigFloat(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 5000 {
		var parts [2]Sum
		want := new(big.Float).SetPrec(2400)
		centre, spread := []int{-1070, -140, 0, 127, 1020}[trial%5], 1+rng.IntN(120)
		for range rng.IntN(20) {
			v := math.Ldexp(float64(rng.Int64N(1<<uint(1+rng.IntN(53)))), min(centre-rng.IntN(spread), 970))
			if rng.IntN(2) == 0 {
				v = -v
			}
			parts[rng.IntN(2)].Add(v)
			want.Add(want, big.NewFloat(v))
		}
		parts[0].Merge(&parts[1])
		want64, _ := want.Float64()
		want32, _ := want.Float32()
		if got := parts[0].Float64(); got != want64 {
			t.Fatalf("trial %d: float64 %x, want %x", trial, got, want64)
		}
		if got := parts[0].Float32(); got != want32 {
			t.Fatalf("trial %d: float32 %x, want %x", trial, got, want32)
		}
	}
}

func TestEdges(t *testing.T) {
	inf, big := math.Inf(1), math.MaxFloat64
	for _, c := range []struct {
		terms []float64
		want  float64
	}{
		{[]float64{math.Copysign(0, -1)}, 0},
		{[]float64{-1, 1}, 0},
		{[]float64{big, big, -big}, big},
		{[]float64{-big, -big}, -inf},
		{[]float64{inf, -big}, inf},
		{[]float64{1, 0x1p-53}, 1},
		{[]float64{1, 0x1p-53, 0x1p-1074}, 1 + 0x1p-52},
	} {
		var s Sum
		for _, v := range c.terms {
			s.Add(v)
		}
		if got := s.Float64(); math.Float64bits(got) != math.Float64bits(c.want) {
			t.Errorf("%v: got %v, want %v", c.terms, got, c.want)
		}
	}
	var s Sum
	s.Add(inf)
	s.Add(-inf)
	if got := s.Float64(); !math.IsNaN(got) {
		t.Errorf("opposite infinities: got %v", got)
	}
}
