package engine

import (
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A Sweep takes a rank's threads in runs, and waits for the halos that they read when it gets to them.
type Sweep struct {
	sweep.Sweep
	needs []sweep.Need
	halos []*Copy    // by need
	rest  sweep.Plan // of a block that has run ahead in part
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
	defer x.world.Recorder.Work().End()
	s := &x.sweep
	if s.Await == nil {
		s.Await = func(need int) {
			if s.halos[need] != nil {
				s.halos[need].Wait()
			}
		}
		s.Clock = sweep.ClockOf(x.world.Node().Config(), x.world.Rank())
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
	if opts.Joined = opts.Joined && !x.uneven && x.done.Empty(); x.proxy != nil {
		s.Start(x.proxy.Plan(s.needs, opts), s.needs)
		return s
	}
	x.beginLoop()
	plan := x.domain.Plan(s.needs, opts)
	if !x.done.Empty() {
		s.Stop()
		s.rest.Clip(plan, x.mine.AppendOutside(make([]layout.Box, 0, 6), x.done)...)
		plan = &s.rest
	}
	s.Start(plan, s.needs)
	return s
}

// Plan returns that of a sweep over this rank's threads.
func (d Domain) Plan(needs []sweep.Need, opts sweep.Options) *sweep.Plan {
	print := d.space.last.print
	if d.space.last.box != d.box {
		print = d.Key()
	}
	return d.space.plans().sweeps.Get(sweep.Key(print, needs, opts), func() *sweep.Plan {
		return sweep.NewPlan(d.space.Layout, d.box, needs, opts)
	})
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
