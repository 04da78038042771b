package compile

import (
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// findOutboxes lets a segment's updates skip the log, where no thread reads its own and
// they can be made in the order in which they apply. The loops are those that the segment has become.
func (c *compiler) findOutboxes(s *segment, loops []*ir.Loop) {
	if c.off.Has(plan.Combining) || !c.logsAlone(s) {
		return
	}
	for _, r := range s.requests {
		if r.Route != ir.Logged || !c.suitsOutbox(r.Transfer, s) || !commute(r.Sinks) && !runInOrder(r.Transfer, loops) {
			continue
		}
		r.Outbox = &ir.Write{Array: r.Array}
		for _, other := range c.segments {
			eachAccess(other.stmts, func(_ *ir.Stmt, e *ir.Expr) {
				a := e.AsAccess()
				switch {
				case other.class.root() != s.class.root() || !a.Op.IsRead():
				case a.Array == nil || a.Array == r.Array:
					r.Outbox.Rivals = union(r.Outbox.Rivals, []*ir.Array{r.Array})
				case c.mayAlias(r.Array, a.Array):
					r.Outbox.Rivals = union(r.Outbox.Rivals, []*ir.Array{a.Array})
				}
			})
		}
	}
}

// logsAlone reports whether a segment runs once in its phase, and makes all of
// that phase's logged updates, to arrays that are known.
func (c *compiler) logsAlone(s *segment) bool {
	if s.phases || s.repeated && !s.endsPhase {
		return false
	}
	return !slices.ContainsFunc(c.segments, func(other *segment) bool {
		return other.class.root() == s.class.root() && slices.ContainsFunc(other.requests, func(r *request) bool {
			return r.Route == ir.Logged && (other != s || r.Array == nil)
		})
	})
}

func (c *compiler) suitsOutbox(t *ir.Transfer, s *segment) bool {
	unsuited := func(e *ir.Expr) bool {
		a := e.AsAccess()
		// An update names its member twice, for the outbox and for the place.
		return a.Op == ir.SetRow || a.Dims == 0 || a.OfMember() && (a.IsLists() || e.Args[0].AllEffects()&^(ir.Reads|ir.Varies|ir.Panics) != 0)
	}
	if slices.ContainsFunc(t.Sinks, unsuited) {
		return false
	}
	// A read through the array's own Get looks for the thread's updates too.
	readsOwn := func(e *ir.Expr) bool {
		a := e.AsAccess()
		return e.Kind == ir.Touch && (a.Seen || a.Route == ir.Awaited) && (a.Array == nil || a.Array == t.Array || c.mayAlias(a.Array, t.Array))
	}
	return !slices.ContainsFunc(c.segments, func(other *segment) bool {
		return other.class.root() == s.class.root() && ir.Any(other.stmts, func(stmt *ir.Stmt) bool { return stmt.HasExpr(readsOwn) })
	})
}

// commute reports whether some updates of an array give the same in any order.
func commute(updates []*ir.Expr) bool {
	first := updates[0].AsAccess()
	return first.Op != ir.Set && first.Op != ir.Append && ir.IsBasic(first.Element, types.IsInteger) &&
		!slices.ContainsFunc(updates, func(e *ir.Expr) bool { return e.AsAccess().Op != first.Op })
}

// runInOrder has a transfer's updates made in the order of the threads, and reports whether that is possible.
func runInOrder(t *ir.Transfer, loops []*ir.Loop) bool {
	updating := slices.DeleteFunc(slices.Clone(loops), func(l *ir.Loop) bool {
		return !ir.Any(l.Statements(), func(stmt *ir.Stmt) bool {
			return stmt.HasExpr(func(e *ir.Expr) bool { return e.Kind == ir.Touch && e.AsAccess().Transfer == t })
		})
	})
	if len(updating) != 1 || updating[0].States != nil {
		return false
	}
	updating[0].InOrder = true
	return true
}
