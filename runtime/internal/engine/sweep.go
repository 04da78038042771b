package engine

import (
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A Sweep takes a rank's threads in runs for which each of some closed-form reads
// is a plain slice: its lane. Those that need nothing remote come first.
type Sweep struct {
	Runs []layout.Run // of the block that the lanes are bound to
	Row  int          // the current one

	blocks schedule.Sweep
	needs  []schedule.Need
	halos  []*Copy // by need
}

// A Need is a [schedule.Need] whose table may still be on its way.
type Need struct {
	Halo     *Copy
	Lanes    uint64
	Interior bool
}

// Sweep starts the one sweep that a block can have at a time.
func (x *Exec) Sweep(needs []Need) *Sweep {
	defer x.world.recorder.Work().End()
	s, runs := &x.sweep, x.Runs()
	s.Runs, s.needs, s.halos = nil, s.needs[:0], s.halos[:0]
	for _, need := range needs {
		n := schedule.Need{Lanes: need.Lanes, Interior: need.Interior}
		if need.Halo != nil {
			n.Halo = &need.Halo.Table
		}
		s.needs, s.halos = append(s.needs, n), append(s.halos, need.Halo)
	}
	plan := x.domain.space.plans().sweeps.Get(schedule.SweepKey(x.print, s.needs), func() *schedule.SweepPlan { return schedule.PlanSweep(runs, s.needs) })
	s.blocks.Start(plan, runs, s.needs)
	return s
}

// Rest returns the threads that the sweep leaves out.
func (s *Sweep) Rest() []layout.Run { return s.blocks.Rest() }

// NextBlock moves to the first run of the next block, and reports whether there is one.
func (s *Sweep) NextBlock() bool {
	awaits, ok := s.blocks.Advance()
	if !ok {
		clear(s.needs)
		clear(s.halos)
		return false
	}
	for _, need := range awaits {
		s.halos[need].Wait()
	}
	s.Runs, s.Row = s.blocks.Bind(), 0
	return true
}
