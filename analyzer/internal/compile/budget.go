package compile

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/slicing"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// An inspector leaves out the checks that its indices do not depend on: a panic, a
// log.Fatal, an index out of range. One of them may be all that ends a loop:
//
//	for j := i; j != 0; j = next(j) {
//		if trips++; trips > 1000 {
//			log.Fatal("no end")
//		}
//		s += a.Get(j)
//	}
//
// So the inspector counts the trips of its loops against a budget. If it gives up, the
// threads run a copy of their loop that computes the indices, and meets the checks.
// A call that may not end is inlined, so that its trips are counted too, or else
// left to the thread, as is an allocation of any size.

const endless = "its index comes from a loop that may not end"

// fewTrips is how many a nest of constant loops may make without counting them.
const fewTrips = 256

// countTrips adds a Trip to the loops of an inspector that need one, and reports whether any
// does. Each statement of the list runs so many times for a thread, or for an element of its row.
func (c *compiler) countTrips(list []*ir.Stmt, times int64, inRow bool) (counted bool) {
	for _, s := range list {
		times, inRow := times, inRow
		if trips, constant := c.constantTrips(s); constant && trips <= fewTrips/times {
			times *= max(trips, 1)
		} else if c.isOverOwnRow(s) && !inRow {
			inRow = true // the rows are in memory, and so is room for their slots
		} else if s.IsLoop() {
			s.Body = slices.Insert(s.Body, 0, (&ir.Stmt{Kind: ir.Trip}).At(s))
			times, inRow, counted = 1, true, true
		}
		counted = c.countTrips(slices.Concat(s.Body, s.Else), times, inRow) || counted
	}
	return counted
}

// constantTrips returns a bound on those of a loop, if its header gives one.
func (c *compiler) constantTrips(s *ir.Stmt) (trips int64, ok bool) {
	if s.Kind == ir.Range {
		if array, ok := ir.Core(s.Rhs[0].Type).(*types.Array); ok {
			return array.Len(), true
		}
		return s.Rhs[0].IntValue()
	}
	if s.Kind != ir.For || len(s.Rhs) == 0 || len(s.Post) != 1 || s.Rhs[0].Kind != ir.Binary {
		return 0, false
	}
	test, step, counter := s.Rhs[0], s.Post[0], s.Rhs[0].Args[0].AsVar()
	start := c.definitions[counter].value
	if start == nil || step.Op != token.INC || step.Lhs[0].AsVar() != counter || len(c.tree.Assigns[counter]) != 2 || !ir.IsInt(counter.Type) {
		return 0, false
	}
	first, known := start.IntValue()
	last, bounded := test.Args[1].IntValue()
	return last - first + 1, known && bounded && max(first, -first, last, -last) < 1<<31 && (test.Operator() == token.LSS || test.Operator() == token.LEQ)
}

func (c *compiler) isOverOwnRow(s *ir.Stmt) bool {
	if s.Kind != ir.Range || c.block.Element != nil {
		return false
	}
	row := s.Rhs[0]
	if d, fixed := c.valueOf(row.AsVar()); fixed {
		row = d.value
	}
	a := row.AsAccess()
	return a != nil && a.Op == ir.Row && a.Route == ir.Own
}

// planBudgets keeps a loop with budgeted reads as it is for when an inspector gives
// up, and gives it a body without their indices for when none does.
func (c *compiler) planBudgets() {
	ir.EachStep(c.kernel.Steps, func(step *ir.Step) {
		if step.Kind != ir.Threads {
			return
		}
		l := step.Loop
		t := slicing.NewTree(l.Body)
		indices, needed := t.Slice(0, slicing.Executed), t.Slice(0, (*ir.Expr).Evaluated)
		eachAccess(l.Body, func(s *ir.Stmt, e *ir.Expr) {
			if e.IsBudgeted() {
				l.Budgeted = union(l.Budgeted, []*ir.Transfer{e.AsAccess().Transfer})
				for _, index := range e.Indices() {
					indices.Use(index, s)
				}
			}
		})
		if l.Budgeted == nil {
			return
		}
		for _, s := range t.All {
			if !indices.Kept[s] || slices.ContainsFunc(s.Lhs, c.outlivesLoop) {
				needed.Keep(s)
			}
		}
		l.Body, l.Indexed = needed.Filter(l.Body), l.Body
	})
}
