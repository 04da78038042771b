package backend

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A thread that can stop and resume is a switch over its states, in a loop:
//
//	for work.Round() {
//		... for each thread of work.Runs():
//		state := t.at
//		t.at = 0
//		for {
//			switch state {
//			case 0:
//				...

func (b *builder) openWorklist() *loop.Stmt {
	b.work = loop.NewVar(loop.Handle, "work").Ref()
	return loop.Define(b.work.Var(), b.exec.Method("Worklist", loop.Handle))
}

func (b *builder) worklist(l *loop.Stmt) (list []*loop.Stmt) {
	if b.work == nil {
		defer func() { b.work = nil }()
		list = append(list, b.openWorklist())
	}
	t := &threadBuilder{builder: b}
	threads := t.copyOf(l, b.work, func() []*loop.Stmt { return t.states(l.Plan.States) })
	return append(list, &loop.Stmt{Kind: loop.For, Rhs: []*loop.Expr{b.work.Method("Round", loop.Bool)}, Body: threads})
}

func (t *threadBuilder) states(states [][]*ir.Stmt) []*loop.Stmt {
	step := loop.NewVar(loop.Int, "state", "step")
	step.Mutated, t.step, t.resumed = true, step.Ref(), &loop.Label{Name: "resume"}
	cases := &loop.Stmt{Kind: loop.Switch, Rhs: []*loop.Expr{t.step}}
	for n, state := range states {
		var end []*loop.Stmt
		if last := state[len(state)-1]; last.Kind == ir.Goto && last.State == n+1 {
			state, end = state[:len(state)-1], []*loop.Stmt{{Kind: loop.Fallthrough}}
		} else if last.Kind == ir.Goto {
			state, end = state[:len(state)-1], t.transition(last)[:1]
		}
		cases.Body = append(cases.Body, &loop.Stmt{Kind: loop.Case, Rhs: []*loop.Expr{loop.Number(n)}, Body: slices.Concat(t.list(state), end)})
	}
	return []*loop.Stmt{
		loop.Define(step, t.spilled(t.resume)),
		loop.Assignment(t.spilled(t.resume), token.ASSIGN, loop.Number(0)),
		{Kind: loop.For, Label: t.resumed, Body: []*loop.Stmt{cases}},
	}
}

// transition returns the code that takes a thread to another state: now, in the next round, or in the next phase.
func (t *threadBuilder) transition(s *ir.Stmt) []*loop.Stmt {
	stop := func(method string) []*loop.Stmt {
		return []*loop.Stmt{
			loop.Assignment(t.spilled(t.resume), token.ASSIGN, loop.Number(s.State)),
			loop.Do(t.work.Method(method, nil, t.run(), t.place())),
			t.next(),
		}
	}
	switch s.Kind {
	case ir.Goto:
		return []*loop.Stmt{loop.Assignment(t.step, token.ASSIGN, loop.Number(s.State)), {Kind: loop.Continue, Label: t.resumed}}
	case ir.SyncAt:
		return stop("Sync")
	}
	read := s.Rhs[0]
	args := append([]*loop.Expr{t.work, loop.Number(read.AsAccess().Transfer.Tag), t.dataFor(read.Args[0], read.AsAccess())}, t.exprs(read.Indices())...)
	return []*loop.Stmt{loop.When(t.call("AtHand", loop.Bool, args...).Doing(ir.Panics).Not(), stop("Suspend")...)}
}
