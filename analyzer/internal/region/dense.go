package region

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A region holds all that lies between its offsets, and all of it may have to travel. So on each
// axis it is narrow, or one access runs along it. The two ends of a row, or a band, are no region.

// widestGap is how far apart the offsets of a narrow axis may lie.
const widestGap = 64

func isNarrow(offsets []*ir.Form) bool {
	var all []linear
	for _, f := range offsets {
		if f.Op == "Mod" { // its values lie as far apart as those of 0 to K
			f = &ir.Form{Op: ir.Between, A: number{}.form(), B: &ir.Form{Op: ir.Uniform, K: f.K}}
		}
		l, isLinear := linearOf(f)
		if all = append(all, l); !isLinear || !l.sameKey(linear{}) {
			return false
		}
	}
	return all == nil || uint64(spreadOf(all)) <= widestGap
}

// isLong reports whether f has a range that is neither narrow nor a window that moves with the thread.
func isLong(f *ir.Form) bool {
	switch {
	case f == nil, f.Op == ir.Sum && f.Axes() != 0:
		return false
	case f.Op == ir.Between:
		return (f.A.Axes() == 0 || f.B.Axes() == 0) && !isNarrow([]*ir.Form{f})
	case f.IsChoice():
		return isLong(f.B) || isLong(f.C)
	}
	return isLong(f.A) || isLong(f.B)
}

// meet reports whether the long ranges among some offsets hang together by their ends, as far as those are known.
func meet(offsets []*ir.Form) bool {
	var ranges []linear
	for _, f := range offsets {
		if l, isLinear := linearOf(f); isLinear && isLong(f) {
			ranges = append(ranges, l)
		}
	}
	for joined := 1; joined < len(ranges); joined++ {
		next := slices.IndexFunc(ranges[joined:], func(a linear) bool {
			return slices.ContainsFunc(ranges[:joined], func(b linear) bool {
				return a.lo.alike(b.lo) || a.lo.alike(b.hi) || a.hi.alike(b.lo) || a.hi.alike(b.hi)
			})
		})
		if next < 0 {
			return false
		}
		ranges[joined], ranges[joined+next] = ranges[joined+next], ranges[joined]
	}
	return true
}
