package layout

import (
	"fmt"
	"slices"
)

// maxElements bounds a domain, so that a position leaves room for an update's
// kind, and index arithmetic cannot overflow.
const maxElements = 1 << 56

// Check panics if a user's axes make no domain.
func Check(axes []Axis) {
	total := 1
	for _, a := range axes {
		if a.N < 0 {
			panic(fmt.Errorf("par: a domain cannot have the negative length %d", a.N))
		}
		if a.N > maxElements/total {
			panic(fmt.Errorf("par: a domain holds at most %d indices", maxElements))
		}
		total *= max(a.N, 1)
	}
}

// Cuts returns the deal of the pieces that lie between a user's cuts, and panics if there is none.
func Cuts(n int, cuts []int) Deal {
	edges := slices.Concat([]int{0}, cuts, []int{n})
	for k, cut := range cuts {
		if n >= 0 && (cut < 0 || cut > n) {
			panic(fmt.Errorf("par: cuts[%d] is %d, which is outside 0..%d", k, cut, n))
		}
		if k > 0 && cut < cuts[k-1] {
			panic(fmt.Errorf("par: cuts have to ascend, but cuts[%d] is %d, after %d", k, cut, cuts[k-1]))
		}
	}
	return Deal{N: n, Edges: edges}
}

// CheckAxis panics unless a user's call names one of so many.
func CheckAxis(call string, axis, dims int) {
	if axis < 0 || axis >= dims {
		panic(fmt.Errorf("par: %s needs an axis from 0 to %d, not %d", call, dims-1, axis))
	}
}
