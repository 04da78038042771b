package effect

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/loop"
)

// promote keeps a thread's own elements in variables, if it updates one in a loop, or uses one again after an update:
//
//	for p := range n { c[k] += x }
//
//	own := c[k]
//	for p := range n { own += x }
//	c[k] = own
func (m *Mover) promote(body []*loop.Stmt) (loads, stores []*loop.Stmt) {
	var targets []*loop.Expr
	isTarget := func(e *loop.Expr) bool {
		return slices.ContainsFunc(targets, func(t *loop.Expr) bool { return loop.Equal(t, e) })
	}
	pays := false
	unfit := loop.Any(body, func(s *loop.Stmt) bool {
		e := Of(s)
		pays = pays || s.Kind == loop.For && In(s.Body) || s.HasExpr(func(x *loop.Expr) bool { return isTarget(x) && (x != e.Target || s.Token != token.ASSIGN) })
		if e.Stmt != nil && !e.IsPut() && !isTarget(e.Target) {
			targets = append(targets, e.Target)
		}
		return s.HasExpr(isInView) || e.Stmt != nil && !e.IsPut() && (s.Kind != loop.Assign || e.Value == nil || !loop.Is[loop.Load](e.Target) || m.offsets[s] != nil)
	})
	if unfit || !pays {
		return nil, nil
	}
	for k, target := range targets {
		own := loop.NewVar(target.Type, "own")
		loads, stores = append(loads, loop.Define(own, target)), append(stores, loop.Assignment(target, token.ASSIGN, own.Ref()))
		loop.Each(body, func(s *loop.Stmt) {
			s.Rewrite(func(e *loop.Expr) *loop.Expr {
				if loop.Equal(e, target) {
					return own.Ref()
				}
				return e
			})
		})
		// Two names may be one array.
		for _, other := range targets[:k] {
			if types.Identical(target.Type, other.Type) {
				first := func(e *loop.Expr) *loop.Expr {
					return m.Runtime("Address").Call(loop.Handle, e.Args[0], loop.Number(0))
				}
				m.Guards = append(m.Guards, loop.Operation(first(other), token.NEQ, first(target)))
			}
		}
	}
	return loads, stores
}
