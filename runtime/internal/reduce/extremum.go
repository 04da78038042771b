package reduce

import (
	"math"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/number"
)

// Min returns the fold for the least value.
func Min[T number.Ordered]() Fold {
	_, greatest := number.Extremes[T]()
	return plain(greatest, func(least T, values []T) T {
		for _, v := range values {
			// Most values lose, and a test is quicker than min, with its rules for NaN and -0.
			if v > least {
				continue
			}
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
			if v < greatest {
				continue
			}
			greatest = max(greatest, v)
		}
		return greatest
	})
}

// A candidate is a value and where it was found.
type candidate[T number.Ordered] struct {
	Index int
	Value T
	Real  bool // false in the result of no candidates
}

// An Extremum finds the candidate whose value Go's min or max would give.
type Extremum[T number.Ordered] struct {
	// A value below Low or above High has lost, and so has one that equals Tie and has an
	// index above After. Any other has to be passed to Offer. Outside blocks, none has lost.
	Low, High, Tie T
	After          int
	Offer          func(index int, v T)

	member
	greatest bool
	filling  bool
	best     *candidate[T] // the fold's partial result
	fold     Fold
	result   candidate[T]
}

// NewExtremum adds to a set the search for the greatest value, or else the least.
func NewExtremum[T number.Ordered](s *Set, id uint64, greatest bool) *Extremum[T] {
	e := &Extremum[T]{greatest: greatest}
	e.reopen()
	none := candidate[T]{Index: -1, Value: e.High}
	if greatest {
		none.Value = e.Low
	}
	fold := plain(none, func(best candidate[T], all []candidate[T]) candidate[T] {
		for _, c := range all {
			if c.Real && (!best.Real || c.beats(best, greatest)) {
				best = c
			}
		}
		return best
	})
	e.Offer, e.best, e.fold = e.offer, &fold.part[0], fold
	e.join(s, id, fold, e.reopen)
	return e
}

func (e *Extremum[T]) reopen() {
	e.Low, e.High = number.Extremes[T]()
	e.After, e.filling = math.MaxInt, false
}

func (e *Extremum[T]) offer(index int, v T) {
	if !e.filling {
		e.checkInBlock()
		e.startFilling()
		e.filling = true
	}
	best := e.best
	if c := (candidate[T]{index, v, true}); e.greatest && v > best.Value || !e.greatest && v < best.Value || !best.Real || c.beats(*best, e.greatest) {
		*best = c
	}
	if e.Tie, e.After = best.Value, best.Index; e.greatest {
		e.Low = best.Value
	} else {
		e.High = best.Value
	}
	if best.Value == 0 && T(1)/2 != 0 && math.Signbit(float64(best.Value)) == e.greatest {
		e.After = math.MaxInt // the other zero is equal, and wins
	}
}

// Take returns the committed result, and resets e.
func (e *Extremum[T]) Take() (index int, v T) {
	e.fold.take(unsafe.Pointer(&e.result))
	return e.result.Index, e.result.Value
}

// beats is a total order, so the winner does not depend on who meets whom.
func (c candidate[T]) beats(other candidate[T], greatest bool) bool {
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
