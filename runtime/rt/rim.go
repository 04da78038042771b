package rt

import (
	"math"

	"github.com/commopt/commopt/runtime/internal/sweep"
)

// From is the need that a thread's index, which has so many after it, is at least first.
func From(later, first int) Need {
	return Need{met: true, terms: sweep.Options{Rim: sweep.RimBefore(2-later, first)}}
}

// Before is the need that index+margin < bound(). No thread meets it if bound panics, or if a small sum with it may overflow.
func Before(later, margin int, bound func() int) (n Need) {
	defer func() { _ = recover() }()
	if b := bound(); math.MinInt/2 < b && b < math.MaxInt/2 {
		n = Need{met: true, terms: sweep.Options{Rim: sweep.RimFrom(2-later, b-margin)}}
	}
	return n
}
