package exact

import (
	"math"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/vector"
)

// Adding a large power of two to a term and taking it away again rounds the term
// to a grid, with no error in the rest that is left. While the power exceeds the
// sum of the magnitudes, the terms on its grid add up exactly in a float64. So a
// batch costs a few float additions a term, and only its subtotals reach the limbs.
const (
	// Batch is the most terms that are split at once.
	Batch = 512

	// A rest is at most 2^-53 of the power, and a batch of them stays under a quarter of this.
	finer = 0x1p-42

	// Each pass takes 84 bits. Terms spread wider than these cover go to the limbs one by one.
	maxPasses = 3

	// Above this, the power would overflow.
	maxMagnitude = 0x1p1020
)

// Consume adds the terms, and overwrites them.
func (s *Sum) Consume(terms []float64) {
	const group = max(8, 2*lanes) // what the loops below take at once
	for len(terms) >= group {
		n := min(len(terms), Batch) &^ (group - 1)
		s.consumeBatch(terms[:n])
		terms = terms[n:]
	}
	for _, v := range terms {
		s.Add(v)
	}
}

func (s *Sum) consumeBatch(terms []float64) {
	magnitude := measure(terms)
	for pass := 0; pass < maxPasses && magnitude > 0 && magnitude < maxMagnitude; pass++ {
		// The exponent field alone, of four times the magnitude or of the least normal number.
		power := math.Float64frombits((math.Float64bits(magnitude)>>52 + 2) << 52)
		var coarse, fine float64
		coarse, fine, magnitude = split(terms, power, power*finer)
		s.Add(coarse)
		s.Add(fine)
	}
	if magnitude != 0 {
		for _, v := range terms {
			s.Add(v)
		}
	}
}

// measure returns the sum of the terms' magnitudes, roughly.
func measure(terms []float64) float64 {
	if vector.Enabled() {
		return measureVectors(terms)
	}
	var a, b, c, d float64
	for ; len(terms) >= 4; terms = terms[4:] {
		a, b, c, d = a+math.Abs(terms[0]), b+math.Abs(terms[1]), c+math.Abs(terms[2]), d+math.Abs(terms[3])
	}
	return a + b + c + d
}

// split takes out of the terms what lies on the grids of two powers. It
// returns the two sums, and the magnitude of what is left in the terms.
func split(terms []float64, high, low float64) (coarse, fine, left float64) {
	if vector.Enabled() {
		return splitVectors(terms, high, low)
	}
	return splitScalars(terms, high, low)
}

func splitScalars(terms []float64, high, low float64) (coarse, fine, left float64) {
	for k, v := range terms {
		onHigh := v + high - high
		v -= onHigh
		onLow := v + low - low
		v -= onLow
		coarse, fine, terms[k] = coarse+onHigh, fine+onLow, v
		if v != 0 {
			left += math.Abs(v)
		}
	}
	return coarse, fine, left
}

var (
	floats vector.Float64Ops
	zeros  vector.Splat
)

const lanes = vector.Lanes64

func from(first *float64) vector.Pointer { return vector.Pointer{To: unsafe.Pointer(first)} }

func measureVectors(terms []float64) float64 {
	var sums [lanes]float64
	a, b := zeros.Float64s(), zeros.Float64s()
	for k := 0; k <= len(terms)-2*lanes; k += 2 * lanes {
		a, b = a.Add(floats.Abs(floats.Load(from(&terms[k])))), b.Add(floats.Abs(floats.Load(from(&terms[k+lanes]))))
	}
	floats.Store(from(&sums[0]), a.Add(b))
	vector.Leave()
	return total(&sums)
}

func splitVectors(terms []float64, highPower, lowPower float64) (coarse, fine, left float64) {
	highs, lows := floats.All(highPower), floats.All(lowPower)
	var sums [3][lanes]float64
	high, low := highs.Float64s(), lows.Float64s()
	coarses, fines, lefts := zeros.Float64s(), zeros.Float64s(), zeros.Float64s()
	for k := 0; k <= len(terms)-lanes; k += lanes {
		v := floats.Load(from(&terms[k]))
		onHigh := v.Add(high).Sub(high)
		v = v.Sub(onHigh)
		onLow := v.Add(low).Sub(low)
		v = v.Sub(onLow)
		floats.Store(from(&terms[k]), v)
		coarses, fines, lefts = coarses.Add(onHigh), fines.Add(onLow), lefts.Add(floats.Abs(v))
	}
	floats.Store(from(&sums[0][0]), coarses)
	floats.Store(from(&sums[1][0]), fines)
	floats.Store(from(&sums[2][0]), lefts)
	vector.Leave()
	return total(&sums[0]), total(&sums[1]), total(&sums[2])
}

func total(sums *[lanes]float64) (sum float64) {
	for _, v := range sums {
		sum += v
	}
	return sum
}
