package compile

import (
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/slicing"
	"github.com/commopt/commopt/analyzer/internal/states"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A builder writes the steps of the kernel.
type builder struct {
	*compiler
	live   *slicing.Slice
	waited map[*ir.Transfer]bool
	arcs   map[*ir.Transfer]*Dependence
}

func (c *compiler) buildSteps() {
	b := &builder{c, c.liveCode(), make(map[*ir.Transfer]bool), make(map[*ir.Transfer]*Dependence)}
	c.kernel.Steps, c.kernel.Stage = b.steps(c.nodes), ir.Cut
	c.findSources()
	for array, updates := range c.result.Updates {
		if slices.ContainsFunc(updates, c.overwrites) {
			c.result.Overwritten[array] = true
		}
	}
}

func (c *compiler) eachRequest(visit func(*request)) {
	for _, s := range c.segments {
		for _, r := range s.requests {
			visit(r)
		}
		for _, p := range s.parts {
			for _, r := range p.requests {
				visit(r)
			}
		}
	}
}

// liveCode drops what was needed only for the indices that inspectors compute.
// A panic there is not lost, since the inspector meets it.
func (c *compiler) liveCode() *slicing.Slice {
	live := c.tree.Slice(0, slicing.Executed)
	c.eachRequest(func(r *request) {
		if r.slice == nil {
			return
		}
		for s := range r.slice.Kept {
			c.covered[s] = c.covered[s] || !r.Budgeted
		}
		start := c.tree.All[r.slice.From]
		live.Reach(start)
		for _, v := range r.slice.Free {
			live.Need(v, start)
		}
	})
	for _, s := range c.tree.All {
		if c.skeleton.stmts[s] || c.matters(s) {
			live.Keep(s)
		}
	}
	return live
}

func (c *compiler) matters(s *ir.Stmt) bool {
	if s.Effects()&ir.Impure != 0 || s.HasExpr(func(e *ir.Expr) bool { return e.AsVar() != nil && e.AsVar().Escapes }) {
		return true
	}
	var fails func(e *ir.Expr) bool
	fails = func(e *ir.Expr) bool {
		if e.Kind == ir.Touch && e.AsAccess().Route == ir.Streamed {
			return e.IsBudgeted()
		}
		return e.Effects&(ir.Panics|ir.Loops) != 0 || slices.ContainsFunc(e.Args, fails)
	}
	return !c.covered[s] && (s.Kind == ir.For || s.Hazard() != 0 || slices.ContainsFunc(slices.Concat(s.Lhs, s.Rhs), fails))
}

func (b *builder) steps(nodes []*node) (steps []*ir.Step) {
	for _, n := range nodes {
		switch {
		case n.segment != nil:
			steps = append(steps, b.segment(n.segment)...)
		case n.stmt.Kind == ir.Sync:
			steps = append(steps, &ir.Step{Kind: ir.EndPhase, Stmt: n.stmt})
		case syncs(n.stmt):
			steps = append(steps, &ir.Step{Kind: ir.Control, Stmt: n.stmt, Steps: b.steps(n.body), Else: b.steps(n.alts)})
		default:
			steps = append(steps, &ir.Step{Kind: ir.Once, Stmt: n.stmt})
		}
	}
	return steps
}

func (b *builder) segment(s *segment) (steps []*ir.Step) {
	wait := func(t *ir.Transfer) {
		if !b.waited[t] {
			b.waited[t], steps = true, append(steps, &ir.Step{Kind: ir.Wait, Transfer: t})
		}
	}
	start := func(requests []*request) {
		// Those that need no reply go first.
		for _, dependent := range []bool{false, true} {
			for _, r := range requests {
				if dependent != (len(r.needs) > 0) {
					continue
				}
				for _, t := range r.needs {
					wait(t)
				}
				b.arcs[r.Transfer], b.result.Dependences = r.Dependence, append(b.result.Dependences, r.Dependence)
				if r.Route != ir.Own && r.Route != ir.Awaited {
					steps = append(steps, &ir.Step{Kind: ir.Request, Transfer: r.Transfer})
				}
				if b.off.Has(plan.Hoisting) && (r.Route == ir.Closed || r.Route == ir.Streamed) {
					wait(r.Transfer)
				}
			}
		}
	}
	start(s.requests)
	var loops []*ir.Loop
	for _, p := range s.parts {
		start(p.requests)
		for _, loop := range b.loops(p, s.class) {
			for _, t := range transfersIn(loop.Statements()) {
				// A broadcast may have to be passed on, which happens in the wait.
				if !slices.Contains(loop.Split, t) || b.arcs[t].Strategy != plan.Push {
					wait(t)
				} else if !b.waited[t] {
					b.waited[t], loop.Late = true, append(loop.Late, t)
				}
			}
			steps, loops = append(steps, &ir.Step{Kind: ir.Threads, Loop: loop}), append(loops, loop)
		}
		// A read whose value is dropped has still been asked for.
		for _, t := range transfersIn(p.stmts) {
			wait(t)
		}
	}
	b.findOutboxes(s, loops)
	if s.phases {
		return []*ir.Step{{Kind: ir.Phases, Steps: steps}}
	}
	return steps
}

// transfersIn returns the transfers that must have arrived for a list to run.
func transfersIn(list []*ir.Stmt) (transfers []*ir.Transfer) {
	eachAccess(list, func(_ *ir.Stmt, e *ir.Expr) {
		if a := e.AsAccess(); a.Route == ir.Closed || a.Route == ir.Streamed {
			transfers = union(transfers, []*ir.Transfer{a.Transfer})
		}
	})
	return transfers
}

// loops returns the loop of a part, or two if there is work to do while its requests travel.
func (b *builder) loops(p *part, k *class) (loops []*ir.Loop) {
	body := b.live.Filter(p.stmts)
	if p.worklist {
		loop := &ir.Loop{States: states.Of(body, b.scope)}
		loop.Writes = b.writes(loop.Statements(), k)
		for n := range loop.Writes {
			loop.Writes[n].Overwrites = false // in a later phase, a thread starts elsewhere
		}
		return []*ir.Loop{loop}
	}
	blocks := func(s *ir.Stmt) bool {
		return slices.ContainsFunc(transfersIn([]*ir.Stmt{s}), func(t *ir.Transfer) bool {
			return !b.waited[t] && b.arcs[t].Strategy != plan.Push
		})
	}
	pieces := [][]*ir.Stmt{body}
	if first := slices.IndexFunc(body, blocks); first > 0 {
		if body[first-1].Init {
			first--
		}
		if ir.Any(body[:first], isWork) && spillable(body[:first]) {
			pieces = [][]*ir.Stmt{body[:first], body[first:]}
		}
	}
	for _, piece := range pieces {
		if len(piece) == 0 {
			continue
		}
		loop := &ir.Loop{Body: piece, Writes: b.writes(piece, k)}
		// A stream follows the threads in order, so they cannot be split.
		if loop.Sweeps = !ir.Any(piece, ir.Takes(ir.Streamed)); loop.Sweeps {
			eachAccess(piece, func(_ *ir.Stmt, e *ir.Expr) {
				if a := e.AsAccess(); a.Route == ir.Closed {
					loop.Split = union(loop.Split, []*ir.Transfer{a.Transfer})
				}
			})
		}
		loops = append(loops, loop)
	}
	return loops
}

// isWork reports whether a statement takes longer than keeping its result does.
func isWork(s *ir.Stmt) bool {
	return s.IsLoop() || s.HasExpr(func(e *ir.Expr) bool {
		return e.Kind == ir.Call && (e.Effects&^ir.Puts != 0 || ir.IsBasic(e.Type, types.IsFloat|types.IsComplex))
	})
}

// spillable is false for scratch memory too, which all threads would then hold at once.
func spillable(list []*ir.Stmt) bool {
	return !ir.Any(list, borrows) && !slices.ContainsFunc(list, func(s *ir.Stmt) bool {
		return s.Defines() && slices.ContainsFunc(s.Lhs, func(e *ir.Expr) bool { return e.AsVar() != nil && e.AsVar().TypeText == "" })
	})
}
