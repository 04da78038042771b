package layout

import "slices"

// A Run is N indices along the last axis that are adjacent in their owner's share.
// With a Step of 0 it is one index N times, and Flat is only a number that counts up along it.
type Run struct {
	First  Index
	Step   int // between indices
	N      int
	Offset int // of the first, in the share
	Flat   int // the flat index of the first
	Seq    int // how many indices come before it in its list of runs
}

// Runs appends rank's indices within b, in row-major order.
func (l *Layout) Runs(runs []Run, rank int, b Box) []Run {
	if b.Empty() {
		return runs
	}
	c, a, seq := l.Coord(rank), &l.Axes, 0
	n1, n2 := a[1].Count(c[1]), a[2].Count(c[2])
	p0, pEnd := a[0].Below(c[0], b.Lo[0]), a[0].Below(c[0], b.Hi[0])
	q0, qEnd := a[1].Below(c[1], b.Lo[1]), a[1].Below(c[1], b.Hi[1])
	if p0 == pEnd || q0 == qEnd {
		return runs
	}
	row := make([]Run, 0, 4) // every row is cut alike
	a[2].Strides(c[2], b.Lo[2], b.Hi[2], func(s Stride, local int) {
		row = append(row, Run{First: Index{2: s.First}, Step: s.Step, N: s.N, Offset: local})
	})
	runs = slices.Grow(runs, (pEnd-p0)*(qEnd-q0)*len(row))
	for p := p0; p < pEnd; p++ {
		for q := q0; q < qEnd; q++ {
			i, j := a[0].Global(c[0], p), a[1].Global(c[1], q)
			for _, r := range row {
				runs = append(runs, Run{Index{i, j, r.First[2]}, r.Step, r.N, (p*n1+q)*n2 + r.Offset, l.Flat(i, j, r.First[2]), seq})
				seq += r.N
			}
		}
	}
	return runs
}

// Part returns the indices lo..hi-1 of r, counted from its first.
func (r Run) Part(lo, hi int) Run {
	r.Cut(lo, hi)
	return r
}

// Cut replaces r by its Part.
func (r *Run) Cut(lo, hi int) {
	if r.Step == 0 {
		r.Flat += lo
	} else {
		r.First[2] += lo * r.Step
		r.Flat += lo * r.Step
		r.Offset += lo
	}
	r.Seq += lo
	r.N = hi - lo
}

// AppendThread adds the k-th thread of r to runs, whose last it extends if it can.
func AppendThread(runs []Run, r *Run, k int) []Run {
	one := r.Part(k, k+1)
	if n := len(runs); n > 0 {
		if last := &runs[n-1]; last.Part(last.N, last.N+1) == one {
			last.N++
			return runs
		}
	}
	return append(runs, one)
}
