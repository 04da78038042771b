package compile

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// hoist returns a lifted expression that cannot panic, but through a variable
// of the skeleton. The parts that could are computed before the block starts.
func (c *compiler) hoist(e *ir.Expr) *ir.Expr {
	if e == nil || e.AllEffects()&ir.Panics == 0 {
		return e
	}
	if e.Effects&ir.Panics != 0 && !isShift(e) && !c.varies(e) {
		return c.hoistAs(nameFor(e), e)
	}
	args := slices.Clone(e.Args)
	for k, arg := range args {
		args[k] = c.hoist(arg)
	}
	return e.With(args)
}

// mayPanicLater reports whether hoisting would leave something that may panic.
func (c *compiler) mayPanicLater(e *ir.Expr) bool {
	return e.Any(func(x *ir.Expr) bool { return x.Effects&ir.Panics != 0 && !isShift(x) && c.varies(x) })
}

func isShift(e *ir.Expr) bool {
	return e.Kind == ir.Binary && (e.Operator() == token.SHL || e.Operator() == token.SHR)
}

// hoistAhead is hoist for what is computed ahead of the threads. A negative
// shift count panics in a thread that gets to it, and must not before.
func (c *compiler) hoistAhead(e *ir.Expr) *ir.Expr { return c.hoist(unsignedShifts(e)) }

func unsignedShifts(e *ir.Expr) *ir.Expr {
	if !e.Any(isShift) {
		return e
	}
	e = e.With(slices.Clone(e.Args))
	for k, arg := range e.Args {
		e.Args[k] = unsignedShifts(arg)
	}
	if isShift(e) && e.Hazard() != 0 {
		e.Args[1], e.Effects = ir.Conversion(e.Args[1], types.Typ[types.Uint], "uint"), 0
	}
	return e
}

func (c *compiler) hoistAs(name string, e *ir.Expr) *ir.Expr {
	return c.hoisted.Ensure(e, func() *ir.Expr {
		v := &ir.Var{Name: name, Type: e.Type, Shared: true}
		c.kernel.Prologue = append(c.kernel.Prologue, ir.Define(v, e))
		return ir.Ref(v)
	})
}

// isSettled reports whether each part of a lifted expression that may panic has been computed before the block starts, as m.p has for m.p.N-1.
func (c *compiler) isSettled(e *ir.Expr) bool {
	return c.hoisted.Has(e) || c.hoistedResults.Has(e) ||
		e.Effects&ir.Panics == 0 && !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return !c.isSettled(arg) })
}

func (c *compiler) hoistResults(call *ir.Expr, targets []*ir.Expr) []*ir.Expr {
	results := c.hoistedResults.Ensure(call, func() []*ir.Expr {
		s := &ir.Stmt{Kind: ir.Assign, Op: token.DEFINE, Rhs: []*ir.Expr{call}}
		for _, target := range targets {
			v := &ir.Var{Name: "size", Type: target.Type, Shared: true}
			if target.AsVar() != nil {
				v.Name = target.AsVar().Name
			}
			s.Lhs = append(s.Lhs, ir.Ref(v))
		}
		c.kernel.Prologue = append(c.kernel.Prologue, s)
		return s.Lhs
	})
	for k, target := range targets {
		if results[k].Type == nil {
			results[k].Type, results[k].AsVar().Type = target.Type, target.Type
		}
	}
	return results
}

// reuseEntry lets threads take the arrays, receivers and closures that were found on entry, in
// place of finding them again, slowly or in a way that may panic. It comes late, since
// these need not be the same on all ranks, as other passes take a shared variable to be.
func (c *compiler) reuseEntry() {
	ir.EachStep(c.kernel.Steps, func(step *ir.Step) {
		if step.Kind != ir.Threads {
			return
		}
		ir.Each(step.Loop.Statements(), func(s *ir.Stmt) {
			if len(s.Rhs) == 1 && s.Rhs[0].IsLookup() {
				if lifted := c.lift(s.Rhs[0], onThisRank); lifted != nil && !c.varies(lifted) {
					s.Rhs = []*ir.Expr{c.hoistAs(lookupName(s), c.scope.OrZero(lifted))}
				}
			}
			if s.Op != token.DEFINE || len(s.Lhs) != 1 || s.Rhs[0].AllEffects()&ir.Panics == 0 {
				return
			}
			if lifted := c.lift(s.Rhs[0], onThisRank); lifted != nil && (c.hoisted.Has(lifted) || ir.Contains(c.kernel.Assumed, lifted)) {
				s.Rhs = []*ir.Expr{c.hoistAs(nameFor(lifted), lifted)}
			}
		})
	})
}

func lookupName(s *ir.Stmt) string {
	if s.Kind == ir.If {
		return "isCallee"
	}
	return s.Lhs[0].AsVar().Name
}

// nameFor suggests a name for the value of a path.
func nameFor(e *ir.Expr) string {
	switch {
	case e.Declared() != nil:
		name := []rune(e.Declared().Name())
		if name[0] >= 'A' && name[0] <= 'Z' {
			name[0] += 'a' - 'A'
		}
		if token.IsKeyword(string(name)) {
			return "shared"
		}
		return string(name)
	case e.Kind == ir.Call && len(e.Args) == 1 && isLenMethod(e.AsCall().Func):
		return nameFor(e.Args[0]) + "Len"
	case e.Kind == ir.Index || e.Kind == ir.Unary:
		return nameFor(e.Args[0])
	}
	return "shared"
}

func isLenMethod(fn *types.Func) bool {
	return fn != nil && fn.Name() == "Len" && fn.Signature().Recv() != nil
}
