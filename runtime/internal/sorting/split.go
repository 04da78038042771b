package sorting

import (
	"cmp"
	"slices"

	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/engine"
)

// A cut is a place in the order of all keys, in which equal ones follow their ranks and their
// places there. It counts the keys before it: on this rank, on the lower ranks, and on all.
type cut struct{ own, lower, all int }

// A search closes in on the cut that has so many keys before it.
type search struct {
	target int
	lo, hi cut
}

func (s *search) found() bool { return s.lo.all == s.target }

func (s *search) narrow(c cut) {
	if c.all <= s.target && c.all > s.lo.all {
		s.lo = c
	} else if c.all > s.target && c.all < s.hi.all {
		s.hi = c
	}
}

// pivots is how many keys a search tries in a round, which leaves about a sixteenth of them.
const pivots = 32

// pivot returns where this rank has pivot k of a round, if it does. The pivots
// are a stratified sample of the keys between the cuts, laid end to end by rank.
func (s *search) pivot(round, k int) (place int, ok bool) {
	n := s.hi.all - s.lo.all
	from, to := k*n/pivots, (k+1)*n/pivots
	if from == to {
		return 0, false
	}
	place = s.lo.own + from + int(uint64(digest.Digest(round).Ints(k))%uint64(to-from)) - (s.hi.lower - s.lo.lower)
	return place, s.lo.own <= place && place < s.hi.own
}

// split returns where each rank's share of the result starts among this rank's sorted keys, and then their number.
func split[K cmp.Ordered](l engine.Link, bases []int, keys []K) []int {
	searches, open := make([]search, len(bases)), make([]*search, len(bases))
	for rank, base := range bases {
		s := &searches[rank]
		*s, open[rank] = search{target: base, hi: cut{len(keys), bases[l.Rank()], bases[l.Size()]}}, s
		s.narrow(s.hi)
	}
	for round := 0; ; round++ {
		if open = slices.DeleteFunc(open, (*search).found); len(open) == 0 {
			break
		}
		own := countBelowPivots(l, keys, open, round)
		upTo, totals := collective.PrefixSum(l, own)
		for k := range own {
			open[k/pivots].narrow(cut{own[k], upTo[k] - own[k], totals[k]})
		}
	}
	starts := make([]int, len(bases))
	for rank, s := range searches {
		starts[rank] = s.lo.own
	}
	return starts
}

// countBelowPivots returns how many of this rank's keys come before each pivot of each search.
func countBelowPivots[K cmp.Ordered](l engine.Link, keys []K, open []*search, round int) []int {
	var sample []byte
	below := make([]int, len(open)*pivots)
	for k := range below {
		if place, ok := open[k/pivots].pivot(round, k%pivots); ok {
			below[k], sample = place, appendKeys(appendPlain(sample, []int{k, l.Rank()}), keys[place:place+1])
		}
	}
	sample = collective.AllReduce(l, sample, func(own, theirs []byte) []byte { return append(own, theirs...) })
	header, pivot := make([]int, 2), make([]K, 1)
	for len(sample) > 0 {
		sample = readKeys(readPlain(sample, header), pivot)
		k, owner := header[0], header[1]
		if owner == l.Rank() {
			continue
		}
		lo, hi := open[k/pivots].lo.own, open[k/pivots].hi.own
		for lo < hi {
			if mid := lo + (hi-lo)/2; keys[mid] < pivot[0] || keys[mid] == pivot[0] && l.Rank() < owner {
				lo = mid + 1
			} else {
				hi = mid
			}
		}
		below[k] = lo
	}
	return below
}
