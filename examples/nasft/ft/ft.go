// Package ft has the parts of the FT benchmark that are plain Go: its classes, its data, and the transform of one line.
package ft

import (
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

// A Class is a size of the problem.
type Class struct {
	NZ, NY, NX int
	Checksums  []complex128 // the published one for each step
}

// Classes has them by name.
var Classes = map[string]Class{
	"S": {64, 64, 64, []complex128{
		554.6087004964 + 484.5363331978i, 554.6385409189 + 486.5304269511i, 554.6148406171 + 488.3910722336i,
		554.5423607415 + 490.1273169046i, 554.4255039624 + 491.7475857993i, 554.2683411902 + 493.2597244941i,
	}},
	"W": {32, 128, 128, []complex128{
		567.3612178944 + 529.3246849175i, 563.1436885271 + 528.2149986629i, 559.4024089970 + 527.0996558037i,
		556.0698047020 + 526.0027904925i, 553.0898991250 + 524.9400845633i, 550.4159734538 + 523.9212247086i,
	}},
	"A": {128, 256, 256, []complex128{
		504.6735008193 + 511.4047905510i, 505.9412319734 + 509.8809666433i, 506.9376896287 + 509.8144042213i,
		507.7892868474 + 510.1336130759i, 508.5233095391 + 510.4914655194i, 509.1487099959 + 510.7917842803i,
	}},
}

// Steps is the number of steps in time, and Samples that of the points in a checksum.
const Steps, Samples = 6, 1024

// Choose returns the named class or, if side is not zero, a cube with no checksums.
func Choose(name string, side int) (Class, error) {
	c, ok := Classes[name]
	switch {
	case !ok:
		return c, fmt.Errorf("there is no class %q; choose S, W or A", name)
	case side < 0 || side&(side-1) != 0:
		return c, fmt.Errorf("-n has to be a power of two, not %d", side)
	case side > 0:
		return Class{NZ: side, NY: side, NX: side}, nil
	}
	return c, nil
}

// Verify compares the checksums of a run with the published ones.
func (c Class) Verify(checksums []complex128) error {
	const tolerance = 1e-12
	for step, want := range c.Checksums {
		if got := checksums[step]; !(cmplx.Abs(got-want) <= tolerance*cmplx.Abs(want)) {
			return fmt.Errorf("the checksum of step %d is %.12e, but should be %.12e", step+1, got, want)
		}
	}
	return nil
}

// Draw fills the nth row of the first state, from a generator that multiplies its state by 5¹³, modulo 2⁴⁶.
func Draw(row []complex128, nth int) {
	const seed, multiplier, modulus = 314159265, 1220703125, 1 << 46
	state := int64(seed) // it may overflow, since the modulus divides 2⁶⁴
	for skip, power := 2*nth*len(row), int64(multiplier); skip > 0; skip, power = skip/2, power*power {
		if skip%2 == 1 {
			state *= power
		}
	}
	next := func() float64 {
		state = state * multiplier & (modulus - 1)
		return float64(state) / modulus
	}
	for k := range row {
		row[k] = complex(next(), next())
	}
}

// Decay returns the share of each of n waves along an axis that is left after some steps.
func Decay(n, steps int) []float64 {
	const diffusivity = 1e-6
	left := make([]float64, n)
	for k := range left {
		wave := 2 * math.Pi * float64(min(k, n-k))
		left[k] = math.Exp(-diffusivity * wave * wave * float64(steps))
	}
	return left
}

// Forward transforms a line in place, with the positive exponent that the benchmark asks for.
func Forward(line []complex128) {
	if powerOfFour(len(line)) {
		fourier.SequenceRadix4(line)
	} else {
		fourier.SequenceRadix2(line)
	}
}

// Inverse undoes Forward, but for a factor of the line's length.
func Inverse(line []complex128) {
	if powerOfFour(len(line)) {
		fourier.CoefficientsRadix4(line)
	} else {
		fourier.CoefficientsRadix2(line)
	}
}

func powerOfFour(n int) bool { return bits.TrailingZeros(uint(n))%2 == 0 }
