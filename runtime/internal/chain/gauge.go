package chain

import (
	"math"
	"time"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A gauge says whether episodes pay, and how wide their margins should be. All that it decides by is the same on all ranks.
type gauge struct {
	fixed     int     // under jitter, the seed's depth takes the place of measurements
	latency   float64 // of a message, in nanoseconds; 0 until it is measured
	perThread float64 // likewise, between two halos

	rest, nextRest int // blocks that are to run in the ordinary way
	shortRounds    int // in a row
	total, review  int // halos that margins have stood for, and at how many the ranks compare their times

	// This rank's own measurements.
	spent   time.Duration // on its own threads, in this round
	fastest float64       // perThread, in the rounds since the last review
}

const (
	firstRest       = 8   // a short program is not worth measuring
	firstReview     = 64  // and then at 8 times as many
	leastPerThread  = 0.3 // nanoseconds; this is assumed until it is measured
	widestMargin    = 64  // beyond it, little latency is left to save
	leastDepth      = 3   // halos that an exchange has to stand for
	mostShortRounds = 3   // in a row
	longestRest     = 1 << 20
)

func newGauge() gauge {
	return gauge{rest: firstRest, nextRest: 2 * firstRest, perThread: leastPerThread, review: firstReview}
}

// isResting counts a block.
func (g *gauge) isResting() bool {
	g.rest = max(g.rest-1, -1)
	return g.rest >= 0
}

// backOff has blocks run in the ordinary way, each time for twice as long.
func (g *gauge) backOff() {
	if g.fixed == 0 {
		g.rest, g.nextRest = g.nextRest, min(2*g.nextRest, longestRest)
		g.shortRounds, g.perThread, g.review = 0, leastPerThread, g.total+firstReview
	}
}

func mostThreads(l *layout.Layout) int {
	return l.Axes[0].Longest() * l.Axes[1].Longest() * l.Axes[2].Longest()
}

// measureLink times some fences, each of which goes to rank 0 and back.
func (g *gauge) measureLink(w *engine.World) {
	w.Agree()
	least := time.Hour
	for range 2 {
		start := time.Now()
		w.Agree()
		least = min(least, time.Since(start))
	}
	all := w.Agree(uint64(least / 2))
	g.latency = max(float64(all[len(all)/2]), 1)
}

// width returns that of the margins for a layout, or 0 if an episode would not pay.
//
// An exchange for d halos costs each of them latency/d, and the threads of a margin of d*reach/2 on average.
func (g *gauge) width(l *layout.Layout, s shape) int {
	if g.fixed > 0 {
		return s.slack + g.fixed*s.reach
	}
	step, surface, most := g.perThread*float64(mostThreads(l)), 0.0, widestMargin
	for _, a := range l.Axes {
		if a.Ranks > 1 {
			surface, most = surface+float64(min(a.Ranks-1, 2))/float64(a.Longest()), min(most, a.Longest())
		}
	}
	depth := int(min(math.Sqrt(2*g.latency/(step*surface*float64(s.reach))), float64(most/s.reach)))
	if depth < leastDepth || step > 2*g.latency { // a longer step hides an ordinary halo
		return 0
	}
	return s.slack + depth*s.reach
}

// endRound counts the halos that one exchange has stood for, and reports whether episodes should go on.
func (g *gauge) endRound(served int, l *layout.Layout) bool {
	if each := float64(g.spent) / float64(served*mostThreads(l)); served > 0 && (g.fastest == 0 || each < g.fastest) {
		g.fastest = each
	}
	if g.spent, g.total, g.shortRounds = 0, g.total+served, g.shortRounds+1; served >= leastDepth {
		g.shortRounds = 0
	}
	if g.fixed == 0 && g.shortRounds > mostShortRounds {
		g.backOff()
		return false
	}
	return true
}

func (g *gauge) isDue() bool { return g.fixed == 0 && g.total >= g.review }

// compareTimes has all ranks go by the slowest.
func (g *gauge) compareTimes(w *engine.World, f *frame) {
	all := w.Agree(math.Float64bits(max(g.fastest, leastPerThread)))
	if g.perThread, g.fastest, g.review = math.Float64frombits(all[len(all)-1]), 0, 8*g.total; g.width(f.anchor, f.shape) > 0 {
		g.nextRest = 2 * firstRest
	}
}
