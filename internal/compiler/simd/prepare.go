package simd

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/compiler/simd/effect"
	"github.com/commopt/commopt/internal/compiler/simd/flow"
)

// prepare leaves the body with assignments, calls, ifs and loops that have only a test.
func (c *choices) prepare() {
	body := c.simplified(flow.Direct(loop.Clone(c.threads.Body...), c.expansion))
	loop.Each(body, func(s *loop.Stmt) {
		s.Rewrite(c.unchecked)
		if e := effect.Of(s); e.Stmt != nil && loop.Is[loop.Index](e.Target) && !e.IsPut() && e.Target.Effects&ir.Updates == 0 {
			c.storesShared = !c.ofTrips
		}
	})
	m := effect.Mover{Dims: len(c.Plan.Index), Truth: c.truth, Runtime: c.runtime}
	head, tail := m.Move(body)
	body = flow.Structured([]*loop.Stmt{{Kind: loop.Scope, Label: c.threads.Label, Body: body}}, c.truth)
	c.overlaps = c.overlaps || m.Overlap
	c.body, c.pending, c.guards = slices.Concat(head, body, tail), m.Pending, append(c.guards, m.Guards...)
}

// unchecked makes a Load of a thread's own element in an array that may be too short for the run.
// Vectors then take only the runs for which it is not.
func (c *choices) unchecked(e *loop.Expr) *loop.Expr {
	if !loop.Is[loop.Index](e) || e.Args[0].Var() == nil || e.Args[1].Var() != c.threads.Lhs[2].Var() || !flow.Mentions(c.threads.Head, e.Args[0].Var()) {
		return e
	}
	c.guards = append(c.guards, loop.Operation(c.Length(e.Args[0]), token.GEQ, c.threads.Lhs[1]))
	return loop.New(loop.Load{}, e.Type, e.Args...)
}

// helper returns the function that e calls, prepared like the body. It returns
// nil for one that is not in view, stores to memory, or uses its caller's variables.
func (c *choices) helper(e *loop.Expr) *loop.Func {
	if callee(e) == nil || callee(e).Expansion == nil {
		return nil
	}
	m := callee(e).Expansion
	if _, tried := c.helpers[m]; !tried {
		c.helpers[m] = nil
		if f := c.expansion(e); f != nil {
			f.Body = flow.Direct(f.Body, c.expansion)
			last := len(f.Body) - 1
			// The operand of a method with a pointer receiver is a parameter, and a store to that is one to the caller's memory.
			storesBack := func(s *loop.Stmt) bool {
				return slices.ContainsFunc(s.Lhs, func(target *loop.Expr) bool { return slices.Contains(f.Params, target.Root()) })
			}
			if f.Body = append(flow.Structured(c.simplified(f.Body[:last]), c.truth), f.Body[last]); !effect.In(f.Body) && !loop.Any(f.Body, storesBack) {
				c.helpers[m] = f
			}
		}
	}
	return c.helpers[m]
}

// simplified is flow.Simplified, and notes the variables that a pointer may reach.
func (c *choices) simplified(list []*loop.Stmt) []*loop.Stmt {
	list = flow.Simplified(list, c.Length)
	loop.Each(list, func(s *loop.Stmt) {
		if !flow.IsFailure(s) {
			for _, e := range slices.Concat(s.Lhs, s.Rhs) {
				c.noteAliases(e)
			}
		}
	})
	return list
}

// noteAliases relies on vectors taking no effect. So only an operation that gives more than numbers
// can hand out a pointer, and one that is passed to a call which gives numbers goes no further.
func (c *choices) noteAliases(e *loop.Expr) {
	for _, operand := range e.Args {
		if v := operand.Root(); v != nil && v.Escapes && !isNumbers(e.Type) {
			c.aliased[v] = true
		}
		if callee(e) != nil && isNumbers(e.Type) && operand.Op == (loop.Unary{Token: token.AND}) {
			operand = operand.Args[0]
		}
		c.noteAliases(operand)
	}
}

// expansion returns the function that e calls, or nil if that is not in view or uses its caller's variables.
func (c *choices) expansion(e *loop.Expr) *loop.Func {
	if callee(e) == nil || callee(e).Expansion == nil {
		return nil
	} else if f := c.Restate(callee(e).Expansion); loop.Verify(f) == nil {
		return f
	}
	return nil
}

func isNumbers(t types.Type) bool {
	parts := partTypes(t)
	if results, ok := t.(*types.Tuple); ok {
		for v := range results.Variables() {
			parts = append(parts, v.Type())
		}
	}
	return isLane(t) || parts != nil && !slices.ContainsFunc(parts, func(part types.Type) bool { return !isNumbers(part) })
}

// Length returns len(e).
func (k *Kernel) Length(e *loop.Expr) *loop.Expr {
	return loop.New(loop.Outer{Text: k.Plan.Len}, loop.Handle).Call(loop.Int, e)
}
