package engine

import (
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/nearby"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A gather is what an arc has asked for once. Its memory is released when the
// arc runs again or the block ends.
type gather struct {
	schedule.Inspection
	route schedule.Route
	copy  *Copy // nil once released
}

// A reader is what a rank keeps for an arc of irregular reads.
type reader struct {
	gather gather
	trial  schedule.Trial
	near   nearby.Reader
}

func (w *World) readerOf(a *exchange.Arc) *reader {
	if w.readers[a] == nil {
		w.readers[a] = new(reader)
	}
	return w.readers[a]
}

func (g *gather) release() {
	if g.copy != nil {
		g.copy.recycle()
		g.Release()
		g.copy, g.route = nil, schedule.Route{Parts: g.route.Parts[:0]}
	}
}

// Gather inspects some reads, and sends each owner one request.
func (s *Share) Gather(x *Exec, tag, reads int, ways schedule.Ways, inspector func([]schedule.Wants)) (*Copy, schedule.Gathered) {
	defer s.world.Recorder.Work().End()
	a := x.world.ArcIn(x.space, tag)
	g := &x.world.readerOf(a).gather
	if g.copy == nil {
		x.gathers = append(x.gathers, g)
	}
	x.world.inFlight.Free(a, (*Copy).Wait)
	g.release()
	g.Method = s.method(a, ways)
	c := s.inspectAndRequest(x, a, &g.Inspection, &g.route, 0, reads, inspector)
	g.copy = c
	x.noteFailure(&g.Inspection)
	return c, g.Gathered(&c.Table)
}

func (s *Share) inspectAndRequest(x *Exec, a *exchange.Arc, in *schedule.Inspection, r *schedule.Route, serial uint64, reads int, inspector func([]schedule.Wants)) *Copy {
	if !in.Skip(&s.Shard, reads, x.Threads()) {
		x.inspect(in, s.Layout, reads, inspector)
	}
	wanted := in.Number(s.Layout, s.Type.QuickSize())
	c := s.launch(a, r, wanted.N)
	c.leased = in.Shared // when the threads have read it
	c.request(wanted, serial)
	in.Requested()
	return c
}

// Trip counts a trip of an inspector's loop, and stops the inspector if that is one too many.
func (x *Exec) Trip() { x.budget.Trip(x.Thread.ID) }

// inspect runs an inspector within its budget, and holds back its panic.
func (x *Exec) inspect(in *schedule.Inspection, array *layout.Layout, reads int, inspector func([]schedule.Wants)) {
	var progress schedule.Progress
	if d := x.domain.space; d.elements == nil && d.Listed() == nil {
		progress = schedule.Progress{Domain: d.Layout, Mine: x.mine, Thread: &x.Thread.ID}
	}
	x.inspecting, x.budget = true, schedule.BudgetFor(array.Len())
	in.Run(inspector, in.Begin(array, reads, x.Threads(), progress), x.failure)
	x.Thread.ID, x.inspecting = unknownThread, false
	in.Resolve()
}
