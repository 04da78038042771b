package compile

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A closed read has a lane if its index moves by a constant step along most of a
// run of threads. The runtime then finds the elements from the form, and the
// threads do not compute the index at all.

// maxLanes is how many of a transfer's reads the runtime can give lanes.
const maxLanes = 64

// findLanes marks the reads of a list that have lanes.
func (c *compiler) findLanes(list []*ir.Stmt) {
	last := len(c.block.Index) - 1
	eachAccess(list, func(_ *ir.Stmt, e *ir.Expr) {
		a := e.Access
		if a.Route != ir.Closed || a.Seen || a.Ordinal >= maxLanes {
			return
		}
		jumps := func(f *ir.Form) bool {
			return f.Op == ir.Between || axes(f)>>last&1 != 0 && slices.Contains([]ir.FormOp{"Div", "Shr", "Xor", "Or"}, f.Op)
		}
		if slices.ContainsFunc(a.Forms, func(f *ir.Form) bool { return f.Any(jumps) }) || !c.newOmission().allows(e.Indices()...) {
			return
		}
		a.Lane = ir.Fixed
		if slices.ContainsFunc(a.Forms, func(f *ir.Form) bool {
			return f.Any(func(part *ir.Form) bool { return part.Op == ir.Axis && part.N == last })
		}) {
			a.Lane = ir.Moving
		}
	})
}

// planSweeps gives each split loop its body without the indices of the lanes.
func (c *compiler) planSweeps() {
	ir.EachStep(c.kernel.Steps, func(s *ir.Step) {
		if s.Kind == ir.Threads && len(s.Loop.Split) > 0 {
			s.Loop.Swept, s.Loop.Provided = c.withoutLaneIndices(s.Loop.Body)
		}
	})
}

func swept(e *ir.Expr) []*ir.Expr {
	if e.Kind == ir.Touch && e.Access.Lane != ir.NoLane {
		return nil
	}
	return executed(e)
}

func (c *compiler) withoutLaneIndices(body []*ir.Stmt) (rest []*ir.Stmt, provided []*ir.Expr) {
	t, omitted := newTree(body), c.newOmission()
	indices, needed := t.slice(0, executed), t.slice(0, swept)
	eachAccess(body, func(s *ir.Stmt, e *ir.Expr) {
		if e.Access.Lane != ir.NoLane {
			omitted.allows(e.Indices()...)
			for _, index := range e.Indices() {
				indices.use(index, s)
			}
		}
	})
	for _, s := range t.all {
		forIndex := indices.kept[s] && (s.Kind == ir.Assign || s.Kind == ir.Declare || s.Kind == ir.If)
		if !forIndex || slices.ContainsFunc(s.Lhs, c.outlivesLoop) || !c.newOmission().allowsStmt(s) {
			needed.keep(s)
		}
	}
	for _, s := range t.all {
		if !needed.kept[s] {
			omitted.allowsStmt(s)
		}
	}
	return needed.filter(body), omitted.provided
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
	if s.Hazard() != 0 && !o.defuses(ir.Operator(s.Op), s.Rhs[0]) {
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
		return o.allows(e.Args...)
	case e.Kind == ir.Binary:
		return o.allows(e.Args...) && o.defuses(e.Op, e.Args[1])
	}
	// What the threads share has been computed for the form, before the block started.
	if lifted := o.lift(e, onAllRanks); lifted != nil && o.hoisted[canonical(lifted)] != nil {
		return true
	}
	if e.Meaning == nil || !o.allows(e.Args...) {
		return false
	}
	for k, parameter := range e.Meaning.Body[0].Lhs {
		o.arguments[parameter.Var] = e.Args[k]
	}
	return !ir.Any(e.Meaning.Body[1:], func(s *ir.Stmt) bool { return !o.allowsStmt(s) }) && o.allows(e.Meaning.Args...)
}

// defuses adds the condition on its right operand under which an operator does not panic.
func (o *omission) defuses(op token.Token, operand *ir.Expr) bool {
	for v := operand.Var; v != nil && !v.Mutated && !v.Escapes && o.arguments[v] != nil; v = operand.Var {
		operand = o.arguments[v]
	}
	test := map[token.Token]token.Token{token.QUO: token.NEQ, token.REM: token.NEQ, token.SHL: token.GEQ, token.SHR: token.GEQ}[op]
	lifted := o.lift(operand, onAllRanks)
	if test == 0 || lifted == nil || o.risky(lifted) || !ir.IsBasic(operand.Type, types.IsInteger) {
		return false
	}
	if n, known := lifted.IntValue(); known {
		return n > 0
	}
	if lifted.Any(func(e *ir.Expr) bool { return e.Effects&ir.Panics != 0 && !isShift(e) }) && o.hoisted[canonical(lifted)] == nil {
		return false
	}
	condition := ir.Operation(o.hoistAhead(lifted), test, ir.Int(0))
	if !slices.ContainsFunc(o.provided, func(e *ir.Expr) bool { return canonical(e) == canonical(condition) }) {
		o.provided = append(o.provided, condition)
	}
	return true
}
