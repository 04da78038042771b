package simd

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
func (c *choices) promote(body []*loop.Stmt) (loads, stores []*loop.Stmt) {
	var targets []*loop.Expr
	isTarget := func(e *loop.Expr) bool {
		return slices.ContainsFunc(targets, func(t *loop.Expr) bool { return loop.Equal(t, e) })
	}
	pays := false
	unfit := loop.Any(body, func(s *loop.Stmt) bool {
		e := effectOf(s)
		pays = pays || s.Kind == loop.For && hasEffect(s.Body) || s.HasExpr(func(x *loop.Expr) bool { return isTarget(x) && (x != e.target || s.Token != token.ASSIGN) })
		if e.Stmt != nil && !e.isPut() && !isTarget(e.target) {
			targets = append(targets, e.target)
		}
		return s.HasExpr(isInView) || e.Stmt != nil && !e.isPut() && (s.Kind != loop.Assign || e.value == nil || !loop.Is[loop.Load](e.target) || c.offsets[s] != nil)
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
				first := func(e *loop.Expr) *loop.Expr { return c.addressOf(e.Args[0], loop.Number(0)) }
				c.guards = append(c.guards, loop.Operation(first(other), token.NEQ, first(target)))
			}
		}
	}
	return loads, stores
}
