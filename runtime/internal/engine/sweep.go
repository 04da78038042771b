package engine

import (
	"math/rand/v2"
	"time"

	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A Sweep takes a rank's threads in runs, and waits for the halos that they read when it gets to them.
type Sweep struct {
	sweep.Sweep
	needs []sweep.Need
	halos []*Copy // by need
}

// A Need is a [sweep.Need] whose table may still be on its way.
type Need struct {
	Halo  *Copy
	Patch *schedule.Table // instead, for updates
	Reads [2]uint64
	sweep.Kind
}

// Sweep starts the one sweep that a block can have at a time.
func (x *Exec) Sweep(needs []Need, opts sweep.Options) *Sweep {
	defer x.world.recorder.Work().End()
	x.beginLoop()
	s, d := &x.sweep, x.domain
	if s.Await == nil {
		s.Await = func(need int) {
			if s.halos[need] != nil {
				s.halos[need].Wait()
			}
		}
		s.Clock = x.world.trialClock()
	}
	clear(s.needs)
	clear(s.halos)
	s.needs, s.halos = s.needs[:0], s.halos[:0]
	for _, need := range needs {
		n := sweep.Need{Halo: need.Patch, Reads: need.Reads, Kind: need.Kind}
		if need.Halo != nil {
			n.Halo = &need.Halo.Table
		}
		s.needs, s.halos = append(s.needs, n), append(s.halos, need.Halo)
	}
	opts.Joined = opts.Joined && !x.uneven
	s.Start(d.space.plans().sweeps.Get(sweep.Key(x.print, s.needs, opts), func() *sweep.Plan {
		return sweep.NewPlan(d.space.Layout, d.box, s.needs, opts)
	}), s.needs)
	return s
}

// Try has the sweep that has just started go by one of the block's trials.
func (x *Exec) Try(number int) {
	site := x.world.phase.site
	if site == nil {
		return
	}
	for len(site.trials) <= number {
		site.trials = append(site.trials, new(sweep.Trial))
	}
	x.sweep.Try(site.trials[number], x.mine.Len())
}

// trialClock is a real one, except that under jitter the seed decides, so that a run can be repeated.
func (w *World) trialClock() func() time.Duration {
	if c := w.node.Config(); c.Jitter {
		var now time.Duration
		random := rand.New(rand.NewPCG(c.JitterSeed, uint64(w.rank)))
		return func() time.Duration {
			now += time.Microsecond << random.IntN(8)
			return now
		}
	}
	start := time.Now()
	return func() time.Duration { return time.Since(start) }
}
