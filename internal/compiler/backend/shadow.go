package backend

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// fillOnlyRim spares a view that lies aside its copy of the whole share, if all threads
// off the rim set their elements. The checked threads copy their own:
//
//	aView := rt.OverwriteInside(x, a, rt.Shared)
//	for sweep.Next() { as := aView.From(r)[:n] ... }
//	for sweep.NextChecked() { aView.Fill(r); ... }
func (s *sweeper) fillOnlyRim(rest nest) {
	plan := s.loop.Plan
	if plan.SkipsEnded || plan.Budgeted != nil || ir.Any(plan.Body, func(stmt *ir.Stmt) bool {
		return stmt.HasExpr(func(e *ir.Expr) bool { return e.Kind == ir.Touch && (e.AsAccess().Seen || e.AsAccess().Aliases != nil) })
	}) {
		return
	}
	for _, open := range s.loop.Head {
		if call := open.Rhs[0]; loop.Is[loop.Call](call) && call.Args[0].Op == runtimeName(s.plan, "Write").Op && overwrites(s.threads, open.Lhs[0].Var()) {
			open.Rhs[0] = call.With(slices.Concat([]*loop.Expr{runtimeName(s.plan, "OverwriteInside")}, call.Args[1:])...)
			rest.threads.Head = append(rest.threads.Head, loop.Do(open.Lhs[0].Method("Fill", nil, rest.run()).Doing(ir.Writes)))
		}
	}
}

// overwrites reports whether each thread sets its element of a view before it does anything else with it.
func overwrites(threads *loop.Stmt, view *loop.Var) bool {
	isView := func(e *loop.Expr) bool { return e.Var() == view }
	uses := slices.DeleteFunc(slices.Clone(threads.Head), func(s *loop.Stmt) bool { return !s.HasExpr(isView) })
	isSlice := func(e *loop.Expr) bool {
		return isView(e) || slices.ContainsFunc(uses, func(s *loop.Stmt) bool { return s.Lhs[0].Var() == e.Var() })
	}
	at := slices.IndexFunc(threads.Body, func(s *loop.Stmt) bool {
		return loop.Any([]*loop.Stmt{s}, func(inner *loop.Stmt) bool { return inner.HasExpr(isSlice) || inner.Label == threads.Label })
	})
	if at < 0 {
		return false
	}
	s := threads.Body[at]
	return s.Kind == loop.Assign && s.Token == token.ASSIGN && len(s.Lhs) == 1 && len(s.Lhs[0].Args) == 2 &&
		isSlice(s.Lhs[0].Args[0]) && s.Lhs[0].Args[1].Var() == threads.Lhs[2].Var() && !s.Rhs[0].Any(isSlice)
}
