package backend

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/compiler/snapshot"
)

// Chains is the name of the optimization, which the planner makes.
const Chains = "chain"

// edge returns the calls that describe a block which sets the boundary of a grid, if it is one.
func (b *builder) edge() (list []*loop.Stmt) {
	for at := 0; b.waits && b.plan.Chaining != nil && at < len(b.plan.Chaining.Edge); at++ {
		var shifts []*loop.Expr
		for _, shift := range b.plan.Chaining.Edge[at] {
			shifts = append(shifts, b.call("By", loop.Handle, b.exprs(shift)...))
		}
		list = append(list, loop.Do(b.exec.Method("SetsEdge", nil, shifts...)))
	}
	return list
}

// putOff hands the runtime all that follows a kernel's guards, to run when it likes:
//
//	if !x.Start(guards) { return }; uHalo := rt.Push(x, 1, u, ...)
//
//	if !entry.Meets(guards) { return }
//	uNow := u
//	entry.Chain(rt.AnyRank, func(x *rt.Exec) { uHalo := rt.Push(x, 1, uNow, ...) })
func putOff(k *kernel) {
	isStart := func(e *loop.Expr) bool { return e.Op == loop.Select{Name: "Start"} && e.Args[0].Var() == k.exec.Var() }
	at := slices.IndexFunc(k.Body, func(s *loop.Stmt) bool { return s.HasExpr(isStart) })
	if k.plan.Chaining == nil || at < 0 {
		return
	}
	entry := loop.NewVar(loop.Handle, "entry", "start")
	entry.TypeText = k.exec.Var().TypeText
	head, code := k.Body[:at+1:at+1], &loop.Func{Params: k.Params, Body: k.Body[at+1:]}
	if head[at].Kind == loop.Eval {
		head = head[:at] // it has no guards
	}
	loop.Each(head, func(s *loop.Stmt) {
		s.Rewrite(func(e *loop.Expr) *loop.Expr {
			switch {
			case e.Var() == k.exec.Var():
				return entry.Ref()
			case e.Op == loop.Select{Name: "Start"} && e.Args[0].Var() == entry:
				return loop.New(loop.Select{Name: "Meets"}, e.Type, e.Args...)
			}
			return e
		})
	})
	where := "OwnRank"
	if k.plan.Chaining.AnyRank {
		where = "AnyRank"
	}
	chain := loop.Do(entry.Ref().Method("Chain", nil, runtimeName(k.plan, where), loop.New(code, loop.Handle)))
	copies := snapshot.Take(head, code.Body, k.plan.Chaining, func(name string) *loop.Expr { return runtimeName(k.plan, name) })
	k.Params, k.Body = []*loop.Var{entry}, slices.Concat(head, copies, []*loop.Stmt{chain})
}
