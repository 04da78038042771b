package kit

import "math"

// A Level is a named number.
type Level float64

// A Body is an element with fields of several sizes.
type Body struct {
	X    float64
	V    [2]float64
	Mass float32
	Kind int16
	Live bool
}

// Odd is Real, but now and then one of the floats that have rules of their own.
func Odd(h int) float64 {
	if odd := []float64{0, math.Copysign(0, -1), 0, math.NaN(), math.Inf(1), math.Inf(-1), 1, 1e300}; h%40 < len(odd) {
		return odd[h%40]
	}
	return Real(h) / 64
}

// Slice returns n elements that value makes from scrambled indices.
func Slice[T any](n int, value func(h int) T) []T {
	s := make([]T, n)
	for k := range s {
		s[k] = value(Mix(k))
	}
	return s
}

// Minmod returns the one of two slopes that is nearer zero, or zero if their signs differ.
func Minmod(a, b float64) float64 {
	switch {
	case a*b <= 0:
		return 0
	case a > 0:
		return min(a, b)
	}
	return max(a, b)
}

// Moved returns b after some time.
func (b Body) Moved(dt float64) Body {
	for k := range b.V {
		if b.V[k] *= 0.5; b.V[k] > dt {
			continue
		}
		b.X += dt * b.V[k]
	}
	b.Kind++
	return b
}

// Energy takes its receiver by pointer.
func (b *Body) Energy() float64 { return float64(b.Mass) * (b.V[0]*b.V[0] + b.V[1]*b.V[1]) }
