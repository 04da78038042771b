package layout

import "iter"

// An Axis deals the indices 0..N-1 of one dimension to a line of ranks.
type Axis struct {
	N     int
	Ranks int
	Cycle int // the length of a dealt block; 0 for one contiguous share each

	Uneven *Uneven // nil if contiguous shares differ by one index at most

	// In a layout by owner, Uneven has the positions. Locate is of no use, and only this rank's place can be asked for its indices.
	Listing *Listing
}

// Owner returns the place on the line that holds i.
func (a Axis) Owner(i int) int {
	p, _ := a.Locate(i)
	return p
}

// Locate returns the place that holds i, and how many smaller indices it holds.
func (a Axis) Locate(i int) (p, local int) {
	if a.Ranks == 1 {
		return 0, i
	}
	if a.Cycle == 1 {
		return i % a.Ranks, i / a.Ranks
	}
	if a.Cycle > 0 {
		block := i / a.Cycle
		return block % a.Ranks, block/a.Ranks*a.Cycle + i%a.Cycle
	}
	if a.Uneven != nil {
		return a.Uneven.locate(i)
	}
	size, longer := a.N/a.Ranks, a.N%a.Ranks
	if i < longer*(size+1) {
		return i / (size + 1), i % (size + 1)
	}
	return (i - longer) / size, (i - longer) % size
}

// Global is the inverse of Locate.
func (a Axis) Global(p, local int) int {
	if a.Listing != nil {
		return a.Listing.own[local]
	} else if a.Cycle > 0 {
		return (local/a.Cycle*a.Ranks+p)*a.Cycle + local%a.Cycle
	}
	return a.Before(p) + local
}

// Below returns how many of p's indices are less than i, for i in 0..N.
func (a Axis) Below(p, i int) int {
	if a.Listing != nil && 0 < i && i < a.N {
		offset, _ := a.Listing.Offset(i)
		return offset
	} else if a.Cycle > 0 {
		block := i / a.Cycle
		n := block / a.Ranks * a.Cycle
		switch turn := block % a.Ranks; {
		case p < turn:
			n += a.Cycle
		case p == turn:
			n += i % a.Cycle
		}
		return n
	}
	return min(max(i, a.Before(p)), a.Before(p+1)) - a.Before(p)
}

// Count returns how many indices p holds.
func (a Axis) Count(p int) int { return a.Below(p, a.N) }

// Before returns how many indices the places before p hold together.
func (a Axis) Before(p int) int {
	if a.Cycle > 0 {
		blocks := a.N / a.Cycle
		turn := blocks % a.Ranks
		n := (blocks/a.Ranks*p + min(p, turn)) * a.Cycle
		if p > turn {
			n += a.N % a.Cycle
		}
		return n
	}
	if a.Uneven != nil {
		return a.Uneven.Starts[p]
	}
	return a.N/a.Ranks*p + min(p, a.N%a.Ranks)
}

// Longest returns the most indices that a place holds.
func (a Axis) Longest() int {
	longest := a.Count(0)
	for p := 1; a.Uneven != nil && p < a.Ranks; p++ {
		longest = max(longest, a.Count(p))
	}
	return longest
}

// Holds reports whether p has an index in lo..hi-1.
func (a Axis) Holds(p, lo, hi int) bool { return a.Below(p, lo) < a.Below(p, hi) }

// Holders returns the places that have an index in lo..hi-1, which is not empty.
func (a Axis) Holders(lo, hi int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, n := lo, 0; i < hi && n < a.Ranks; n++ {
			p := a.Owner(i)
			if !yield(p) {
				return
			} else if a.Cycle > 0 {
				i += a.Cycle - i%a.Cycle
			} else {
				i = a.Before(p + 1)
			}
		}
	}
}

// A Stride is the N indices First, First+Step, and so on.
type Stride struct{ First, Step, N int }

// Last returns the greatest index of s.
func (s Stride) Last() int { return s.First + (s.N-1)*s.Step }

// Strides calls yield with p's indices in lo..hi-1, in ascending order, and
// the local number of each stride's first index.
func (a Axis) Strides(p, lo, hi int, yield func(s Stride, local int)) {
	for from, to := a.Below(p, lo), a.Below(p, hi); from < to; {
		s := a.StrideAt(p, from, to-from)
		yield(s, from)
		from += s.N
	}
}

// StrideAt returns as many of p's next n indices, from a local one on, as are evenly spaced.
func (a Axis) StrideAt(p, local, n int) Stride {
	s := Stride{a.Global(p, local), 1, n}
	if a.Listing != nil {
		_, s.N = a.Listing.Stretch(local, n)
	} else if a.Cycle == 1 {
		s.Step = a.Ranks
	} else if a.Cycle > 1 {
		s.N = min(n, a.Cycle-local%a.Cycle)
	}
	return s
}
