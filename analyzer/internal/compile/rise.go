package compile

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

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
		remote := slices.ContainsFunc(sl.Exprs, func(e *ir.Expr) bool {
			return e.Kind == ir.Touch && e.AsAccess().Route != ir.Own || e.AsVar() != nil && c.skeleton.variables[e.AsVar()]
		})
		if remote || !c.repeatable(sl) {
			why = fmt.Sprintf("its index depends on the phase that ends at line %d", s.stmts[len(s.stmts)-1].Site.Line)
		}
		// Other inspectors already rely on whether this one has a budget.
		if why == "" && (sl.IsUnbounded() && sl.DropsCheck() || !r.Budgeted && c.countTrips(sl.Filter(s.stmts), 1, false)) {
			why = endless
		}
		for _, e := range sl.Exprs {
			if e.Kind == ir.Touch {
				arrays = append(arrays, e.AsAccess().Array)
			}
		}
	}
	eachAccess(c.phaseOf(s), func(stmt *ir.Stmt, e *ir.Expr) {
		updated := e.AsAccess().Array
		if e.AsAccess().Op.IsRead() || updated == nil {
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

// phaseOf returns the statements that may run in the same phase as a segment's,
// such as those after the last Sync of a loop before it.
func (c *compiler) phaseOf(s *segment) (stmts []*ir.Stmt) {
	for _, other := range c.segments {
		if other.class.root() == s.class.root() {
			stmts = append(stmts, other.stmts...)
		}
	}
	return stmts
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
	case c.off.Has(plan.Hoisting):
		r.Stop = "hoisting is turned off"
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
		r.Stop = "the start of the block: its index " + r.unkeyed
	case r.Route == ir.Streamed && r.slice.IsUnbounded():
		r.Stop = "the start of the block: " + endless
	default:
		r.CanRaise = !slices.ContainsFunc(r.Sinks, c.followsSkeleton) && (r.Key == nil || !slices.ContainsFunc(r.Key.Values, c.varies))
		r.Stop = "the start of the block"
	}
	if r.slice == nil || c.off.Has(plan.Hoisting) {
		return
	}
	sink := c.outermost(c.tree.Holder[r.Sinks[0].AsAccess()]).Site
	for kept := range r.slice.Kept {
		if stmt := c.outermost(kept); stmt.Site.Filename == sink.Filename && stmt.Site.Offset < sink.Offset && stmt.Site.Offset > r.Request.Offset {
			r.Request, r.afterIndex = stmt.Site, len(r.needs) == 0 && s.after != nil
		}
	}
	if r.afterIndex {
		r.Stop = fmt.Sprintf("line %d computes its index", r.Request.Line)
	}
}

// outermost returns the statement of a segment that holds another.
func (c *compiler) outermost(s *ir.Stmt) *ir.Stmt {
	for parent := c.tree.Parent(s); parent != nil && !c.skeleton.stmts[parent]; parent = c.tree.Parent(s) {
		s = parent
	}
	return s
}

func (c *compiler) followsSkeleton(read *ir.Expr) bool {
	return slices.ContainsFunc(read.AsAccess().Forms, func(f *ir.Form) bool {
		return f.Any(func(part *ir.Form) bool { return part.K != nil && c.varies(part.K) })
	})
}
