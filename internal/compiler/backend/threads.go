package backend

import (
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A threadBuilder writes one copy of a loop over threads.
type threadBuilder struct {
	*builder
	nest
	state   *loop.Expr
	labels  map[*ir.Label]*loop.Label
	rows    []*ir.RowLoop // around the statement being written
	indexed bool          // it runs although an inspector has given up

	want    *loop.Expr       // in an inspector
	private map[*ir.Var]bool // that an inspector has for itself

	perRow []*loop.Stmt // in a wavefront, what the threads of a row share

	step    *loop.Expr // in a worklist, the state to run next
	resumed *loop.Label
}

// newLoop opens the views for writing, which has to come before the same array's for reading.
func (b *builder) newLoop(plan *ir.Loop) *loop.Stmt {
	l := &loop.Stmt{Kind: loop.Loop, Plan: plan}
	for _, write := range plan.Writes {
		write.Overwrites = write.Overwrites && !plan.SkipsEnded
		b.opened[write.Array] = b.writeView(write)
		loop.Hoist(&l.Head, b.opened[write.Array], b.base(write.Array)+"View")
	}
	return l
}

func (b *builder) threadLoop(plan *ir.Loop) *loop.Stmt {
	l := b.newLoop(plan)
	over := func(list []*ir.Stmt, indexed bool) []*loop.Stmt {
		t := &threadBuilder{builder: b, indexed: indexed}
		return t.copyOf(l, nil, func() []*loop.Stmt { return t.list(list) })
	}
	switch {
	case plan.States != nil:
		l.Body = b.worklist(l)
	case plan.Budgeted != nil:
		var tests []*loop.Expr
		for _, t := range plan.Budgeted {
			tests = append(tests, b.handles[t].Method("Inspected", loop.Bool))
		}
		l.Body = []*loop.Stmt{{Kind: loop.If, Rhs: []*loop.Expr{allOf(tests)}, Body: over(plan.Body, false), Else: over(plan.Indexed, true)}}
	default:
		l.Body = over(plan.Body, false)
	}
	for _, t := range plan.Late {
		l.Body = append(l.Body, b.wait(t))
	}
	return l
}

// allOf makes each test once, and equates a value with one constant at most, since go vet reports anything else.
func allOf(tests []*loop.Expr) (all *loop.Expr) {
	var made []*loop.Expr
	for _, test := range tests {
		for _, earlier := range made {
			if value, constant := equated(test); value != nil {
				if same, first := equated(earlier); same != nil && loop.Equal(value, same) {
					test = loop.Operation(constant, token.EQL, first)
				}
			}
		}
		if slices.ContainsFunc(made, func(earlier *loop.Expr) bool { return loop.Equal(earlier, test) }) {
			continue
		} else if made = append(made, test); all == nil {
			all = test
		} else {
			all = loop.Operation(all, token.LAND, test)
		}
	}
	return all
}

// equated returns the operands of an equation if exactly one is a constant.
func equated(test *loop.Expr) (value, constant *loop.Expr) {
	for k := 0; test.Op == (loop.Binary{Token: token.EQL}) && k < 2; k++ {
		if loop.Is[loop.Const](test.Args[k]) && !loop.Is[loop.Const](test.Args[1-k]) {
			return test.Args[1-k], test.Args[k]
		}
	}
	return nil, nil
}

func (b *builder) inspector(plan *ir.Loop) *loop.Expr {
	want := loop.NewVar(types.NewSlice(loop.Handle), "want")
	want.TypeText = "[]" + b.plan.RT + ".Wants"
	t := &threadBuilder{builder: b, indexed: true, want: want.Ref(), private: make(map[*ir.Var]bool)}
	ir.Each(plan.Body, func(s *ir.Stmt) {
		for _, target := range s.Lhs {
			t.private[target.AsVar()] = t.private[target.AsVar()] || s.Defines()
		}
	})
	l := b.newLoop(plan)
	l.Body = t.copyOf(l, nil, func() []*loop.Stmt { return t.list(plan.Body) })
	return loop.New(&loop.Func{Params: []*loop.Var{want}, Body: []*loop.Stmt{l}}, loop.Handle)
}

// copyOf returns a Threads over a worklist or, given none, the whole block. Each has variables of its own.
func (t *threadBuilder) copyOf(l *loop.Stmt, work *loop.Expr, body func() []*loop.Stmt) (list []*loop.Stmt) {
	shared := t.vars
	defer func() { t.vars, t.inThread = shared, nil }()
	t.vars, t.inThread, t.labels = maps.Clone(shared), t.ofThread, make(map[*ir.Label]*loop.Label)
	t.nest = nest{l, &loop.Stmt{
		Kind: loop.Threads, Label: &loop.Label{Name: "nextThread"}, Rhs: []*loop.Expr{cmp.Or(work, t.exec).Method("Runs", loop.Handle)},
		Lhs: []*loop.Expr{loop.NewVar(loop.Handle, "r", "run").Ref(), loop.NewVar(loop.Int, "n", "size", "length").Ref(), loop.NewVar(loop.Int, "k", "m", "nth").Ref()},
	}}
	if work == nil && t.plan.Element == nil {
		list = append(list, loop.Define(loop.NewVar(loop.Handle, "sweep"), t.exec.Method("Sweep", loop.Handle)))
		list[0].Init, t.threads.Swept, t.threads.Rhs[0] = true, true, list[0].Lhs[0]
	}
	head := []*loop.Stmt{t.openState()}
	if l.Plan.SkipsEnded {
		head = append(head, loop.When(t.spilled(t.ended), t.next()))
	}
	indices := &loop.Stmt{Kind: loop.Assign, Token: token.DEFINE, Rhs: []*loop.Expr{loop.New(loop.Indices{}, nil, t.threads.Lhs[0], t.place())}}
	for _, v := range t.plan.Index {
		indices.Lhs = append(indices.Lhs, t.variable(v))
	}
	if head = append(head, indices); t.plan.Element != nil {
		v := t.plan.Element
		head = append(head, loop.Define(t.variable(v).Var(), t.load(t.elements.Method("From", types.NewSlice(v.Type), t.run()), v.Name+"Row")))
	}
	t.threads.Body = append(head, body()...)
	return append(list, t.threads)
}

// next returns the jump to the next thread.
func (t *threadBuilder) next() *loop.Stmt {
	return &loop.Stmt{Kind: loop.Continue, Label: t.threads.Label}
}

func (t *threadBuilder) list(list []*ir.Stmt) (result []*loop.Stmt) {
	for _, s := range list {
		result = append(result, t.stmt(s)...)
	}
	return result
}

func (t *threadBuilder) stmt(source *ir.Stmt) []*loop.Stmt {
	var list []*loop.Stmt
	switch source.Kind {
	case ir.Eval:
		list = t.eval(source.Rhs[0])
	case ir.Return, ir.Finish:
		return t.end(source.Kind == ir.Return)
	case ir.Want:
		list = t.record(source.Rhs[0], source.Rhs[1:])
	case ir.Trip:
		list = []*loop.Stmt{loop.Do(t.exec.Method("Trip", nil).Doing(ir.Panics))}
	case ir.Goto, ir.Await, ir.SyncAt:
		list = t.transition(source)
	case ir.Assign, ir.Declare:
		list = t.assignment(source)
	default:
		return []*loop.Stmt{t.control(source)}
	}
	from(list[0], source)
	for _, s := range list[1:] {
		s.Pos = cmp.Or(s.Pos, source.Pos)
	}
	return list
}

func (t *threadBuilder) control(source *ir.Stmt) *loop.Stmt {
	s := t.simple(source)
	if source.Target != nil && t.labels[source.Target] == nil {
		t.labels[source.Target] = &loop.Label{Name: source.Target.Name}
	}
	if s.Label, s.Row = t.labels[source.Target], source.Row; s.Row != nil {
		defer func(rows []*ir.RowLoop) { t.rows = rows }(t.rows)
		t.rows = append(t.rows, s.Row)
	}
	s.Body, s.Else, s.Post = t.list(source.Body), t.list(source.Else), t.list(source.Post)
	return s
}

// assignment turns the definition of a variable that outlives the loop into a store.
func (t *threadBuilder) assignment(source *ir.Stmt) []*loop.Stmt {
	s := t.simple(source)
	isField := func(target *loop.Expr) bool { return loop.Is[loop.Select](target) }
	switch {
	case !s.Defines() || !slices.ContainsFunc(s.Lhs, isField):
	case s.Kind == loop.Declare && ir.IsBasic(s.Lhs[0].Type, types.IsNumeric):
		s = loop.Assignment(s.Lhs[0], token.ASSIGN, loop.Number(0))
	case s.Kind == loop.Declare:
		s = loop.Do(t.call("Zero", nil, s.Lhs[0].Address()))
	case !slices.ContainsFunc(s.Lhs, loop.Is[*loop.Var]):
		s.Token = token.ASSIGN
	default:
		list := []*loop.Stmt{s}
		for k, target := range s.Lhs {
			if isField(target) {
				s.Lhs[k] = loop.NewVar(target.Type, source.Lhs[k].AsVar().Name).Ref()
				list = append(list, loop.Assignment(target, token.ASSIGN, s.Lhs[k]))
			}
		}
		return list
	}
	return []*loop.Stmt{s}
}

// end ends the thread's part in the loop and, if it returns, in later ones.
func (t *threadBuilder) end(returns bool) (list []*loop.Stmt) {
	if returns && t.loop.Plan.MarksEnded {
		list = append(list, loop.Assignment(t.spilled(t.ended), token.ASSIGN, loop.New(loop.Const{Text: t.plan.True}, loop.Bool)))
		if t.plan.CountsReturns {
			list = append(list, loop.Do(t.exec.Method("Returned", nil)))
		}
	}
	return append(list, t.next())
}

// record is an inspector's statement for a read, with the value to keep beside it if there is one.
func (t *threadBuilder) record(read *ir.Expr, kept []*ir.Expr) []*loop.Stmt {
	want := loop.New(loop.Index{}, loop.Handle, t.want, loop.Number(read.AsAccess().Ordinal))
	list := []*loop.Stmt{loop.Do(want.Method("At"+suffix(read.AsAccess().Dims), nil, t.exprs(read.Indices())...).Doing(ir.Panics))}
	for _, value := range kept {
		list = append(list, loop.Do(t.call("Keep", nil, want.Address(), t.expr(value))))
	}
	return list
}
