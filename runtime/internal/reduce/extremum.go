package reduce

import (
	"math"

	"github.com/commopt/commopt/runtime/internal/number"
)

// Min returns the fold for the least value.
func Min[T number.Ordered]() Fold {
	_, greatest := number.Extremes[T]()
	return plain(greatest, func(least T, values []T) T {
		for _, v := range values {
			least = min(least, v)
		}
		return least
	})
}

// Max returns the fold for the greatest value.
func Max[T number.Ordered]() Fold {
	least, _ := number.Extremes[T]()
	return plain(least, func(greatest T, values []T) T {
		for _, v := range values {
			greatest = max(greatest, v)
		}
		return greatest
	})
}

// A Candidate is a value and where it was found.
type Candidate[T number.Ordered] struct {
	Index int
	Value T
	Real  bool // false in the result of no candidates
}

// ArgMin returns the fold for the candidate whose value Go's min would give.
func ArgMin[T number.Ordered]() Fold {
	_, greatest := number.Extremes[T]()
	return extremum(greatest, false)
}

// ArgMax returns the fold for the candidate whose value Go's max would give.
func ArgMax[T number.Ordered]() Fold {
	least, _ := number.Extremes[T]()
	return extremum(least, true)
}

func extremum[T number.Ordered](none T, greatest bool) Fold {
	return plain(Candidate[T]{Index: -1, Value: none}, func(best Candidate[T], all []Candidate[T]) Candidate[T] {
		for _, c := range all {
			if greatest && c.Value < best.Value || !greatest && c.Value > best.Value {
				continue
			}
			if c.Real && (!best.Real || c.beats(best, greatest)) {
				best = c
			}
		}
		return best
	})
}

// beats is a total order, so the winner does not depend on who meets whom.
func (c Candidate[T]) beats(other Candidate[T], greatest bool) bool {
	a, b := float64(c.Value), float64(other.Value)
	switch {
	case math.IsNaN(a) != math.IsNaN(b):
		return math.IsNaN(a)
	case math.IsNaN(a):
	case c.Value != other.Value:
		return c.Value > other.Value == greatest
	case math.Signbit(a) != math.Signbit(b):
		return math.Signbit(b) == greatest
	}
	return c.Index < other.Index
}
