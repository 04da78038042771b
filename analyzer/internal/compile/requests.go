package compile

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/ir"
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
	*Arc
	level      int            // how many replies in a row its indices need, plus one
	needs      []*ir.Transfer // whose values its inspector reads
	slice      *slice
	afterIndex bool // its index is known later than its source has run
}

func (c *compiler) placeRequests() {
	for _, s := range c.segments {
		c.divide(s)
		c.groupClosed(s)
		for _, p := range s.parts {
			c.groupIrregular(s, p)
		}
	}
	c.riseOverSyncs()
}

func streamedReads(list []*ir.Stmt) (reads []*ir.Expr) {
	eachAccess(list, func(_ *ir.Stmt, e *ir.Expr) {
		if e.Access.Route == ir.Streamed {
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
				read.Access.Route = ir.Awaited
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
			return stmt.Any(takes(ir.Awaited)) || slices.ContainsFunc(streamedReads([]*ir.Stmt{stmt}), func(read *ir.Expr) bool {
				return c.level(read, c.tree.number(rest[0]), levels) == 0
			})
		})
		if n < 0 {
			n = len(rest)
		}
		add(rest[:max(n, 1)], n == 0)
		rest = rest[max(n, 1):]
	}
}

// level returns 1 more than the longest chain of irregular reads that a read's
// indices depend on, or 0 if they cannot be computed ahead from a statement.
func (c *compiler) level(read *ir.Expr, from int, levels map[*ir.Access]int) int {
	if level, ok := levels[read.Access]; ok {
		return level
	}
	levels[read.Access] = 0 // if it depends on itself
	sl := c.tree.slice(from, executed)
	if sl.want(read); !c.repeatable(sl) {
		return 0
	}
	level := 1
	for _, e := range sl.exprs {
		if e.Kind == ir.Touch && e.Access.Route == ir.Streamed {
			below := c.level(e, from, levels)
			if below == 0 {
				return 0
			}
			level = max(level, below+1)
		}
	}
	levels[read.Access] = level
	return level
}

// repeatable reports whether a slice computes the same alone, ahead of the
// statements that it leaves out, and changes nothing.
func (c *compiler) repeatable(sl *slice) bool {
	memory := false
	for s := range sl.kept {
		if s.Effects()&ir.Impure != 0 && !c.skeleton.stmts[s] {
			return false
		}
		memory = memory || s.Effects()&ir.Varies != 0
	}
	for _, e := range sl.exprs {
		if e.Effects&ir.Impure != 0 || e.Kind == ir.Closure || e.Var != nil && e.Var.Escapes {
			return false
		}
		memory = memory || e.Effects&(ir.Reads|ir.Varies) != 0 && c.lift(e, onAllRanks) == nil || e.Kind == ir.Outer && c.Written(e.Object)
		if e.Kind == ir.Touch && (e.Access.Seen || e.Access.Route == ir.Awaited || len(c.updatesAhead(sl, e.Access, true)) > 0) {
			return false
		}
	}
	if !memory {
		return true
	}
	for _, s := range sl.all[sl.from:] {
		if s.Effects()&ir.Writes != 0 {
			for user := range sl.reached {
				if sl.mayPrecede(s, user) || s == user {
					return false
				}
			}
		}
	}
	return true
}

// updatesAhead returns the arrays that the threads update before a read, within
// a slice's range: its own array, or else the others that may be the same.
func (c *compiler) updatesAhead(sl *slice, read *ir.Access, same bool) (arrays []*ir.Array) {
	for _, array := range c.result.Updated {
		if same && array != read.Array || !same && !c.mayAlias(array, read.Array) {
			continue
		}
		for _, update := range c.result.Updates[array] {
			if sl.mayPrecede(sl.holder[update], sl.holder[read]) {
				arrays = union(arrays, []*ir.Array{array})
			}
		}
	}
	return arrays
}

type group struct {
	array    *ir.Array
	name     string
	strategy plan.Strategy
	detail   int
}

// grouper collects accesses into arcs.
type grouper struct {
	requests []*request
	byGroup  map[group]*request
}

func (g *grouper) add(e *ir.Expr, strategy plan.Strategy, detail int) *request {
	a := e.Access
	key := group{a.Array, e.Args[0].String(), strategy, detail}
	if a.Array != nil {
		key.name = a.Array.Name
	}
	r := g.byGroup[key]
	if r == nil {
		r = &request{Arc: &Arc{Transfer: &ir.Transfer{Route: a.Route, Array: a.Array}, Strategy: strategy, Name: key.name}}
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
		scattered[e.Access.Array] = scattered[e.Access.Array] || e.Access.Route == ir.Logged && !isOwn(e)
	})
	eachAccess(s.stmts, func(_ *ir.Stmt, e *ir.Expr) {
		switch a := e.Access; {
		case a.Route == ir.Closed:
			if broadcast, used := isBroadcast(a.Forms, len(c.block.Index)); broadcast {
				g.add(e, plan.Broadcast, int(used))
			} else {
				g.add(e, plan.Push, 0)
			}
			c.hoistForms(a)
		case a.Route == ir.Own && a.Op.IsRead():
			g.add(e, plan.Local, 0).Stop = "the elements are the thread's own"
		case a.Route == ir.Awaited:
			g.add(e, plan.Rounds, 0).Stop = "the index is known only when the thread gets there"
		case a.Route == ir.Logged && scattered[a.Array]:
			g.add(e, plan.Scatter, 0).Stop = "updates travel when the phase ends"
		case a.Route == ir.Logged:
			g.add(e, plan.Local, 1).Stop = "the elements are the thread's own"
		}
	})
	s.requests = g.requests
	for _, r := range s.requests {
		c.describeStart(r, s, nil)
	}
}

func (c *compiler) hoistForms(a *ir.Access) {
	var hoisted func(f *ir.Form) *ir.Form
	hoisted = func(f *ir.Form) *ir.Form {
		if f == nil {
			return nil
		}
		return &ir.Form{Op: f.Op, N: f.N, A: hoisted(f.A), B: hoisted(f.B), C: hoisted(f.C), K: c.hoist(f.K)}
	}
	for k, f := range a.Forms {
		a.Forms[k] = hoisted(f)
	}
	for k, offset := range a.Offsets {
		a.Offsets[k] = c.hoist(offset)
	}
}

func (c *compiler) groupIrregular(s *segment, p *part) {
	var g grouper
	levels := make(map[*ir.Access]int)
	for _, read := range streamedReads(p.stmts) {
		level := c.level(read, c.tree.number(p.stmts[0]), levels)
		g.add(read, plan.Gather, level).level = level
	}
	p.requests = g.requests
	slices.SortStableFunc(p.requests, func(a, b *request) int { return a.level - b.level })
	for _, r := range p.requests {
		if r.level > 1 {
			r.Strategy = plan.Rounds
		}
		c.inspect(r, p.stmts)
		r.Key, r.Repeats = c.keyOf(r, s), s.repeated
		c.describeStart(r, s, p)
	}
}

// inspect gives an arc the inspector that starts at the first of some statements.
func (c *compiler) inspect(r *request, stmts []*ir.Stmt) {
	r.slice, r.needs = c.sliceFor(r, stmts[0]), nil
	r.Inspector = &ir.Loop{Body: r.slice.filter(stmts)}
	for _, e := range r.slice.exprs {
		if e.Kind != ir.Touch {
			continue
		}
		for _, array := range c.updatesAhead(r.slice, e.Access, false) {
			c.guardDistinct(array, e.Access.Array)
		}
		if e.Access.Route != ir.Own {
			r.needs = union(r.needs, []*ir.Transfer{e.Access.Transfer})
		}
	}
}

func (c *compiler) sliceFor(r *request, first *ir.Stmt) *slice {
	sl := c.tree.slice(c.tree.number(first), executed)
	for _, read := range r.Sinks {
		sl.want(read)
	}
	return sl
}

// describeStart says where a request is made, and what keeps it there.
func (c *compiler) describeStart(r *request, s *segment, p *part) {
	if r.Request, r.afterIndex = (token.Position{}), false; s.after != nil {
		r.Request = s.after.Site
	}
	if r.Route != ir.Closed && r.Route != ir.Streamed {
		return
	}
	switch {
	case s.phases:
		r.Stop = "threads Sync different numbers of times, so it is asked for in each phase"
	case len(r.needs) > 0:
		r.Stop = fmt.Sprintf("its index depends on another remote read, at line %d", r.needs[0].Sinks[0].Pos.Line)
	case p != nil && p != s.parts[0]:
		before := s.parts[slices.Index(s.parts, p)-1].stmts
		r.Request = before[len(before)-1].Site
		r.Stop = fmt.Sprintf("its index depends on work that cannot be repeated, up to line %d", r.Request.Line)
	case s.after != nil && s.after.Kind == ir.Sync:
		r.Stop = fmt.Sprintf("the Sync at line %d", s.after.Site.Line)
	case s.after != nil:
		r.Stop = fmt.Sprintf("the Syncs under the statement at line %d", s.after.Site.Line)
	case r.Route == ir.Streamed && r.Key == nil:
		r.Stop = "the start of the block: its index reads a Go slice or map, or a value that may differ between ranks or that the block changes"
	default:
		r.Floats = !slices.ContainsFunc(r.Sinks, c.followsSkeleton) && (r.Key == nil || !slices.ContainsFunc(r.Key.Values, c.varies))
		r.Stop = "the start of the block"
	}
	if r.slice == nil {
		return
	}
	sink := c.outermost(r.Sinks[0]).Site
	for stmt := range r.slice.kept {
		if stmt.Site.Filename == sink.Filename && stmt.Site.Offset < sink.Offset && stmt.Site.Offset > r.Request.Offset {
			r.Request, r.afterIndex = stmt.Site, len(r.needs) == 0 && s.after != nil
		}
	}
	if r.afterIndex {
		r.Stop = fmt.Sprintf("line %d computes its index", r.Request.Line)
	}
}

// outermost returns the statement of a segment that holds an access.
func (c *compiler) outermost(e *ir.Expr) *ir.Stmt {
	s := c.tree.holder[e.Access]
	for parent := c.tree.place[s].parent; parent != nil && !c.skeleton.stmts[parent]; parent = c.tree.place[s].parent {
		s = parent
	}
	return s
}

func (c *compiler) followsSkeleton(read *ir.Expr) bool {
	return slices.ContainsFunc(read.Access.Forms, func(f *ir.Form) bool {
		return f.Any(func(part *ir.Form) bool { return part.K != nil && c.varies(part.K) })
	})
}

// riseOverSyncs moves a request to an earlier phase, as long as neither its
// array nor what its index reads is updated on the way.
func (c *compiler) riseOverSyncs() {
	for at, n := range c.nodes {
		s := n.segment
		if s == nil || s.phases {
			continue
		}
		for _, list := range []*[]*request{&s.requests, &s.parts[0].requests} {
			*list = slices.DeleteFunc(*list, func(r *request) bool {
				return (r.Route == ir.Closed || r.Route == ir.Streamed) && len(r.needs) == 0 && c.rise(r, at)
			})
		}
	}
}

func (c *compiler) rise(r *request, at int) (moved bool) {
	if r.Route == ir.Closed && slices.ContainsFunc(r.Sinks, c.followsSkeleton) {
		return false
	}
	var to *segment
	var stmts []*ir.Stmt
	stop := ""
	passed := c.nodes[at].segment.parts[0].stmts
	for _, n := range slices.Backward(c.nodes[:at]) {
		if n.segment == nil && n.stmt.Kind == ir.Sync {
			continue
		} else if n.segment == nil {
			break
		}
		passed = slices.Concat(n.segment.stmts, passed)
		if stop = c.obstacle(r, n.segment); stop != "" {
			break
		}
		to, stmts = n.segment, passed
	}
	if to != nil {
		if r.Route == ir.Streamed {
			c.inspect(r, stmts)
			to.parts[0].requests = slices.Insert(to.parts[0].requests, 0, r)
		} else {
			to.requests = append(to.requests, r)
		}
		c.describeStart(r, to, nil)
	}
	if stop != "" && !r.afterIndex {
		r.Stop = stop
	}
	return to != nil
}

// obstacle says why a request cannot be made before a segment.
func (c *compiler) obstacle(r *request, s *segment) (why string) {
	arrays := []*ir.Array{r.Array}
	if r.Route == ir.Streamed {
		sl := c.sliceFor(r, s.stmts[0])
		remote := slices.ContainsFunc(sl.exprs, func(e *ir.Expr) bool {
			return e.Kind == ir.Touch && e.Access.Route != ir.Own || e.Var != nil && c.skeleton.variables[e.Var]
		})
		if remote || !c.repeatable(sl) {
			why = fmt.Sprintf("its index depends on the phase that ends at line %d", s.stmts[len(s.stmts)-1].Site.Line)
		}
		for _, e := range sl.exprs {
			if e.Kind == ir.Touch {
				arrays = append(arrays, e.Access.Array)
			}
		}
	}
	eachAccess(s.stmts, func(stmt *ir.Stmt, e *ir.Expr) {
		updated := e.Access.Array
		if e.Access.Op.IsRead() || updated == nil {
			return
		}
		if slices.Contains(arrays, updated) {
			why = fmt.Sprintf("line %d updates %s", stmt.Site.Line, updated.Name)
		} else if why == "" && slices.ContainsFunc(arrays, func(a *ir.Array) bool { return a != nil && c.mayAlias(a, updated) }) {
			why = fmt.Sprintf("line %d updates %s, which may be the same array", stmt.Site.Line, updated.Name)
		}
	})
	return why
}
