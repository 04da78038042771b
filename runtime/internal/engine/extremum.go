package engine

import (
	"math"

	"github.com/commopt/commopt/runtime/internal/number"
)

// A Candidate is a value and where it was found.
type Candidate[T number.Ordered] struct {
	Index int
	Value T
	Real  bool // false in the result of no candidates
}

// NewArgMin returns a reducer for the candidate whose value Go's min would give.
func NewArgMin[T number.Ordered](w *World) *Reducer[Candidate[T]] {
	_, greatest := number.Extremes[T]()
	return newExtremum(w, "NewArgMin", greatest, false)
}

// NewArgMax returns a reducer for the candidate whose value Go's max would give.
func NewArgMax[T number.Ordered](w *World) *Reducer[Candidate[T]] {
	least, _ := number.Extremes[T]()
	return newExtremum(w, "NewArgMax", least, true)
}

func newExtremum[T number.Ordered](w *World, what string, none T, greatest bool) *Reducer[Candidate[T]] {
	return newReducer[Candidate[T]](w, what, plain(Candidate[T]{Index: -1, Value: none}, func(best Candidate[T], all []Candidate[T]) Candidate[T] {
		for _, c := range all {
			if greatest && c.Value < best.Value || !greatest && c.Value > best.Value {
				continue
			}
			if c.Real && (!best.Real || c.beats(best, greatest)) {
				best = c
			}
		}
		return best
	}))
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
