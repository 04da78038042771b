package partition

import (
	"cmp"
	"math"
	"slices"
)

// buckets is the length of a histogram. More would save rounds, and cost bytes.
const buckets = 16

// Points returns the owner of each of this rank's points, by recursive coordinate bisection.
// The coordinates have to be finite. The sizes of the parts differ by one at most.
func Points(g Group, starts []int, points [][3]float64) []int32 {
	n, size := starts[g.Size()], g.Size()
	before := func(rank int) int { return rank*(n/size) + min(rank, n%size) }
	keys := make([]key, len(points))
	for i, p := range points {
		keys[i] = key{ordered(p[0]), ordered(p[1]), ordered(p[2]), int64(starts[g.Rank()] + i)}
	}

	owners := make([]int32, len(points))
	for boxes := []box{{0, size, keys}}; len(boxes) > 0; {
		var cuts []*cut
		for _, b := range boxes {
			if b.hi-b.lo > 1 {
				mid := (b.lo + b.hi) / 2
				cuts = append(cuts, &cut{box: b, mid: mid, open: b.keys, wanted: before(mid) - before(b.lo), count: before(b.hi) - before(b.lo)})
				continue
			}
			for _, k := range b.keys {
				owners[int(k[3])-starts[g.Rank()]] = int32(b.lo)
			}
		}
		findCuts(g, slices.Clone(cuts))
		boxes = boxes[:0]
		for _, c := range cuts {
			if c.wanted > 0 {
				c.below += len(c.open)
			}
			boxes = append(boxes, box{c.lo, c.mid, c.keys[:c.below]}, box{c.mid, c.hi, c.keys[c.below:]})
		}
	}
	return owners
}

// A key is a point's coordinates, as integers in the same order, and then its index. So no two are equal.
type key [4]int64

func ordered(x float64) int64 {
	if x < 0 {
		return -ordered(-x)
	}
	return int64(math.Float64bits(math.Abs(x))) // Abs is for -0
}

func coordinate(k int64) float64 {
	if k < 0 {
		return -coordinate(-k)
	}
	return math.Float64frombits(uint64(k))
}

// A box has this rank's keys of the points that go to the ranks from lo to hi-1.
type box struct {
	lo, hi int
	keys   []key
}

// A cut is the search for the points of a box that go to the ranks before mid. These are the first by the box's
// longest axis. Ties go by the other axes, so that a plane of a grid is itself cut along a line.
type cut struct {
	box
	mid           int
	axes          []int // the fields of a key, in the order in which they count
	below         int   // this many keys, at the front, are known to be below the cut
	open          []key // these come next, and may be on either side
	wanted, count int   // over all ranks, how many open keys belong below, and how many there are

	axis        int // the present histogram
	from, width uint64
}

// findCuts narrows each cut until its open keys are all on one side. Every histogram spans just the open keys
// and counts in steps of their bits, so it gains four bits however the points are clustered.
func findCuts(g Group, cuts []*cut) {
	const fields = len(key{})
	for {
		cuts = slices.DeleteFunc(cuts, func(c *cut) bool { return c.wanted == 0 || c.wanted == c.count })
		if len(cuts) == 0 {
			return
		}
		bounds := slices.Repeat([]int64{math.MaxInt64}, 2*fields*len(cuts))
		for i, c := range cuts {
			b := bounds[2*fields*i:]
			for _, k := range c.open {
				for f, x := range k {
					b[f], b[fields+f] = min(b[f], x), min(b[fields+f], -x)
				}
			}
		}
		g.Combine(bounds, least)

		counts := make([]int64, buckets*len(cuts))
		for i, c := range cuts {
			c.span(key(bounds[2*fields*i:]), key(bounds[2*fields*i+fields:]))
			for k := range c.open {
				counts[buckets*i+c.bucket(k)]++
			}
		}
		g.Combine(counts, add)
		for i, c := range cuts {
			c.narrow(counts[buckets*i:])
		}
	}
}

// span lays the histogram over the first field in which the open keys differ.
func (c *cut) span(low, negatedHigh key) {
	if c.axes == nil {
		// Quarters cannot overflow, but may vanish.
		extent := func(axis int) (whole, quarter float64) {
			lo, hi := coordinate(low[axis]), coordinate(-negatedHigh[axis])
			return hi - lo, hi/4 - lo/4
		}
		c.axes = []int{0, 1, 2, 3}
		slices.SortStableFunc(c.axes[:3], func(a, b int) int {
			wholeA, quarterA := extent(a)
			wholeB, quarterB := extent(b)
			return cmp.Or(cmp.Compare(wholeB, wholeA), cmp.Compare(quarterB, quarterA))
		})
	}
	c.axis = c.axes[slices.IndexFunc(c.axes, func(f int) bool { return low[f] != -negatedHigh[f] })]
	c.from = uint64(low[c.axis])
	c.width = (uint64(-negatedHigh[c.axis])-c.from)/buckets + 1
}

func (c *cut) bucket(k int) int { return int((uint64(c.open[k][c.axis]) - c.from) / c.width) }

// narrow leaves open only the bucket that the cut falls in.
func (c *cut) narrow(counts []int64) {
	at := 0
	for ; c.wanted > int(counts[at]); at++ {
		c.wanted -= int(counts[at])
	}
	c.count = int(counts[at])
	lo, hi := 0, len(c.open)
	for k := 0; k < hi; {
		switch b := c.bucket(k); {
		case b < at:
			c.open[k], c.open[lo] = c.open[lo], c.open[k]
			k, lo = k+1, lo+1
		case b > at:
			hi--
			c.open[k], c.open[hi] = c.open[hi], c.open[k]
		default:
			k++
		}
	}
	c.below, c.open = c.below+lo, c.open[lo:hi]
}
