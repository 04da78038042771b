package compile

import (
	"slices"

	"github.com/commopt/commopt/analyzer/internal/slicing"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// trackThreads finds what must be kept for each thread between loops: its
// variables, and whether it has returned.
func (c *compiler) trackThreads() {
	home := make(map[*ir.Var]int)
	unit := 0
	visit := func(list []*ir.Stmt) {
		unit++
		eachVariable(list, func(v *ir.Var, at *ir.Stmt) {
			if home[v] == 0 {
				home[v] = unit
			} else if home[v] != unit {
				c.spill(v, at)
			}
		})
	}
	var loops []*ir.Loop
	ir.EachStep(c.kernel.Steps, func(s *ir.Step) {
		if s.Kind == ir.Threads {
			loops = append(loops, s.Loop)
			visit(s.Loop.Body)
			for _, state := range s.Loop.States {
				visit(state)
			}
		} else if s.Kind == ir.Request && s.Transfer.Inspector != nil {
			loops = append(loops, s.Transfer.Inspector)
		}
	})
	c.eachRequest(func(r *request) {
		if r.slice != nil {
			for _, v := range r.slice.Free {
				c.spill(v, c.tree.All[r.slice.From])
			}
		}
	})
	c.markReturns(c.kernel.Steps, loops, false, false)
	c.kernel.Stage = ir.Spilled
}

func eachVariable(list []*ir.Stmt, visit func(*ir.Var, *ir.Stmt)) {
	ir.Each(list, func(s *ir.Stmt) {
		var walk func(e *ir.Expr)
		walk = func(e *ir.Expr) {
			if e.AsVar() != nil {
				visit(e.AsVar(), s)
			}
			for _, operand := range slicing.Executed(e) {
				walk(operand)
			}
		}
		for _, e := range slices.Concat(s.Lhs, s.Rhs) {
			walk(e)
		}
	})
}

func (c *compiler) spill(v *ir.Var, at *ir.Stmt) {
	if v.Shared || v.InText || v == c.block.Element || slices.Contains(c.block.Index, v) {
		return
	}
	if v.TypeText == "" {
		ir.Refuse(at.Pos, "declare its type at package level", "%s must be kept while the thread waits, and its type cannot be named at the block", v.Name)
	}
	if d := c.definitions[v].stmt; v.Escapes && d != nil && (d.Init || c.inLoop(d)) {
		ir.Refuse(d.Pos, "declare it before the loop, or do not take its address",
			"%s is new on each trip of a loop that waits, and a pointer or closure may keep it", v.Name)
	}
	c.kernel.Spilled = union(c.kernel.Spilled, []*ir.Var{v})
}

// outlivesLoop reports whether an assignment may matter after the thread's part in its loop.
func (c *compiler) outlivesLoop(target *ir.Expr) bool {
	v := target.Root()
	return target.Kind != ir.Underscore && (v == nil || v.Shared || v.Escapes || slices.Contains(c.kernel.Spilled, v))
}

func (c *compiler) inLoop(s *ir.Stmt) bool {
	for ; s != nil; s = c.tree.Parent(s) {
		if s.IsLoop() {
			return true
		}
	}
	return false
}

func returns(s *ir.Step) bool {
	return s.Kind == ir.Threads && ir.Any(s.Loop.Statements(), ir.Is(ir.Return)) ||
		slices.ContainsFunc(s.Steps, returns) || slices.ContainsFunc(s.Else, returns)
}

func (c *compiler) repeatsSyncs(s *ir.Stmt) bool { return s.IsLoop() && c.skeleton.stmts[s] }

// markReturns tells each loop whether threads may have returned before it, and may run after it.
func (c *compiler) markReturns(steps []*ir.Step, loops []*ir.Loop, ended, repeated bool) {
	for _, s := range steps {
		switch {
		case s.Kind == ir.Request && s.Transfer.Inspector != nil:
			s.Transfer.Inspector.SkipsEnded = ended
		case s.Kind == ir.EndPhase:
			s.MayBeLast = ended && repeated
			c.kernel.CountsReturns = c.kernel.CountsReturns || s.MayBeLast
		case s.Kind == ir.Threads:
			s.Loop.SkipsEnded = ended
			s.Loop.MarksEnded = returns(s) && (repeated || s.Loop != loops[len(loops)-1] || ir.Any(c.kernel.Body, c.repeatsSyncs))
		case s.Kind == ir.Control && s.Stmt.IsLoop():
			c.markReturns(s.Steps, loops, ended || returns(s), true)
		default:
			c.markReturns(s.Steps, loops, ended, repeated)
			c.markReturns(s.Else, loops, ended, repeated)
		}
		ended = ended || returns(s)
	}
}
