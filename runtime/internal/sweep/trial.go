package sweep

import (
	"math/bits"
	"math/rand/v2"
	"time"

	"github.com/commopt/commopt/runtime/internal/config"
)

// A Trial times a loop's vectors against its scalar code, a few blocks of each in turn. Which is faster
// depends on the processor, on the data, and on what Go makes of the vectors, and the bits are the same.
// The zero value is before the loop's first sweep.
type Trial struct {
	Scalar bool // the present choice

	sweeps  uint
	open    bool
	wins    int // of the scalar code, in a row
	threads int // of the sample so far
	spent   time.Duration
	vectors float64 // what a thread took in their last sample
}

const (
	// A sample is blocks of about this share of the threads, so that a slow one costs little.
	sampleShare, fewestSampled, mostSampled = 32, 32, 1024
	shortestSample                          = 2 * time.Microsecond
	shortestTimedRun                        = 4 // fewer threads fill no vector

	// Samples are noisy, and scalar code is often many times slower and seldom much faster.
	winsNeeded, winningShare = 3, 0.85
)

// begin counts a sweep, and reports whether that is to be timed. A verdict may have
// come from cold caches or a disturbance, so it is tried again at every power of four.
func (t *Trial) begin() bool {
	if t.sweeps++; !t.open && bits.OnesCount(t.sweeps) == 1 && bits.TrailingZeros(t.sweeps)%2 == 0 {
		*t = Trial{sweeps: t.sweeps, open: true}
	}
	return t.open
}

// add takes the time of a block, and reports whether more are to be timed.
func (t *Trial) add(threads int, took time.Duration) bool {
	if t.threads, t.spent = t.threads+threads, t.spent+took; t.spent < shortestSample || t.threads < fewestSampled {
		return true
	}
	each := float64(t.spent) / float64(t.threads)
	switch t.threads, t.spent = 0, 0; {
	case !t.Scalar:
		t.Scalar, t.vectors = true, each
	case each >= winningShare*t.vectors:
		t.Scalar, t.open = false, false
	default:
		t.wins++
		t.Scalar, t.open = t.wins == winsNeeded, t.wins < winsNeeded
	}
	return t.open
}

// timing is a sweep's part in a trial.
type timing struct {
	Scalar bool                 // the block is not to use vectors
	Clock  func() time.Duration // for trials

	trial  *Trial // while it is open
	sample int    // the most threads of a block, then
	timed  int    // the threads of the running block, if it counts
	began  time.Duration
}

// Try has a sweep of some threads, which has just started, go by a trial.
func (t *timing) Try(trial *Trial, threads int) {
	if trial.begin() {
		t.trial, t.sample = trial, min(max(threads/sampleShare, fewestSampled), mostSampled)
	}
	t.Scalar = trial.Scalar
}

func (t *timing) endBlock() {
	trial := t.trial
	if !trial.add(t.timed, t.Clock()-t.began) {
		t.trial = nil
	}
	t.Scalar, t.timed = trial.Scalar, 0
}

// ClockOf returns a real one, except that under jitter the seed decides, so that a run can be repeated.
func ClockOf(c *config.Config, rank int) func() time.Duration {
	if c.Jitter {
		var now time.Duration
		random := rand.New(rand.NewPCG(c.JitterSeed, uint64(rank)))
		return func() time.Duration {
			now += time.Microsecond << random.IntN(8)
			return now
		}
	}
	start := time.Now()
	return func() time.Duration { return time.Since(start) }
}
