package simd

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// An effect is a statement that stores to memory or puts into a reducer.
type effect struct {
	*loop.Stmt
	target *loop.Expr  // an element, or a reducer
	value  **loop.Expr // nil if the statement is of a kind that cannot be put off
}

// effectOf returns the zero effect for other statements.
func effectOf(s *loop.Stmt) effect {
	last := func() **loop.Expr {
		s.Rhs[0] = s.Rhs[0].With(slices.Clone(s.Rhs[0].Args)...)
		return &s.Rhs[0].Args[len(s.Rhs[0].Args)-1]
	}
	switch {
	case s.Kind == loop.Eval && intrinsic(s.Rhs[0]) == loop.Put && len(s.Rhs[0].Args) >= 2:
		return effect{s, s.Rhs[0].Args[0], last()}
	case s.Kind == loop.Eval && extremum(s.Rhs[0]) != "":
		return effect{s, s.Rhs[0].Args[1].Args[0], last()}
	case s.Kind == loop.Assign && slices.ContainsFunc(s.Lhs, func(e *loop.Expr) bool { return e.Root() == nil && !loop.Is[loop.Blank](e) }):
		if len(s.Lhs) == 1 && (s.Token == token.ASSIGN || s.Token == token.ADD_ASSIGN) {
			return effect{s, s.Lhs[0], &s.Rhs[0]}
		}
		return effect{s, s.Lhs[0], nil}
	}
	return effect{}
}

// extremum returns the built-in function that a call of rt.Min or rt.Max applies to an element.
func extremum(call *loop.Expr) string {
	if !loop.Is[loop.Call](call) || len(call.Args) != 3 || call.Args[1].Op != (loop.Unary{Token: token.AND}) {
		return ""
	}
	callee, _ := call.Args[0].Op.(loop.Runtime)
	return map[string]string{"Min": "min", "Max": "max"}[callee.Name]
}

func hasEffect(list []*loop.Stmt) bool {
	return loop.Any(list, func(s *loop.Stmt) bool { return effectOf(s).Stmt != nil })
}

func (e effect) isPut() bool { return e.Kind == loop.Eval && intrinsic(e.Rhs[0]) == loop.Put }

// movable returns the effects of a body, if all of them can move to its end.
func movable(body []*loop.Stmt) (effects []effect) {
	isThreads := func(e *loop.Expr) bool { return e.Var() != nil && !e.Var().Shared }
	stuck := loop.Any(body, func(s *loop.Stmt) bool {
		own := effectOf(s)
		rereads := s.HasExpr(func(e *loop.Expr) bool {
			inView := e.Effects&(ir.Gets|ir.Varies) == ir.Gets|ir.Varies // and so perhaps of the same array
			return e != own.target && slices.ContainsFunc(effects, func(earlier effect) bool { return !earlier.isPut() && (inView || loop.Equal(earlier.target, e)) })
		})
		if own.Stmt == nil {
			return rereads || s.Kind == loop.For && hasEffect(s.Body)
		}
		effects = append(effects, own)
		return rereads || own.value == nil || own.isPut() && own.target.Any(isThreads) || own.place() != nil && own.place().Any(isThreads) || !own.isPut() && !loop.Is[loop.Load](own.target)
	})
	if stuck {
		return nil
	}
	return effects
}

// putOff moves the effects of a body to its end, in their order, if it can:
//
//	if c { v[k] = a } else { v[k] = b }
//
//	if c { value, due = a, true } else { value, due = b, true }
//	if due { v[k] = value }
func (c *choices) putOff(body []*loop.Stmt) (declarations, tail []*loop.Stmt) {
	c.pending = make(map[*loop.Var]bool)
	var value, due *loop.Var
	var previous loop.Stmt
	effects := movable(body)
	loop.Each(body, func(s *loop.Stmt) {
		if effects == nil && c.offsets[s] != nil {
			refusePost(s.Pos)
		}
	})
	for _, e := range effects {
		original, operand := *e.Stmt, *e.value
		// Of two stores to one element, only the later counts.
		if e.Token != token.ASSIGN || previous.Token != token.ASSIGN || !loop.Equal(previous.Lhs[0], e.target) {
			value, due = loop.NewVar(operand.Type, "value"), loop.NewVar(loop.Bool, "due")
			if !e.isPut() {
				value.Type = e.target.Type
			}
			c.pending[value], *e.value = true, value.Ref()
			declarations = append(declarations, &loop.Stmt{Kind: loop.Declare, Lhs: []*loop.Expr{value.Ref()}}, loop.Define(due, c.truth(false)))
			tail = append(tail, loop.When(due.Ref(), &original).At(e.Pos))
			c.offsets[tail[len(tail)-1]] = c.offsets[e.Stmt]
		}
		previous = original
		*e.Stmt = loop.Stmt{Kind: loop.Assign, Token: token.ASSIGN, Pos: e.Pos, Lhs: []*loop.Expr{value.Ref(), due.Ref()}, Rhs: []*loop.Expr{operand, c.truth(true)}}
	}
	c.inThreadOrder(tail)
	return declarations, tail
}

// mostPut is the size of the largest value that vectors put into a reducer, whose batch has to hold all the lanes'.
const mostPut = 32

func (w *widener) put(reducer *loop.Expr, v *value) {
	r := w.settle(w.eval(reducer), "reducer")
	if !r.isSteady() {
		w.refuse("put into the same reducer in all threads", "the threads choose between reducers")
	}
	pointer, ok := r.typ.(*types.Pointer)
	if !ok {
		w.refuseType(r.typ)
	}
	v = w.fitted(v, types.Unalias(pointer.Elem()).(*types.Named).TypeArgs().At(0))
	if w.layout(v.typ); sizes.Sizeof(v.typ) > mostPut {
		w.refuse("use a reducer for each field", "it puts a %s, which is large", typeName(v.typ))
	}
	if w.mask != nil {
		identity := w.runtime("Identity").Call(v.typ, r.scalar)
		w.check(w.nonNil(r.scalar), identity)
		w.fragile++ // so that a rare Put does not fill the batch
		v = w.choose(w.mask, v, steady(w.define(identity, "identity")))
	}
	v = w.settle(w.widen(v), "value")
	room := w.define(w.runtime("Room").Call(loop.Handle, r.scalar, w.width()).Doing(ir.Puts|ir.Panics), "room")
	w.effected = true
	w.storeAll(&site{element: v.typ, address: room, stride: loop.Number(1)}, v)
	w.count(putCost)
}
