package backend

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A wavefront's threads run in order, a part of a row at a time, on whole rows of their arrays:
//
//	hRows := rt.Hold(wave, 1, h, rt.At(x.I().Plus(-1), x.J())).Updating(rt.At(x.I(), x.J()))
//	if !x.Start(wave.Fits()) { return }
//	for wave.Next() {
//		i := wave.Row()
//		hRow, hRow2 := hRows.Row2(i-1), hRows.Row2(i)
//		for at, end, step := wave.Columns(); at != end; at += step {
//			j := at
//			*hRows.In2(hRow2, i, j) = *hRows.In2(hRow, i-1, j) + 1

// Pipelines is the name of the optimization, which the planner makes.
const Pipelines = "pipeline"

// describeWave tells the runtime which rows the threads use.
func (b *builder) describeWave() (list []*loop.Stmt) {
	wave := loop.NewVar(loop.Handle, "wave", "front")
	wave.TypeText, b.wave = "*"+b.plan.RT+".Wave", wave.Ref()
	for _, step := range b.plan.Steps {
		t := step.Transfer
		if t == nil {
			continue
		}
		var reads, updates []*loop.Expr
		for _, sink := range t.Sinks {
			a, reach, kind := sink.AsAccess(), b.reach(sink.AsAccess().Forms), &updates
			if a.Op.IsRead() {
				kind = &reads
			}
			if !slices.ContainsFunc(*kind, func(known *loop.Expr) bool { return loop.Equal(known, reach) }) {
				*kind = append(*kind, reach)
			}
		}
		hold := b.call("Hold", loop.Handle, slices.Concat([]*loop.Expr{b.wave, loop.Number(t.Tag), b.data(t.Array)}, wrapLong(reads))...).Doing(ir.Writes)
		if updates != nil {
			hold = hold.Method("Updating", loop.Handle, wrapLong(updates)...)
			note := Note{Optimization: Pipelines, Pos: t.Sinks[0].Pos, Text: "runs the threads in strips, so that the ranks work together on " + t.Array.Name}
			if why := b.plan.InTurns; why != nil {
				note = Note{Pipelines, why.Pos, why.Reason, why.Advice}
			}
			b.file.note(b.plan, note)
		}
		rows := loop.Define(loop.NewVar(loop.Handle, b.base(t.Array)+"Rows"), hold).At(t.Sinks[0].Pos)
		rows.Comments = []string{fmt.Sprintf("// Arc %d: %s.", t.Tag, t.Strategy)}
		b.handles[t], list = rows.Lhs[0], append(list, rows)
	}
	return list
}

func (b *builder) waveLoop(plan *ir.Loop) *loop.Stmt {
	t := &threadBuilder{builder: b, labels: make(map[*ir.Label]*loop.Label)}
	t.nest = nest{&loop.Stmt{Plan: plan}, &loop.Stmt{Label: &loop.Label{Name: "nextThread"}}}
	t.inThread = t.ofThread
	at, end, step := loop.NewVar(loop.Int, "at", "column").Ref(), loop.NewVar(loop.Int, "end").Ref(), loop.NewVar(loop.Int, "step", "by").Ref()
	at.Var().Mutated = true
	body := []*loop.Stmt{loop.Do(b.wave.Method("Enter", nil, at).Doing(ir.Writes))}
	for axis, v := range b.plan.Index {
		switch later := len(b.plan.Index) - 1 - axis; {
		case later == 0:
			body = append(body, loop.Define(t.variable(v).Var(), at))
		case v.Mutated || v.Escapes:
			body = append(body, loop.Define(t.variable(v).Var(), b.wave.Method([]string{1: "Row", 2: "Plane"}[later], loop.Int)))
		default:
			t.perRow = append(t.perRow, loop.Define(t.variable(v).Var(), b.wave.Method([]string{1: "Row", 2: "Plane"}[later], loop.Int)))
		}
	}
	threads := &loop.Stmt{
		Kind: loop.For, Label: t.threads.Label, Rhs: []*loop.Expr{loop.Operation(at, token.NEQ, end)},
		Body: append(body, t.list(plan.Body)...), Post: []*loop.Stmt{loop.Assignment(at, token.ADD_ASSIGN, step)},
	}
	columns := &loop.Stmt{Kind: loop.Assign, Token: token.DEFINE, Init: true, Lhs: []*loop.Expr{at, end, step}, Rhs: []*loop.Expr{b.wave.Method("Columns", nil)}}
	rows := &loop.Stmt{Kind: loop.For, Rhs: []*loop.Expr{b.wave.Method("Next", loop.Bool).Doing(ir.Writes)}, Body: append(t.perRow, columns, threads)}
	return rows.At(lastPos(threads.Body)) // which a report of a wait names
}

// inRows returns an element. Its row is looked up once for a row of threads, if it is the same for all.
func (t *threadBuilder) inRows(e *ir.Expr) *loop.Expr {
	a, indices := e.AsAccess(), t.exprs(e.Indices())
	rows, outer, pointer := t.handles[a.Transfer], indices[:a.Dims-1], types.NewPointer(a.Element)
	element := rows.Method("At"+suffix(a.Dims), pointer, indices...)
	if !slices.ContainsFunc(outer, func(index *loop.Expr) bool { return !t.isSameInRow(index) }) {
		row := loop.Hoist(&t.perRow, rows.Method("Row"+suffix(a.Dims), types.NewSlice(a.Element), outer...), t.base(a.Array)+"Row")
		element = rows.Method("In"+suffix(a.Dims), pointer, slices.Insert(indices, 0, row)...)
	}
	return loop.New(loop.Unary{Token: token.MUL}, a.Element, element.Doing(ir.Gets|ir.Panics)).Doing(ir.Gets | ir.Varies)
}

func (t *threadBuilder) isSameInRow(index *loop.Expr) bool {
	return !index.Any(func(e *loop.Expr) bool {
		switch op := e.Op.(type) {
		case *loop.Var:
			return !op.Shared && !slices.ContainsFunc(t.perRow, func(s *loop.Stmt) bool { return s.Lhs[0].Var() == op })
		case loop.Binary, loop.Const, loop.Outer:
			return e.Effects != 0
		}
		return true
	})
}

func (t *threadBuilder) updateInRows(e *ir.Expr) []*loop.Stmt {
	a := e.AsAccess()
	element, value := t.inRows(e).Doing(ir.Updates), t.expr(e.Args[len(e.Args)-1])
	// The value comes before the check of the indices, and has its type even if it is a constant.
	own := loop.Define(loop.NewVar(a.Element, "value"), t.handles[a.Transfer].Method("Value", a.Element, value))
	return []*loop.Stmt{own, t.change(a, element, own.Lhs[0])}
}
