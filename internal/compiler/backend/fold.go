package backend

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/loop"
)

// foldRows lets a loop over thin rows, as of an n×3 array, take many as one run although its threads need to know
// their row. What was the same along a run becomes a slice. The code is right for rows of any length:
//
//	massFixed := massHalo.Fixed(sweep, 0)
//	i, c := Indices(r, k); v[k] = g[c] / massFixed
//
//	massLane, across := massHalo.Lane(sweep, 0, n), sweep.Across()[:n]
//	c := r.Index(0) + across[k]; v[k] = g[c] / massLane[k]
func foldRows(k *kernel) {
	for _, n := range k.nests() {
		if !k.plan.Thin || !n.threads.Swept || n.threads.Checked || n.threads.HasMembers {
			continue
		}
		if f := (folder{n, make(map[*loop.Var]*loop.Expr)}); f.fold() {
			n.need(k.call("FoldRows", loop.Handle))
			n.threads.Folded = true
			k.note(lastPos(n.threads.Body), "runs thin rows as one")
		}
	}
}

type folder struct {
	nest
	each map[*loop.Var]*loop.Expr // a thread's own value of a variable of the run
}

// methodOf returns the name and the receiver of the method whose result a statement defines, if it does.
func methodOf(s *loop.Stmt) (name string, receiver *loop.Expr) {
	if len(s.Rhs) == 1 && loop.Is[loop.Call](s.Rhs[0]) {
		if method, ok := s.Rhs[0].Args[0].Op.(loop.Select); ok {
			return method.Name, s.Rhs[0].Args[0].Args[0]
		}
	}
	return "", nil
}

func (f folder) fold() bool {
	sweep, changed := f.threads.Rhs[0], false
	for _, s := range slices.Clone(f.threads.Head) {
		switch name, receiver := methodOf(s); {
		case name == "Fixed":
			v, args := s.Lhs[0].Var(), s.Rhs[0].Args
			lane := f.perRun(receiver.Method("Lane", types.NewSlice(v.Type), args[1], args[2], f.length()), v.Name+"Lane")
			f.each[v] = loop.New(loop.Load{}, v.Type, lane, f.place())
			f.threads.Head = slices.DeleteFunc(f.threads.Head, func(other *loop.Stmt) bool { return other == s })
		case name == "Origin" && receiver.Var() == sweep.Var():
			f.each[s.Lhs[0].Var()] = f.past(s.Lhs[0], "Skips", s.Lhs[0].Var().Name+"Skips", s.Rhs[0].Args[1])
		}
	}
	f.threads.Body = loop.Replace(f.threads.Body, func(s *loop.Stmt) []*loop.Stmt {
		if len(s.Rhs) == 1 && loop.Is[loop.Indices](s.Rhs[0]) {
			changed = true
			return f.indices(s.Lhs)
		}
		s.Rewrite(func(e *loop.Expr) *loop.Expr {
			if own := f.each[e.Var()]; own != nil {
				return own
			}
			return e
		})
		return []*loop.Stmt{s}
	})
	return changed || len(f.each) > 0
}

func (f folder) indices(targets []*loop.Expr) (list []*loop.Stmt) {
	for axis, index := range targets {
		if index.Var() == nil {
			continue
		}
		var value *loop.Expr
		switch run, name := f.run(), index.Var().Name+"First"; len(targets) - 1 - axis {
		case 0:
			value = f.past(f.perRun(run.Method("Index", loop.Int, loop.Number(0)), name), "Across", "across")
		case 1:
			value = f.past(f.perRun(run.Method("Row", loop.Int), name), "Down", "down")
		default:
			value = f.perRun(run.Method("Plane", loop.Int), name)
		}
		list = append(list, loop.Define(index.Var(), value))
	}
	return list
}

// past returns a number of the run's first thread plus the thread's entry in one of the sweep's ramps.
func (f folder) past(first *loop.Expr, ramp, name string, args ...*loop.Expr) *loop.Expr {
	return loop.Operation(first, token.ADD, f.load(f.threads.Rhs[0].Method(ramp, types.NewSlice(loop.Int), args...), name))
}
