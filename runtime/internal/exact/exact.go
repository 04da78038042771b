// Package exact adds floating-point numbers without rounding, so that a sum
// does not depend on the order of its terms.
package exact

import (
	"math"
	"math/bits"
)

const (
	limbBits = 32
	limbMask = 1<<limbBits - 1

	// A finite float64 is a multiple of 2^-1074 below 2^1024. The limbs cover
	// that and the carries of 2^64 terms.
	unitExponent = -1074
	limbs        = (1074+1024+64)/limbBits + 2

	// A term adds less than 2^32 to a limb, which has 63 bits.
	termsPerCarry = 1 << 29
)

// A Sum is a fixed-point number wide enough for any sum of float64s. It holds
// no pointers, so it travels as its bytes. The zero value is zero.
type Sum struct {
	limb    [limbs]int64
	terms   int64   // since the last carry
	special float64 // the sum of the infinite and NaN terms
}

// Add adds v.
func (s *Sum) Add(v float64) {
	b := math.Float64bits(v)
	exponent, mantissa := b>>52&0x7ff, b&(1<<52-1)
	if exponent == 0x7ff {
		s.special += v
		return
	}
	if exponent > 0 {
		mantissa |= 1 << 52
		exponent--
	}
	shift, sign := exponent%limbBits, int64(b)>>63
	high := mantissa >> (limbBits - shift)
	at := s.limb[exponent/limbBits:][:3]
	at[0] += int64(mantissa<<shift&limbMask) ^ sign - sign
	at[1] += int64(high&limbMask) ^ sign - sign
	at[2] += int64(high>>limbBits) ^ sign - sign
	if s.terms++; s.terms >= termsPerCarry {
		s.carry()
	}
}

// Merge adds another sum.
func (s *Sum) Merge(t *Sum) {
	for k, v := range &t.limb {
		s.limb[k] += v
	}
	s.special += t.special
	s.carry()
}

// carry leaves every limb but the last, which keeps the sign, in 0..2^32-1.
func (s *Sum) carry() {
	for k := range limbs - 1 {
		s.limb[k+1] += s.limb[k] >> limbBits
		s.limb[k] &= limbMask
	}
	s.terms = 0
}

// Float64 returns the sum rounded to the nearest float64, ties to even.
func (s *Sum) Float64() float64 { return s.round(53, -1074) }

// Float32 returns the sum rounded once, to the nearest float32.
func (s *Sum) Float32() float32 {
	v := s.round(24, -149)
	if math.Abs(v) > math.MaxFloat32 {
		v = math.Copysign(math.Inf(1), v)
	}
	return float32(v)
}

// round keeps precision bits, and none below 2^least.
func (s Sum) round(precision, least int) float64 {
	if s.special != 0 {
		return s.special
	}
	s.carry()
	sign := 1.0
	if s.limb[limbs-1] < 0 {
		sign = -1
		for k := range s.limb {
			s.limb[k] = -s.limb[k]
		}
		s.carry()
	}
	top := limbs - 1
	for top > 0 && s.limb[top] == 0 {
		top--
	}
	length := top*limbBits + bits.Len64(uint64(s.limb[top]))
	cut := max(length-precision, least-unitExponent)
	var kept uint64
	for k := length - 1; k >= cut; k-- {
		kept = kept<<1 | s.bit(k)
	}
	if cut > 0 && s.bit(cut-1) == 1 && (kept&1 == 1 || s.anyBelow(cut-1)) {
		kept++
	}
	if kept == 0 {
		return 0
	}
	return sign * math.Ldexp(float64(kept), cut+unitExponent)
}

func (s *Sum) bit(k int) uint64 { return uint64(s.limb[k/limbBits]) >> (k % limbBits) & 1 }

func (s *Sum) anyBelow(k int) bool {
	for _, v := range s.limb[:k/limbBits] {
		if v != 0 {
			return true
		}
	}
	return s.limb[k/limbBits]&(1<<(k%limbBits)-1) != 0
}
