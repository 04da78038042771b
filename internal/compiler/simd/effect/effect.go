// Package effect moves the stores and Puts of a thread to its end, so that whatever may fail comes before them.
package effect

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// An Effect is a statement that stores to memory or puts into a reducer.
type Effect struct {
	*loop.Stmt
	Target *loop.Expr  // an element, or a reducer
	Value  **loop.Expr // nil if the statement is of a kind that cannot be put off
}

// Of returns the zero effect for other statements.
func Of(s *loop.Stmt) Effect {
	last := func() **loop.Expr {
		s.Rhs[0] = s.Rhs[0].With(slices.Clone(s.Rhs[0].Args)...)
		return &s.Rhs[0].Args[len(s.Rhs[0].Args)-1]
	}
	switch {
	case s.Kind == loop.Eval && intrinsic(s.Rhs[0]) == loop.Put && len(s.Rhs[0].Args) >= 2:
		return Effect{s, s.Rhs[0].Args[0], last()}
	case s.Kind == loop.Eval && Extremum(s.Rhs[0]) != "":
		return Effect{s, s.Rhs[0].Args[1].Args[0], last()}
	case s.Kind == loop.Assign && slices.ContainsFunc(s.Lhs, func(e *loop.Expr) bool { return e.Root() == nil && !loop.Is[loop.Blank](e) }):
		if len(s.Lhs) == 1 && (s.Token == token.ASSIGN || s.Token == token.ADD_ASSIGN) {
			return Effect{s, s.Lhs[0], &s.Rhs[0]}
		}
		return Effect{s, s.Lhs[0], nil}
	}
	return Effect{}
}

// Extremum returns the built-in function that a call of rt.Min or rt.Max applies to an element.
func Extremum(call *loop.Expr) string {
	if !loop.Is[loop.Call](call) || len(call.Args) != 3 || call.Args[1].Op != (loop.Unary{Token: token.AND}) {
		return ""
	}
	callee, _ := call.Args[0].Op.(loop.Runtime)
	return map[string]string{"Min": "min", "Max": "max"}[callee.Name]
}

// In reports whether a list has an effect.
func In(list []*loop.Stmt) bool {
	return loop.Any(list, func(s *loop.Stmt) bool { return Of(s).Stmt != nil })
}

// IsPut reports whether e is into a reducer.
func (e Effect) IsPut() bool { return e.Kind == loop.Eval && intrinsic(e.Rhs[0]) == loop.Put }

// Place returns the operand that says which of some Sums a Put is to, or nil.
func (e Effect) Place() *loop.Expr {
	if e.IsPut() && len(e.Rhs[0].Args) == 3 {
		return e.Rhs[0].Args[1]
	}
	return nil
}

func intrinsic(e *loop.Expr) string {
	if text, ok := e.Op.(*loop.Opaque); ok {
		return text.Intrinsic
	}
	return ""
}

// isInView reports whether e is an element of a region or a member, which may be one that the thread updates.
func isInView(e *loop.Expr) bool { return e.Effects&(ir.Gets|ir.Varies) == ir.Gets|ir.Varies }

// movable returns the effects of a body, if all of them can move to its end.
func movable(body []*loop.Stmt) (effects []Effect) {
	isThreads := func(e *loop.Expr) bool { return e.Var() != nil && !e.Var().Shared }
	stuck := loop.Any(body, func(s *loop.Stmt) bool {
		own := Of(s)
		rereads := s.HasExpr(func(e *loop.Expr) bool {
			return e != own.Target && slices.ContainsFunc(effects, func(earlier Effect) bool { return !earlier.IsPut() && (isInView(e) || loop.Equal(earlier.Target, e)) })
		})
		if own.Stmt == nil {
			return rereads || s.Kind == loop.For && In(s.Body)
		}
		effects = append(effects, own)
		return rereads || own.Value == nil || own.IsPut() && own.Target.Any(isThreads) || own.Place() != nil && own.Place().Any(isThreads) || !own.IsPut() && !loop.Is[loop.Load](own.Target)
	})
	if stuck {
		return nil
	}
	return effects
}

// A Mover moves those of one body.
type Mover struct {
	Dims    int                          // the number of a thread's indices
	Truth   func(bool) *loop.Expr        // spells a constant
	Runtime func(name string) *loop.Expr // and a name of package rt

	Pending map[*loop.Var]bool // the values of the effects that it has put off
	Overlap bool               // some update elements that neighbouring threads do
	Guards  []*loop.Expr       // that a run has to meet

	offsets map[*loop.Stmt][]int64 // of the updates that were Posts
}

// Move returns what goes before and after a body, from which it takes the effects if it can.
func (m *Mover) Move(body []*loop.Stmt) (head, tail []*loop.Stmt) {
	m.Pending, m.offsets = make(map[*loop.Var]bool), make(map[*loop.Stmt][]int64)
	loop.Each(body, m.unpost)
	loads, stores := m.promote(body)
	declarations, effects := m.putOff(body)
	return append(loads, declarations...), append(effects, stores...)
}

// putOff moves the effects of a body to its end, in their order, if it can:
//
//	if c { v[k] = a } else { v[k] = b }
//
//	if c { value, due = a, true } else { value, due = b, true }
//	if due { v[k] = value }
func (m *Mover) putOff(body []*loop.Stmt) (declarations, tail []*loop.Stmt) {
	var value, due *loop.Var
	var previous loop.Stmt
	effects := movable(body)
	loop.Each(body, func(s *loop.Stmt) {
		if effects == nil && m.offsets[s] != nil {
			refusePost(s.Pos)
		}
	})
	for _, e := range effects {
		original, operand := *e.Stmt, *e.Value
		// Of two stores to one element, only the later counts.
		if e.Token != token.ASSIGN || previous.Token != token.ASSIGN || !loop.Equal(previous.Lhs[0], e.Target) {
			value, due = loop.NewVar(operand.Type, "value"), loop.NewVar(loop.Bool, "due")
			if !e.IsPut() {
				value.Type = e.Target.Type
			}
			m.Pending[value], *e.Value = true, value.Ref()
			declarations = append(declarations, &loop.Stmt{Kind: loop.Declare, Lhs: []*loop.Expr{value.Ref()}}, loop.Define(due, m.Truth(false)))
			tail = append(tail, loop.When(due.Ref(), &original).At(e.Pos))
			m.offsets[tail[len(tail)-1]] = m.offsets[e.Stmt]
		}
		previous = original
		*e.Stmt = loop.Stmt{Kind: loop.Assign, Token: token.ASSIGN, Pos: e.Pos, Lhs: []*loop.Expr{value.Ref(), due.Ref()}, Rhs: []*loop.Expr{operand, m.Truth(true)}}
	}
	m.inThreadOrder(tail)
	return declarations, tail
}
