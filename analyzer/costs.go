package analyzer

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// describeCosts marks the accesses of b's final kernels that are not plain indexing.
// The passes keep no reasons, so those are worked out from the kernel's other accesses.
func (b *block) describeCosts(disabled plan.Optimizations) {
	for _, k := range b.kernels()[:b.usual()] {
		for _, cost := range costsOf(k, b.Pos, disabled) {
			if !slices.Contains(b.Costs, cost) {
				b.Costs = append(b.Costs, cost)
			}
		}
	}
	slices.SortStableFunc(b.Costs, func(a, b plan.Cost) int {
		return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
	})
}

// A use is an access, in one of a kernel's loops.
type use struct {
	*ir.Access
	loop   *ir.Loop
	phases bool // the loop is a worklist because threads may not agree on a Sync
}

type uses []use

func costsOf(k *ir.Kernel, block token.Position, disabled plan.Optimizations) (costs []plan.Cost) {
	var all uses
	phases := make(map[*ir.Loop]bool)
	ir.EachStep(k.Steps, func(s *ir.Step) {
		switch s.Kind {
		case ir.Phases:
			costs = append(costs, plan.Cost{Pos: block, Through: plan.Worklist, What: "Sync", Reason: unevenSyncs.reason, Advice: unevenSyncs.advice})
			ir.EachStep(s.Steps, func(inner *ir.Step) { phases[inner.Loop] = true })
		case ir.Threads:
			ir.EachExpr(s.Loop.Statements(), func(e *ir.Expr) {
				if e.Kind == ir.Touch {
					all = append(all, use{e.AsAccess(), s.Loop, phases[s.Loop]})
				}
			})
		}
	})
	for _, u := range all {
		add := func(through plan.Detour, c cause) {
			costs = append(costs, plan.Cost{Pos: u.Pos, Through: through, What: u.String(), Reason: c.reason, Advice: c.advice})
		}
		switch {
		case u.Route == ir.Awaited:
			add(plan.Worklist, u.whyAwaited())
		case u.Route == ir.Streamed && u.Transfer != nil && u.Transfer.Strategy == string(plan.Rounds):
			add(plan.InRounds, chained)
		case u.isLogged():
			add(plan.Log, all.whyLogged(u, disabled))
		}
		if u.searchesLog() {
			add(plan.Log, readBack(u))
		}
	}
	return costs
}

func (u use) String() string {
	if u.Array == nil {
		return string(u.Op)
	}
	return fmt.Sprintf("%s of %s", u.Op, u.Array.Name)
}

func (u use) isLogged() bool {
	return !u.Op.IsRead() && u.Route == ir.Logged && (u.Transfer == nil || u.Transfer.Outbox == nil)
}

func (u use) searchesLog() bool { return u.Seen && !u.InView }

// A cause says why an access takes a detour, and what would avoid that.
type cause struct{ reason, advice string }

var (
	unevenSyncs = cause{
		"threads may not all reach the same Sync",
		"end the block there, or give the loop around the Sync bounds that all threads share",
	}
	unknownArray = cause{
		"which array this is, or another of its type, is known only when the thread gets there",
		"name each array, or pick it before the block",
	}
	fromSlice = cause{
		"an array from a slice is read directly only in closed form, and updated only at the thread's own index",
		"give the loop over the slice a constant count, or put it around the block",
	}
	steering = cause{
		"its index, or whether it is read, depends on what the same statement has read or updated",
		"take one step of the search in each run of a block, and loop around the block",
	}
	chained = cause{
		"its index comes from another read that may be remote",
		"store that index in an array at the thread's own index, in a block that runs less often",
	}
)

func readBack(read use) cause {
	return cause{
		fmt.Sprintf("line %d reads %s after the thread may have updated it", read.Pos.Line, read.Array.Name),
		"make the reads first and keep their values in variables, or update a second array",
	}
}

func (u use) whyAwaited() cause {
	switch {
	case u.Array == nil:
		return unknownArray
	case u.phases:
		return unevenSyncs
	case u.OfMember() && u.Forms == nil:
		return fromSlice
	}
	return steering
}

// whyLogged gives the first thing that keeps an update from an outbox.
func (all uses) whyLogged(u use, disabled plan.Optimizations) cause {
	var found use
	find := func(test func(other use) bool) bool {
		k := slices.IndexFunc(all, test)
		if k >= 0 {
			found = all[k]
		}
		return k >= 0
	}
	alongside := func(other use) bool { return other.Transfer == u.Transfer && !other.Op.IsRead() }
	switch {
	case u.Array == nil:
		return unknownArray
	case u.OfMember():
		return fromSlice
	case find(func(other use) bool { return other.searchesLog() && other.Array == u.Array }):
		return readBack(found)
	case disabled.Has(plan.Combining):
		return cause{"outboxes are turned off", "leave combine out of -disable"}
	case u.phases:
		return unevenSyncs
	case find(func(other use) bool { return alongside(other) && other.Op == ir.SetRow }):
		return cause{"SetRow replaces a whole row", "if rows are many and short, Append to a cleared Lists, or keep them in an array"}
	case find(func(other use) bool { return other.Array == nil }):
		return cause{fmt.Sprintf("the array at line %d is known only when the thread gets there", found.Pos.Line), unknownArray.advice}
	case find(func(other use) bool {
		return other.Route == ir.Awaited && (other.Array == u.Array || other.loop == u.loop)
	}):
		return cause{fmt.Sprintf("the read at line %d needs a worklist", found.Pos.Line), "make the updates in a block of their own"}
	case find(func(other use) bool { return alongside(other) && other.loop != u.loop }):
		return cause{
			fmt.Sprintf("the threads wait for data between this update and that at line %d", found.Pos.Line),
			"make all updates of " + u.Array.Name + " after the last read",
		}
	}
	return cause{
		"it may not be made in the order in which updates apply",
		"update " + u.Array.Name + " in a block of its own that has no Sync",
	}
}
