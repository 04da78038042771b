package backend

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A builder writes what a rank does between its loops over threads.
type builder struct {
	*values
	waits    bool
	handles  map[*ir.Transfer]*loop.Expr
	opened   map[*ir.Array]*loop.Expr // the latest call that opens a view for updating
	elements *loop.Expr               // of a block over a Lists
	work     *loop.Expr               // the worklist, within Phases
	wave     *loop.Expr               // of a wavefront
	*threadState
}

func build(v *values, waits bool) *loop.Func {
	plan, exec := v.plan, loop.NewVar(loop.Handle, "x", "ex", "exec")
	exec.TypeText, v.exec = "*"+plan.RT+".Exec", exec.Ref()
	b := &builder{values: v, waits: waits, handles: make(map[*ir.Transfer]*loop.Expr), opened: make(map[*ir.Array]*loop.Expr), threadState: newThreadState(plan)}
	f := &loop.Func{Params: []*loop.Var{exec}}
	if plan.Element != nil {
		elements := loop.NewVar(loop.Handle, "elements")
		elements.TypeText = fmt.Sprintf("%s.Locals[%s]", plan.RT, plan.Element.TypeText)
		f.Params, b.elements = append(f.Params, elements), elements.Ref()
	}
	for _, v := range plan.Given {
		f.Params = append(f.Params, b.variable(v).Var())
	}
	entry := b.entry()
	if plan.Wavefront {
		f.Params, f.Body = append(f.Params, b.wave.Var()), append(entry, b.waveLoop(plan.Steps[len(plan.Steps)-1].Loop))
		return f
	}
	steps := b.steps(plan.Steps)
	f.Body = slices.Concat(entry, b.declareState(), steps)
	return f
}

// entry returns the code up to the point where the kernel commits to running.
func (b *builder) entry() (list []*loop.Stmt) {
	for _, declaration := range b.plan.Types {
		list = append(list, &loop.Stmt{Kind: loop.DeclareType, Rhs: []*loop.Expr{loop.New(&loop.Opaque{Text: []string{declaration}}, nil)}})
	}
	if b.plan.Votes {
		list = append(list, loop.Do(b.exec.Method("ExpectVote", nil)))
	}
	for _, s := range b.plan.Prologue {
		shared := b.simple(s)
		// A panic here is a failed guard, and matters only if the value is used.
		shared.Rewrite(func(e *loop.Expr) *loop.Expr {
			return &loop.Expr{Op: e.Op, Type: e.Type, Args: e.Args, Wrapped: e.Wrapped}
		})
		list = append(list, shared)
	}
	list = append(list, b.edge()...)
	if slices.Contains(b.file.Disabled, bundles) {
		list = append(list, loop.Do(b.exec.Method("SendApart", nil)))
	}
	if b.plan.PutsNothing {
		list = append(list, loop.Do(b.exec.Method("PutsNothing", nil)))
	}
	start, guards := "Start", []*loop.Expr(nil)
	if b.plan.Votes {
		start, guards = "StartIfAgreed", append(guards, b.key(&ir.Key{Values: b.plan.Agreed}))
	}
	if b.plan.Wavefront {
		list = append(list, b.describeWave()...)
		guards = append(guards, b.wave.Method("Fits", loop.Bool))
	}
	for _, assumed := range b.plan.Assumed {
		if test := b.expr(assumed); assumed.Effects&ir.Panics != 0 && !ir.IsBasic(test.Type, types.IsBoolean) {
			list = append(list, loop.Discard(test))
		} else {
			guards = append(guards, test)
		}
	}
	for _, g := range b.plan.Guards {
		if len(g.Arrays) == 1 {
			guards = append(guards, b.call(g.Test, loop.Bool, b.exec, b.data(g.Arrays[0])))
		} else {
			guards = append(guards, b.distinct(g.Arrays[0], g.Arrays[1]))
		}
	}
	if started := b.exec.Method(start, loop.Bool, wrapLong(guards)...); guards == nil {
		list = append(list, loop.Do(started))
	} else {
		list = append(list, loop.When(started.Not(), &loop.Stmt{Kind: loop.Return}))
	}
	if b.plan.ReusesScratch {
		list = append(list, loop.Do(b.exec.Method("ReuseScratch", nil)))
	}
	return list
}

func (b *builder) distinct(one, other *ir.Array) *loop.Expr {
	return b.call("Distinct", loop.Bool, b.data(one), b.data(other))
}

// from gives s the place and the comments of the statement that it stands for.
func from(s *loop.Stmt, source *ir.Stmt) *loop.Stmt {
	s.Pos, s.Comments, s.Init = source.Pos, source.Comments, source.Init
	return s
}

var kinds = map[ir.StmtKind]loop.Kind{
	ir.Assign: loop.Assign, ir.Declare: loop.Declare, ir.Eval: loop.Eval, ir.If: loop.If, ir.For: loop.For, ir.Range: loop.Range,
	ir.Scope: loop.Scope, ir.Break: loop.Break, ir.Continue: loop.Continue,
}

// simple restates a statement that Go has, without those inside it.
func (b *builder) simple(source *ir.Stmt) *loop.Stmt {
	s := from(&loop.Stmt{Kind: kinds[source.Kind], Token: source.Op, Rhs: b.exprs(source.Rhs), Lhs: b.exprs(source.Lhs)}, source)
	if source.Kind == ir.Range {
		s.Rhs[0] = unclipped(s.Rhs[0]).Doing(ir.RangeEffects(source.Rhs[0].Type))
	} else if hazard := source.Hazard(); hazard != 0 {
		s.Rhs[0] = s.Rhs[0].Doing(hazard)
		s.Rhs[0].Safe = b.proviso(source)
	}
	return s
}

func (b *builder) steps(steps []*ir.Step) (list []*loop.Stmt) {
	for _, s := range steps {
		list = append(list, b.step(s)...)
	}
	return list
}

func (b *builder) step(step *ir.Step) []*loop.Stmt {
	var s *loop.Stmt
	switch step.Kind {
	case ir.Threads:
		s = b.threadLoop(step.Loop)
	case ir.Request:
		s = b.request(step.Transfer)
	case ir.Wait:
		s = b.wait(step.Transfer)
	case ir.EndPhase:
		if s = loop.Do(b.exec.Method("Sync", nil)); step.MayBeLast {
			s = loop.When(b.exec.Method("SyncUnlessEnded", loop.Bool).Not(), &loop.Stmt{Kind: loop.Return})
		}
		from(s, step.Stmt)
	case ir.Once:
		s = b.simple(step.Stmt)
	case ir.Control:
		s = b.simple(step.Stmt)
		s.Body, s.Else = b.steps(step.Steps), b.steps(step.Else)
		for _, post := range step.Stmt.Post {
			s.Post = append(s.Post, b.simple(post))
		}
	case ir.Phases:
		defer func() { b.work = nil }()
		open := b.openWorklist()
		return []*loop.Stmt{open, {Kind: loop.For, Rhs: []*loop.Expr{b.work.Method("Phase", loop.Bool)}, Body: b.steps(step.Steps)}}
	}
	return []*loop.Stmt{s}
}

func (b *builder) wait(t *ir.Transfer) *loop.Stmt {
	return loop.Do(b.handles[t].Method("Wait", nil)).At(t.Sinks[0].Pos)
}

func (b *builder) request(t *ir.Transfer) *loop.Stmt {
	if t.Array == nil {
		s := loop.Do(b.exec.Method("ScatterAny", nil))
		s.Comments = []string{fmt.Sprintf("// Arc %d: %s.", t.Tag, t.Strategy)}
		return s
	}
	start := func(function string, args ...*loop.Expr) *loop.Expr {
		head := []*loop.Expr{b.exec, loop.Number(t.Tag), b.dataFor(t.Array.Expr, t.Sinks[0].AsAccess())}
		return b.call(function, loop.Handle, append(head, args...)...).Doing(ir.Writes)
	}
	var call *loop.Expr
	handle := "Replies"
	switch {
	case t.Route == ir.Logged && t.Strategy == ir.LocalArc:
		return loop.Do(start("Log"))
	case t.Fenced:
		return loop.Do(start("ScatterFenced", b.pattern(t)))
	case t.Bounded:
		return loop.Do(start("Scatter", b.pattern(t)))
	case t.Route == ir.Logged:
		return loop.Do(start("Scatter"))
	case t.Route == ir.Closed:
		call, handle = start("Push", b.pattern(t)), "Halo"
	case t.Key != nil:
		call = start("Schedule", append([]*loop.Expr{loop.Number(len(t.Sinks)), b.key(t.Key), b.inspector(t.Inspector)}, b.ways(t)...)...)
	default:
		call = start("Gather", append([]*loop.Expr{loop.Number(len(t.Sinks)), b.inspector(t.Inspector)}, b.ways(t)...)...)
	}
	s := loop.Do(call)
	if b.waits {
		b.handles[t] = loop.NewVar(loop.Handle, b.base(t.Array)+handle).Ref()
		s = loop.Assignment(b.handles[t], token.DEFINE, call)
	}
	s.Comments = []string{fmt.Sprintf("// Arc %d: %s.", t.Tag, t.Strategy)}
	return s.At(t.Sinks[0].Pos)
}

func (b *builder) key(key *ir.Key) *loop.Expr {
	var parts []*loop.Expr
	for _, array := range key.Contents {
		parts = append(parts, b.call("Contents", loop.Handle, b.data(array)))
	}
	for _, value := range key.Values {
		parts = append(parts, b.call("Value", loop.Handle, b.expr(value)))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return b.call("Keys", loop.Handle, wrapLong(parts)...)
}
