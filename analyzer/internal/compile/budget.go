package compile

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/ir"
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
// So the inspector counts such a loop's trips against a budget. If it gives up, the
// threads run a copy of their loop that computes the indices, and meets the checks.
// A call that may not end is inlined, so that its trips are counted too, or else
// left to the thread.

const endless = "its index comes from a loop that may not end"

// fewTrips is the largest constant bound of a loop whose trips are not counted.
const fewTrips = 256

// isOpen reports whether s is a loop that neither a small constant nor a length bounds.
func (c *compiler) isOpen(s *ir.Stmt) bool {
	if s.Kind == ir.Range {
		return ir.IsBasic(ir.Core(s.Rhs[0].Type), types.IsInteger) && !isSmall(s.Rhs[0])
	} else if s.Kind != ir.For {
		return false
	}
	if len(s.Rhs) == 0 || len(s.Post) != 1 || s.Rhs[0].Kind != ir.Binary {
		return true
	}
	test, step, counter := s.Rhs[0], s.Post[0], s.Rhs[0].Args[0].Var
	up := step.Op == token.INC && (test.Op == token.LSS || test.Op == token.LEQ)
	down := step.Op == token.DEC && (test.Op == token.GTR || test.Op == token.GEQ)
	first := c.definitions[counter].value
	return !up && !down || first == nil || step.Lhs[0].Var != counter || len(c.tree.assigns[counter]) != 2 ||
		!ir.IsInt(counter.Type) || !isSmall(first) || !isSmall(test.Args[1])
}

func isSmall(bound *ir.Expr) bool {
	n, constant := bound.IntValue()
	return constant && -fewTrips <= n && n <= fewTrips || bound.Kind == ir.Builtin && bound.Name == "len"
}

func (c *compiler) hasOpenLoop(sl *slice) bool {
	return slices.ContainsFunc(sl.all, func(s *ir.Stmt) bool { return sl.kept[s] && c.isOpen(s) })
}

func (sl *slice) openCalls() (calls []*ir.Expr) {
	for _, e := range sl.exprs {
		if e.Effects&ir.Loops != 0 {
			calls = append(calls, e)
		}
	}
	return calls
}

// mayHang reports whether only the threads' own checks keep a request's inspector from running for ever.
func (c *compiler) mayHang(r *request, sl *slice) bool {
	return sl.openCalls() != nil || !r.Budgeted && c.hasOpenLoop(sl)
}

// dropsCheck reports whether a thread may fail, from the slice's start on, where the slice would not.
func (sl *slice) dropsCheck() bool {
	return slices.ContainsFunc(sl.all[sl.from:], func(s *ir.Stmt) bool {
		if sl.kept[s] {
			return false
		}
		return s.Hazard() != 0 || s.Kind == ir.Range && ir.RangeEffects(s.Rhs[0].Type)&ir.Panics != 0 || s.HasExpr(func(e *ir.Expr) bool {
			return e.Effects&ir.Panics != 0 && !slices.Contains(sl.wanted[s], e) && !slices.Contains(sl.exprs, e)
		})
	})
}

func (c *compiler) countTrips(inspector []*ir.Stmt) {
	ir.Each(inspector, func(s *ir.Stmt) {
		if c.isOpen(s) {
			s.Body = slices.Insert(s.Body, 0, (&ir.Stmt{Kind: ir.Trip}).At(s))
		}
	})
}

// planBudgets keeps a loop with budgeted reads as it is for when an inspector gives
// up, and gives it a body without their indices for when none does.
func (c *compiler) planBudgets() {
	ir.EachStep(c.kernel.Steps, func(step *ir.Step) {
		if step.Kind != ir.Threads {
			return
		}
		l := step.Loop
		t := newTree(l.Body)
		indices, needed := t.slice(0, executed), t.slice(0, inspected)
		eachAccess(l.Body, func(s *ir.Stmt, e *ir.Expr) {
			if e.IsBudgeted() {
				l.Budgeted = union(l.Budgeted, []*ir.Transfer{e.Access.Transfer})
				for _, index := range e.Indices() {
					indices.use(index, s)
				}
			}
		})
		if l.Budgeted == nil {
			return
		}
		for _, s := range t.all {
			if !indices.kept[s] || slices.ContainsFunc(s.Lhs, c.outlivesLoop) {
				needed.keep(s)
			}
		}
		l.Body, l.Indexed = needed.filter(l.Body), l.Body
	})
}
