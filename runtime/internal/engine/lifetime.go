package engine

import (
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/lookup"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/sweep"
	"github.com/commopt/commopt/runtime/internal/update"
)

// What is worked out for an array can be as large as the array, and has to go when
// that does. So a World refers to it only weakly, and an array or a layout keeps it.

// plans is what has been worked out for one layout. Each rank can do that again
// by itself, so the ranks need not lose it at the same time.
type plans struct {
	routes    lookup.Recent[digest.Digest, *schedule.Route] // to arrays of the layout
	threads   lookup.Recent[digest.Digest, []layout.Run]
	sweeps    lookup.Recent[digest.Digest, *sweep.Plan]
	views     lookup.Recent[digest.Digest, *viewPlan] // of arrays of the layout
	claims    lookup.Recent[digest.Digest, *update.Claim]
	schedules scheduleSet
}

// plans returns what all live domains and arrays with s's layout share.
func (s *indexSpace) plans() *plans {
	if s.planned == nil {
		all := &s.world.plans
		if s.planned = all.Find(uint64(s.print)); s.planned == nil {
			s.planned = new(plans)
			s.planned.routes.Limit, s.planned.sweeps.Limit, s.planned.views.Limit, s.planned.threads.Limit = 256, 256, 256, 64
			s.planned.claims.Limit = 256
			all.Add(uint64(s.print), s.planned)
		}
	}
	return s.planned
}

// lastBlock spares a block the look-ups, if it has the threads of the one before it.
type lastBlock struct {
	box, mine layout.Box
	print     digest.Digest
}

// forget drops what refers to the arrays and the domain of a block that has ended.
func (x *Exec) forget() {
	s := &x.sweep
	clear(s.needs)
	clear(s.halos)
	s.Stop()
	x.domain.space = nil
}
