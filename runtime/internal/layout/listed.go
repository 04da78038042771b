package layout

import (
	"math/bits"
	"slices"
)

// A Listing is what a rank knows of a layout by owner: its own indices, and whom to ask about the others.
//
// It takes messages to find the position of another rank's index. So [Layout.Position] returns the index
// itself, and whoever needs the true positions has [Layout.Resolve] find them, many at a time.
type Listing struct {
	own    []int
	starts []int32  // among those, of each stretch of 2^shift indices
	masks  []uint64 // which indices of each stretch it has, if those are short enough
	shift  uint
	base   int
	ask    func(indices []int) (positions []int)
	known  map[int]int // the positions of some that have been asked for
}

// NewListed returns a layout in one dimension. Each rank has so many indices, and this one has some, which ascend.
// Ask returns the positions of indices that ascend.
func NewListed(rank int, counts, own []int, ask func(indices []int) (positions []int)) *Layout {
	starts := make([]int, len(counts)+1)
	for p, n := range counts {
		starts[p+1] = starts[p] + n
	}
	n, l := starts[len(counts)], &Listing{own: own, base: starts[rank], ask: ask, known: make(map[int]int)}
	for l.shift = maskShift; n>>l.shift > len(own); {
		l.shift++
	}
	if l.shift == maskShift {
		l.masks = make([]uint64, n>>maskShift+1)
		for _, index := range own {
			l.masks[index>>maskShift] |= 1 << (index & 63)
		}
	}
	l.starts = make([]int32, n>>l.shift+2)
	for _, index := range own {
		l.starts[index>>l.shift+1]++
	}
	for k := 1; k < len(l.starts); k++ {
		l.starts[k] += l.starts[k-1]
	}
	return New(rank, Axis{N: n, Ranks: len(counts), Uneven: &Uneven{starts}, Listing: l})
}

// maskShift is that of the shortest stretches. A rank has no more stretches than indices, so its tables go with its share.
const maskShift = 6

// MostListed is how many indices a rank may have in a layout by owner.
const MostListed = 1<<31 - 1

// Listed returns the listing of a layout by owner, and nil for any other.
func (l *Layout) Listed() *Listing { return l.Axes[2].Listing }

// Offset returns how many of the rank's indices are less than one in 0..N, and whether it has that.
func (l *Listing) Offset(index int) (offset int, own bool) {
	if l.masks != nil {
		mask, bit := l.masks[index>>maskShift], uint64(1)<<(index&63)
		return int(l.starts[index>>maskShift]) + bits.OnesCount64(mask&(bit-1)), mask&bit != 0
	}
	lo, hi := l.starts[index>>l.shift], l.starts[index>>l.shift+1]
	offset, own = slices.BinarySearch(l.own[lo:hi], index)
	return int(lo) + offset, own
}

// Stretch returns the rank's index at an offset, and how many of its next n follow each other.
func (l *Listing) Stretch(offset, n int) (first, length int) {
	first, length = l.own[offset], 1
	for length < n && l.own[offset+length] == first+length {
		length++
	}
	return first, length
}

// fewKnown positions are kept, if the rank has fewer indices of its own.
const fewKnown = 1024

// Resolve replaces what Position has returned by positions. Only for a layout by owner do those differ.
func (l *Layout) Resolve(positions []int) { resolve(l.Listed(), positions) }

// ResolveNarrow is Resolve in 32 bits.
func (l *Layout) ResolveNarrow(positions []uint32) { resolve(l.Listed(), positions) }

// Resolved is Resolve for one.
func (l *Layout) Resolved(position int) int {
	one := [1]int{position}
	l.Resolve(one[:])
	return one[0]
}

func resolve[P int | uint32](l *Listing, all []P) {
	if l == nil {
		return
	}
	var unknown, places []int
	for k, index := range all {
		if offset, own := l.Offset(int(index)); own {
			all[k] = P(l.base + offset)
		} else if position, known := l.known[int(index)]; known {
			all[k] = P(position)
		} else {
			unknown, places = append(unknown, int(index)), append(places, k)
		}
	}
	if unknown == nil {
		return
	}
	slices.Sort(unknown)
	unknown = slices.Compact(unknown)
	positions := l.ask(unknown)
	for _, k := range places {
		nth, _ := slices.BinarySearch(unknown, int(all[k]))
		all[k] = P(positions[nth])
	}
	room := max(len(l.own)/4, fewKnown)
	if len(l.known)+len(unknown) > room {
		clear(l.known)
	}
	for k := 0; k < len(unknown) && len(unknown) <= room; k++ {
		l.known[unknown[k]] = positions[k]
	}
}
