package compile

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/closed"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// findOmissions tells the back end when it may leave out what may panic. A sweep
// takes a closed read's elements from the form, and has no use for its index.
func (c *compiler) findOmissions() {
	c.kernel.SafeIf = make(map[ir.Node][]*ir.Expr)
	ir.EachStep(c.kernel.Steps, func(step *ir.Step) {
		if step.Kind != ir.Threads || len(step.Loop.Split) == 0 && !ir.Any(step.Loop.Body, ir.Takes(ir.Logged)) &&
			!slices.ContainsFunc(step.Loop.Writes, func(w ir.Write) bool { return w.Region != nil }) {
			return
		}
		ir.Each(step.Loop.Body, func(s *ir.Stmt) {
			if o := c.newOmission(); s.Hazard() != 0 && o.allowsStmt(s) {
				c.kernel.SafeIf[s] = o.provided
			}
			s.EachExpr(func(e *ir.Expr) {
				if o := c.newOmission(); e.Effects&ir.Panics != 0 && o.allowsExpr(e) {
					c.kernel.SafeIf[e] = o.provided
				}
			})
		})
	})
}

// An omission finds out whether code can be left out without losing a panic.
type omission struct {
	*compiler
	provided  []*ir.Expr // it can if these hold
	arguments map[*ir.Var]*ir.Expr
}

func (c *compiler) newOmission() *omission {
	return &omission{compiler: c, arguments: make(map[*ir.Var]*ir.Expr)}
}

func (o *omission) allowsStmt(s *ir.Stmt) bool {
	if s.Hazard() != 0 && !o.requireSafe(ir.Operator(s.Op), s.Rhs[0]) {
		return false
	}
	return !s.IsLoop() && o.allows(slices.Concat(s.Lhs, s.Rhs)...)
}

func (o *omission) allows(list ...*ir.Expr) bool {
	return !slices.ContainsFunc(list, func(e *ir.Expr) bool { return !o.allowsExpr(e) })
}

func (o *omission) allowsExpr(e *ir.Expr) bool {
	const harmless = ir.Reads | ir.Varies
	switch {
	case e.AllEffects()&^harmless == 0:
		return true
	case e.AllEffects()&^(harmless|ir.Panics) != 0:
		return false
	case e.Effects&ir.Panics == 0:
		return o.allows(e.Args...) || e.IsBuiltin("len") && o.isKnown(e)
	case e.Kind == ir.Binary:
		return o.allows(e.Args...) && o.requireSafe(e.Operator(), e.Args[1])
	}
	if o.isKnown(e) {
		return true
	}
	m := e.Meaning()
	if m == nil || !o.allows(e.Args...) {
		return false
	}
	for k, parameter := range m.Bind.Lhs {
		o.arguments[parameter.AsVar()] = e.Args[k]
	}
	return !ir.Any(m.Body, func(s *ir.Stmt) bool { return !o.allowsStmt(s) }) && o.allows(m.Results...)
}

// isKnown reports whether what may panic in e has been computed for a form, before the block started.
func (o *omission) isKnown(e *ir.Expr) bool {
	lifted := o.shared(e)
	return lifted != nil && o.isSettled(lifted)
}

// shared lifts what a form may take for a number.
func (o *omission) shared(e *ir.Expr) *ir.Expr {
	if lifted := o.lift(e, onAllRanks); lifted != nil {
		return lifted
	} else if d, fixed := o.valueOf(e.AsVar()); fixed && d.index < 0 {
		return o.shared(d.value)
	} else if e.IsBuiltin("len") && closed.IsSlice(e.Args[0]) {
		return o.liftLength(e.Args[0])
	}
	return nil
}

// requireSafe adds the condition on its right operand under which an operator does not panic.
func (o *omission) requireSafe(op token.Token, operand *ir.Expr) bool {
	for v := operand.AsVar(); v != nil && !v.Mutated && !v.Escapes && o.arguments[v] != nil; v = operand.AsVar() {
		operand = o.arguments[v]
	}
	test := map[token.Token]token.Token{token.QUO: token.NEQ, token.REM: token.NEQ, token.SHL: token.GEQ, token.SHR: token.GEQ}[op]
	lifted := o.shared(operand)
	if test == 0 || lifted == nil || o.mayPanicLater(lifted) || !ir.IsBasic(operand.Type, types.IsInteger) {
		return false
	}
	if n, known := lifted.IntValue(); known {
		return n > 0
	}
	if !o.isSettled(unsignedShifts(lifted)) {
		return false
	}
	o.provided = including(o.provided, ir.Operation(o.hoistAhead(lifted), test, ir.Int(0)))
	return true
}
