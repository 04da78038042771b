package sweep

import (
	"math"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A Rim is the threads that get no lanes whatever they read. The zero Rim is empty.
type Rim struct {
	from  layout.Index // the first indices off it
	short layout.Index // how far the end of those is from math.MaxInt
}

// RimBefore returns the rim of the threads whose index on an axis is before first.
func RimBefore(axis, first int) (r Rim) {
	r.from[axis] = max(first, 0)
	return r
}

// RimFrom returns the rim of the threads whose index on an axis is end or more.
func RimFrom(axis, end int) (r Rim) {
	r.short[axis] = math.MaxInt - max(end, 0)
	return r
}

// With returns the threads of both.
func (r Rim) With(other Rim) Rim {
	for axis := range r.from {
		r.from[axis], r.short[axis] = max(r.from[axis], other.from[axis]), max(r.short[axis], other.short[axis])
	}
	return r
}

func (r *Rim) addTo(key digest.Digest) digest.Digest {
	if *r == (Rim{}) {
		return key
	}
	return key.Ints(r.from[:]...).Ints(r.short[:]...)
}

// onRim shrinks the tile until it is wholly on the rim or wholly off it, and reports which.
func (p *planner) onRim() (on bool) {
	for axis, index := range p.threads {
		// upTo keeps the threads whose index is before an edge, if the first is.
		upTo := func(edge int) bool {
			if index.First < edge {
				p.box.Keep(&index, 0, min(edge-1, far))
			}
			return index.First < edge
		}
		if upTo(p.Rim.from[axis]) || !upTo(math.MaxInt-p.Rim.short[axis]) {
			return true
		}
	}
	return false
}
