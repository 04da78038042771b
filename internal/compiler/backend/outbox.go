package backend

import (
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// An update at another thread's index goes to an outbox, which tests whether it can be made in place.
// If the index has a closed form, the sweep knows that beforehand for all but the threads at the seam,
// and gives the update a lane, as it does a read:
//
//	par.Add(b.At(i+1), x)
//
//	for sweep.Next() { ... bIPlus1[k] += x }
//	for sweep.NextChecked() { ... rt.AddAt(bOut, bOut.Place(i+1), x) }

const inPlace = "inplace"

var outboxKinds = map[ir.Op]string{ir.Set: "Sets", ir.Add: "Adds", ir.Min: "Mins", ir.Max: "Maxes"}

func kindOfUpdates(t *ir.Transfer) string {
	op := t.Sinks[0].AsAccess().Op
	if slices.ContainsFunc(t.Sinks, func(other *ir.Expr) bool { return other.AsAccess().Op != op }) {
		return "Mixed"
	}
	return outboxKinds[op]
}

// post returns an update that goes to an outbox.
func (t *threadBuilder) post(e *ir.Expr) *loop.Expr {
	a, indices, value := e.AsAccess(), t.exprs(e.Indices()), t.expr(e.Args[len(e.Args)-1])
	if a.Op == ir.Append {
		outbox := t.once(t.call("Appends", loop.Handle, t.exec, t.expr(a.Array.Expr)), t.base(a.Array)+"Out")
		return outbox.Method("Append", nil, indices[0], value).Doing(ir.Updates | ir.Panics)
	}
	open := t.call("Updates", loop.Handle, t.exec, t.data(a.Array), runtimeName(t.plan, kindOfUpdates(a.Transfer)), t.unrivalled(*a.Transfer.Outbox))
	outbox := t.once(open, t.base(a.Array)+"Out")
	if a.OfMember() {
		outbox = t.member(e, loop.New(loop.Select{Name: "Members"}, loop.Handle, outbox), loop.Handle)
	}
	return loop.New(loop.Post{Access: a}, nil, outbox, placeOf(outbox, indices), value).Doing(ir.Updates)
}

func placeOf(outbox *loop.Expr, indices []*loop.Expr) *loop.Expr {
	return outbox.Method("Place"+suffix(len(indices)), loop.Int, indices...).Doing(ir.Updates | ir.Panics)
}

// postOf returns the Post that a statement is, if it is one, and its access.
func postOf(s *loop.Stmt) (*loop.Expr, *ir.Access) {
	if s.Kind == loop.Eval {
		if post, ok := s.Rhs[0].Op.(loop.Post); ok {
			return s.Rhs[0], post.Access
		}
	}
	return nil, nil
}

// offerLanes has each update in closed form name its element by a Halo.
func offerLanes(k *kernel) {
	loop.Each(k.Body, func(s *loop.Stmt) {
		if e, a := postOf(s); e != nil && a.Transfer.Bounded {
			outbox, indices := e.Args[0], e.Args[1].Args[1:]
			element := loop.New(loop.Halo{Access: a}, a.Element, append([]*loop.Expr{outbox}, indices...)...).Doing(ir.Panics)
			s.Rhs[0] = e.With(outbox, element, e.Args[2])
		}
	})
}

// lowerPosts replaces each Post by an assignment to its lane, or by a call of its outbox.
func lowerPosts(k *kernel) {
	loop.Each(k.Body, func(s *loop.Stmt) {
		e, a := postOf(s)
		if e == nil {
			return
		}
		outbox, target, value := e.Args[0], e.Args[1], e.Args[2]
		if loop.Is[loop.Call](target) {
			s.Rhs[0] = k.callOutbox(a, outbox, target, value).Doing(ir.Updates | ir.Panics)
			return
		}
		k.file.note(k.plan, Note{Optimization: inPlace, Pos: a.Pos, Text: "updates in place what no other rank does"})
		change := k.change(a, target.Doing(ir.Updates), value)
		s.Kind, s.Token, s.Lhs, s.Rhs = change.Kind, change.Token, change.Lhs, change.Rhs
	})
}

func (k *kernel) callOutbox(a *ir.Access, outbox, place, value *loop.Expr) *loop.Expr {
	switch {
	case a.Op == ir.Set:
		return outbox.Method("Set", nil, place, value)
	case a.Component != "":
		return k.call("AddEachAt["+a.Component+"]", nil, outbox, place, value)
	case kindOfUpdates(a.Transfer) == "Adds" && ir.IsBasic(a.Element, types.IsInteger):
		return k.call("CountAt", nil, outbox, place, value)
	}
	return k.call(string(a.Op)+"At", nil, outbox, place, value)
}
