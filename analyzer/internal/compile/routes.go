package compile

import (
	"slices"

	"github.com/commopt/commopt/analyzer/internal/slicing"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

func isOwn(e *ir.Expr) bool {
	return e.AsAccess().Offsets != nil &&
		!slices.ContainsFunc(e.AsAccess().Offsets, func(k *ir.Expr) bool { n, ok := k.IntValue(); return !ok || n != 0 }) &&
		!slices.ContainsFunc(e.Indices(), func(index *ir.Expr) bool { return index.AllEffects() != 0 })
}

func (c *compiler) chooseRoutes() {
	c.doubtAlignment()
	c.followUpdates(c.kernel.Body, nil, make(map[*ir.Label][]*ir.Array))
	c.cut()
	c.findViews()
	for _, s := range c.segments {
		eachAccess(s.stmts, func(_ *ir.Stmt, e *ir.Expr) { c.route(e, s.class) })
	}
	eachAccess(c.kernel.Body, func(_ *ir.Stmt, e *ir.Expr) {
		if a := e.AsAccess(); a.Route == ir.Own && a.Region == nil && slices.ContainsFunc(c.kernel.Guards, func(g ir.Guard) bool { return g.Test == "Covers" && g.Arrays[0] == a.Array }) {
			a.Checked, e.Effects = false, e.Effects&^ir.Panics
		}
	})
}

func (c *compiler) route(e *ir.Expr, k *class) {
	a := e.AsAccess()
	a.Checked = a.Checked || a.OfMember() // the others may be nil, or smaller
	switch {
	case a.Array == nil && a.Op.IsRead():
		a.Route = ir.Awaited
	case a.Array == nil, !a.Op.IsRead() && k.of(a.Array).logged:
		a.Route = ir.Logged
	case a.Region != nil:
		a.Route = ir.Own
	case isOwn(e) && !k.of(a.Array).pushed[a]:
		a.Route = ir.Own
		if !a.Checked || c.Covered(a.Array) {
			c.guard("Covers", a.Array)
		}
	case a.Forms != nil && !c.off.Has(plan.Pushing):
		a.Route = ir.Closed
	case a.OfMember():
		a.Route = ir.Awaited
	default:
		a.Route = ir.Streamed
	}
	// An array that is used only under a condition may be nil, unless it must be inspected.
	if a.Array != nil && (!a.Checked || a.Route == ir.Streamed) {
		c.guard("Exists", a.Array)
	}
	if a.Route == ir.Own && !a.Op.IsRead() {
		for _, other := range k.arrays(func(u *usage) bool { return u.logged || u.region != nil }) {
			c.guardDistinct(a.Array, other)
		}
	}
	for _, updated := range c.before[a] {
		if u := k.of(updated); updated == a.Array {
			if a.Seen = (u.logged || a.Route != ir.Own) && u.maySee(a); a.Seen && !u.logged {
				a.InView, a.Region = true, u.region
			}
		} else if a.Route != ir.Own || a.Region != nil || u.logged || u.region != nil {
			// Two views of one array are one view, so only they need no guard.
			c.guardDistinct(updated, a.Array)
		} else if c.mayAlias(updated, a.Array) && !updated.Members && !a.OfMember() {
			a.Aliases = append(a.Aliases, updated)
		}
	}
}

// followUpdates notes for each read the arrays that its thread may have
// updated since its last Sync, and returns those at the end of the list.
func (c *compiler) followUpdates(list []*ir.Stmt, updated []*ir.Array, jumps map[*ir.Label][]*ir.Array) []*ir.Array {
	for _, s := range list {
		header := func() {
			s.EachExpr(func(e *ir.Expr) {
				if a := e.AsAccess(); e.Kind == ir.Touch && a.Array != nil && a.Op.IsRead() {
					c.before[a] = union(c.before[a], updated)
				} else if e.Kind == ir.Touch && a.Array != nil {
					updated = union(updated, []*ir.Array{a.Array})
				}
			})
		}
		switch header(); s.Kind {
		case ir.Sync, ir.Return:
			updated = nil
		case ir.Break, ir.Continue:
			jumps[s.Target], updated = union(jumps[s.Target], updated), nil
		case ir.If:
			updated = union(c.followUpdates(s.Body, updated, jumps), c.followUpdates(s.Else, updated, jumps))
		case ir.Scope:
			updated = c.followUpdates(s.Body, updated, jumps)
			updated = union(updated, jumps[s.Target])
		case ir.For, ir.Range:
			for known := -1; known < len(updated); {
				known = len(updated)
				end := c.followUpdates(s.Body, updated, jumps)
				if updated = union(updated, c.followUpdates(s.Post, union(end, jumps[s.Target]), jumps)); s.Kind == ir.For {
					header()
				}
			}
		}
	}
	return updated
}

func union[T comparable](a, b []T) []T {
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(slices.Clip(a), item)
		}
	}
	return a
}

// including returns a list with e in it, unless an equal expression is.
func including(list []*ir.Expr, e *ir.Expr) []*ir.Expr {
	if ir.Contains(list, e) {
		return list
	}
	return append(list, e)
}

// isolateReads gives a statement of its own to a read that an inspector could
// not otherwise follow, or whose index is needed twice.
func (c *compiler) isolateReads() {
	isolated := make(map[*ir.Access]bool)
	streamed := func(e *ir.Expr) {
		if e.Kind == ir.Touch && e.AsAccess().Route == ir.Streamed {
			isolated[e.AsAccess()] = true
		}
	}
	ir.Each(c.kernel.Body, func(s *ir.Stmt) {
		if s.Kind == ir.For {
			s.EachExpr(streamed)
			ir.EachExpr(s.Post, streamed)
		}
		s.EachExpr(func(e *ir.Expr) {
			if e.ShortCircuits() {
				e.Args[1].Each(streamed)
			} else if e.Kind == ir.Touch && e.AsAccess().Seen {
				isolated[e.AsAccess()] = true
			} else if e.AllEffects()&ir.Impure != 0 {
				streamed(e)
			}
		})
	})
	if len(isolated) > 0 {
		extractor := ir.Extractor{NewVar: c.scope.NewVar, Reads: func(a *ir.Access) bool { return isolated[a] }}
		old, together := c.segments, extractor.List(c.kernel.Body[:c.skeleton.end])
		c.kernel.Body = slices.Concat(together, extractor.List(c.kernel.Body[c.skeleton.end:]))
		c.skeleton.end = len(together)
		c.noteDefinitions(c.kernel.Body)
		c.cut()
		for k, s := range c.segments {
			s.class = old[k].class
		}
	}
	c.tree = slicing.NewTree(c.kernel.Body)
}
