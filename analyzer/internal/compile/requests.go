package compile

import (
	"slices"

	"github.com/commopt/commopt/analyzer/internal/closed"
	"github.com/commopt/commopt/analyzer/internal/slicing"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A part is a stretch of a segment whose irregular reads can all be inspected
// at its start, or else a worklist.
type part struct {
	stmts    []*ir.Stmt
	worklist bool
	requests []*request // in the order to make them
}

// A request is an arc, at the place where it starts.
type request struct {
	*Dependence
	level      int            // how many replies in a row its indices need, plus one
	needs      []*ir.Transfer // whose values its inspector reads
	slice      *slicing.Slice
	unkeyed    string // why its index has no key
	afterIndex bool   // its index is known later than its source has run
}

func (c *compiler) placeRequests() {
	for _, s := range c.segments {
		c.divide(s)
		c.groupClosed(s)
		for _, p := range s.parts {
			c.groupIrregular(s, p)
		}
	}
	if !c.off.Has(plan.Hoisting) {
		c.riseOverSyncs()
	}
	c.kernel.Stage = ir.Routed
}

func streamedReads(list []*ir.Stmt) (reads []*ir.Expr) {
	eachAccess(list, func(_ *ir.Stmt, e *ir.Expr) {
		if e.AsAccess().Route == ir.Streamed {
			reads = append(reads, e)
		}
	})
	return reads
}

// divide cuts a segment before each statement with a read that cannot be
// inspected from earlier. What even that does not help goes to a worklist.
func (c *compiler) divide(s *segment) {
	add := func(stmts []*ir.Stmt, worklist bool) {
		if worklist {
			for _, read := range streamedReads(stmts) {
				read.AsAccess().Route = ir.Awaited
			}
		}
		// Plain code beside a worklist joins it, which saves keeping its variables.
		if n := len(s.parts) - 1; n >= 0 && streamedReads(stmts) == nil && streamedReads(s.parts[n].stmts) == nil {
			s.parts[n].stmts = slices.Concat(s.parts[n].stmts, stmts)
			s.parts[n].worklist = s.parts[n].worklist || worklist
			return
		}
		s.parts = append(s.parts, &part{stmts: stmts, worklist: worklist})
	}
	if s.phases {
		add(s.stmts, true)
		return
	}
	for rest := s.stmts; len(rest) > 0; {
		levels := make(map[*ir.Access]int)
		n := slices.IndexFunc(rest, func(stmt *ir.Stmt) bool {
			return stmt.Any(ir.Takes(ir.Awaited)) || slices.ContainsFunc(streamedReads([]*ir.Stmt{stmt}), func(read *ir.Expr) bool {
				return c.level(read, c.tree.Number(rest[0]), levels) == 0
			})
		})
		if n < 0 {
			n = len(rest)
		}
		add(rest[:max(n, 1)], n == 0)
		rest = rest[max(n, 1):]
	}
}

type group struct {
	array    *ir.Array
	name     string
	strategy plan.Strategy
	detail   int
	lengths  bool
}

// grouper collects accesses into arcs.
type grouper struct {
	requests []*request
	byGroup  map[group]*request
}

func (g *grouper) add(e *ir.Expr, strategy plan.Strategy, detail int) *request {
	a := e.AsAccess()
	key := group{a.Array, e.Args[0].String(), strategy, detail, a.ReadsLengths()}
	if a.Array != nil {
		key.name = a.Array.Name
	}
	r := g.byGroup[key]
	if r == nil {
		r = &request{Dependence: &Dependence{Transfer: &ir.Transfer{Route: a.Route, Array: a.Array}, Strategy: strategy, Name: key.name}}
		if g.byGroup == nil {
			g.byGroup = make(map[group]*request)
		}
		g.byGroup[key], g.requests = r, append(g.requests, r)
	}
	a.Transfer, a.Ordinal, r.Sinks = r.Transfer, len(r.Sinks), append(r.Sinks, e)
	return r
}

// groupClosed makes the arcs that need no inspector.
func (c *compiler) groupClosed(s *segment) {
	var g grouper
	scattered := make(map[*ir.Array]bool)
	eachAccess(s.stmts, func(_ *ir.Stmt, e *ir.Expr) {
		a := e.AsAccess()
		scattered[a.Array] = scattered[a.Array] || a.Route == ir.Logged && !isOwn(e)
	})
	eachAccess(s.stmts, func(_ *ir.Stmt, e *ir.Expr) {
		switch a := e.AsAccess(); {
		case a.Route == ir.Closed:
			if broadcast, used := closed.IsBroadcast(a.Forms, len(c.block.Index)); broadcast {
				g.add(e, plan.Broadcast, int(used))
			} else {
				g.add(e, plan.Push, 0)
			}
			c.hoistForms(a.Forms)
		case a.Route == ir.Own && (a.Op.IsRead() || a.Region != nil):
			g.add(e, plan.Local, 0).Stop = "the elements are the thread's own"
		case a.Route == ir.Awaited:
			stop := "the index is known only when the thread gets there"
			if a.Array == nil {
				stop = "which array this is, or another of its type, is known only when the thread gets there; " +
					"name each array, or keep them in a Go array or a slice of constant length"
			}
			g.add(e, plan.Rounds, 0).Stop = stop
		case a.Route == ir.Logged && scattered[a.Array]:
			g.add(e, plan.Scatter, 0).Stop = "updates travel when the phase ends"
		case a.Route == ir.Logged:
			g.add(e, plan.Local, 1).Stop = "the elements are the thread's own"
		}
	})
	s.requests = g.requests
	for _, r := range s.requests {
		c.describeStart(r, s, nil)
		r.Bounded = r.Strategy == plan.Scatter && !s.phases && !c.off.Has(plan.Pushing) && !slices.ContainsFunc(r.Sinks, func(e *ir.Expr) bool {
			return e.AsAccess().Forms == nil
		})
		for _, update := range r.Sinks {
			if r.Bounded {
				c.hoistForms(update.AsAccess().Forms)
				r.Fenced = r.Fenced || slices.ContainsFunc(update.AsAccess().Forms, closed.IsLongRange)
			}
		}
	}
}

func (c *compiler) hoistForms(forms []*ir.Form) {
	var hoisted func(f *ir.Form) *ir.Form
	hoisted = func(f *ir.Form) *ir.Form {
		if f == nil {
			return nil
		}
		return &ir.Form{Op: f.Op, N: f.N, Counter: f.Counter, A: hoisted(f.A), B: hoisted(f.B), C: hoisted(f.C), K: c.hoistAhead(f.K)}
	}
	for k, f := range forms {
		forms[k] = hoisted(f)
	}
}

func (c *compiler) groupIrregular(s *segment, p *part) {
	var g grouper
	levels := make(map[*ir.Access]int)
	for _, read := range streamedReads(p.stmts) {
		level := c.level(read, c.tree.Number(p.stmts[0]), levels)
		g.add(read, plan.Gather, level).level = level
	}
	p.requests = g.requests
	slices.SortStableFunc(p.requests, func(a, b *request) int { return a.level - b.level })
	for _, r := range p.requests {
		if r.level > 1 {
			r.Strategy = plan.Rounds
		}
		c.inspect(r, p.stmts)
		r.Key, r.unkeyed = c.keyOf(r, s)
		r.Repeats = s.repeated
		c.describeStart(r, s, p)
	}
}
