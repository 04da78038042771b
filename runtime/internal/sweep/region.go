package sweep

import (
	"math"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A Region is the elements that belong to one thread. On each axis of the array, it has
// Width indices from Lo past a key, which is linear in the thread's indices.
type Region struct {
	Key       span.Read // in the route's pattern
	Lo, Width layout.Index
	Clipped   bool // a range has been cut to the array's
	Adjacent  bool // it is one element of a row, and the next thread has the next
}

// Own is the element at the thread's own index.
var Own = Region{Key: span.Read{0, 1, 2}, Width: layout.Index{1, 1, 1}, Adjacent: true}

// RegionOf returns the smallest region that holds some accesses by the threads in a box. The
// pattern's first read is the key, and the others say how far from it the accesses are.
func RegionOf(p *span.Pattern, threads layout.Box, array *layout.Layout, adjacent bool) Region {
	r := Region{Key: p.Reads[0], Adjacent: adjacent}
	for axis, key := range r.Key {
		lo, hi := math.MaxInt, math.MinInt
		for _, offsets := range p.Reads[1:] {
			least, greatest, _ := p.Bounds(offsets[axis], span.LatticeOf(threads))
			lo, hi = min(lo, least), max(hi, greatest)
		}
		least, greatest, _ := p.Bounds(key, span.LatticeOf(threads))
		if first, last := -greatest, array.Size[axis]-1-least; lo < first || hi > last {
			lo, hi, r.Clipped = max(lo, first), min(hi, last), true
		}
		if lo <= hi {
			r.Lo[axis], r.Width[axis] = lo, hi-lo+1
		}
	}
	return r
}

// Describe makes the region the only read of the pattern that has its key.
func (r *Region) Describe(p *span.Pattern) {
	var read span.Read
	for axis, key := range r.Key {
		lo, hi := p.Add(span.Node{Op: span.Const, K: r.Lo[axis]}), p.Add(span.Node{Op: span.Const, K: r.Lo[axis] + r.Width[axis] - 1})
		read[axis] = p.Add(span.Node{Op: span.Sum, A: key, B: p.Add(span.Node{Op: span.Between, A: lo, B: hi})})
	}
	p.Reads = append(p.Reads[:0], read)
}
