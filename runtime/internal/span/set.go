package span

import (
	"math"
	"math/bits"

	"github.com/commopt/commopt/runtime/internal/layout"
)

type stride = layout.Stride

// A set is a union of strides, none empty, which may overlap.
type set []stride

// huge bounds the values that a set follows; sums of two cannot overflow.
const huge = math.MaxInt >> 2

func one(v int) stride { return stride{First: v, Step: 1, N: 1} }

func from(lo, hi int) stride { return stride{First: lo, Step: 1, N: hi - lo + 1} }

func negated(s stride) stride { return stride{First: -s.Last(), Step: s.Step, N: s.N} }

// within returns the part of s in lo..hi inclusive, which may be empty.
func within(s stride, lo, hi int) stride {
	if s.First < lo {
		skip := min((lo-s.First+s.Step-1)/s.Step, s.N)
		s.First, s.N = s.First+skip*s.Step, s.N-skip
	}
	if s.First > hi {
		s.N = 0
	} else {
		s.N = min(s.N, (hi-s.First)/s.Step+1)
	}
	return s
}

func (t set) with(s stride) set {
	if s.N <= 0 {
		return t
	}
	if s.N == 1 {
		s.Step = 1
	}
	return append(t, s)
}

func (t set) bounds() (lo, hi int) {
	lo, hi = math.MaxInt, math.MinInt
	for _, s := range t {
		lo, hi = min(lo, s.First), max(hi, s.Last())
	}
	return lo, hi
}

// count returns at most how many values t has.
func (t set) count() (n int) {
	for _, s := range t {
		n = min(n+s.N, huge)
	}
	return n
}

// apply adds the image of s under an operation with a constant. It fails where
// it cannot bound the image. An operation that would panic has no image.
func (t set) apply(op Op, s stride, k int) (_ set, ok bool) {
	switch op {
	case Plus:
		s.First += k
		return t.with(s), true
	case Times:
		return t.times(s, k)
	case Min:
		return t.clamped(s, -huge, k), true
	case Max:
		return t.clamped(s, k, huge), true
	case Div:
		if k < 0 {
			s, k = negated(s), -k
		}
		return t.odd(s, k, set.quotients), true
	case Mod:
		return t.odd(s, max(k, -k), set.remainders), true
	case Shr:
		if k < 0 {
			k = bits.UintSize // it was unsigned, or the thread will panic
		}
		if s.First < 0 || k > bits.Len(huge) {
			return t.with(from(s.First>>k, s.Last()>>k)), true
		}
		return t.quotients(s, 1<<k), true
	}
	return t.bitwise(op, s, k), true
}

func (t set) times(s stride, k int) (_ set, ok bool) {
	if k == 0 {
		return t.with(one(0)), true
	}
	if k < 0 {
		s, k = negated(s), -k
	}
	if max(-s.First, s.Last()) > huge/k {
		return t, false
	}
	return t.with(stride{First: s.First * k, Step: s.Step * k, N: s.N}), true
}

func (t set) clamped(s stride, lo, hi int) set {
	if s.First < lo {
		t = t.with(one(lo))
	}
	if s.Last() > hi {
		t = t.with(one(hi))
	}
	return t.with(within(s, lo, hi))
}

// odd extends f from the natural numbers by f(-v) = -f(v), as / and % do.
func (t set) odd(s stride, k int, f func(set, stride, int) set) set {
	if k == 0 {
		return t
	}
	if below := within(s, -huge, -1); below.N > 0 {
		for _, image := range f(nil, negated(below), k) {
			t = t.with(negated(image))
		}
	}
	if rest := within(s, 0, huge); rest.N > 0 {
		t = f(t, rest, k)
	}
	return t
}

func (t set) quotients(s stride, k int) set {
	if s.Step <= k {
		return t.with(from(s.First/k, s.Last()/k))
	}
	// Every period-th term has the same remainder.
	period := k / layout.GCD(s.Step, k)
	for r := range min(period, s.N) {
		t = t.with(stride{
			First: (s.First + r*s.Step) / k,
			Step:  s.Step / (k / period),
			N:     (s.N - r + period - 1) / period,
		})
	}
	return t
}

func (t set) remainders(s stride, m int) set {
	if g := layout.GCD(s.Step, m); s.N >= m/g {
		return t.with(stride{First: s.First % g, Step: g, N: m / g})
	}
	for s.N > 0 {
		lap := s.First - s.First%m
		part := within(s, lap, lap+m-1)
		s.First, s.N = s.First+part.N*s.Step, s.N-part.N
		part.First -= lap
		t = t.with(part)
	}
	return t
}

// bitwise cuts s into aligned blocks, in each of which the high bits are fixed
// and the low bits take every value.
func (t set) bitwise(op Op, s stride, k int) set {
	for s.N > 0 {
		size := 1
		if s.Step == 1 {
			size <<= min(bits.TrailingZeros(uint(s.First)), bits.Len(uint(s.N))-1)
		}
		low := size - 1
		switch op {
		case Xor:
			t = t.with(from((s.First^k)&^low, (s.First^k)|low))
		case And:
			t = t.with(from(s.First&k, (s.First|low)&k))
		default:
			t = t.with(from(s.First|k, s.First|low|k))
		}
		s.First, s.N = s.First+size*s.Step, s.N-size
	}
	return t
}

func (t set) sum(a, b stride) set {
	if a.Step > b.Step {
		a, b = b, a
	}
	if b.Step%a.Step == 0 && b.Step/a.Step <= a.N {
		// The copies of a touch.
		return t.with(stride{First: a.First + b.First, Step: a.Step, N: a.N + (b.N-1)*(b.Step/a.Step)})
	}
	if a.N > b.N {
		a, b = b, a
	}
	for k := range a.N {
		t = t.with(stride{First: b.First + a.First + k*a.Step, Step: b.Step, N: b.N})
	}
	return t
}
