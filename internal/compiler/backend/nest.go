package backend

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A nest is one copy of a loop over threads.
type nest struct{ loop, threads *loop.Stmt }

func (k *kernel) nests() (all []nest) {
	var current *loop.Stmt
	loop.Each(k.Body, func(s *loop.Stmt) {
		switch s.Kind {
		case loop.Loop:
			current = s
		case loop.Threads:
			all = append(all, nest{current, s})
		}
	})
	return all
}

func (n nest) length() *loop.Expr { return n.threads.Lhs[1] }

// place returns that of the thread in its run.
func (n nest) place() *loop.Expr { return n.threads.Lhs[2] }

// run returns a pointer to the run.
func (n nest) run() *loop.Expr {
	if n.threads.Swept {
		return n.threads.Lhs[0]
	}
	return n.threads.Lhs[0].Address()
}

// need adds to what the threads ask of their sweep.
func (n nest) need(needs ...*loop.Expr) {
	loop.Each(n.loop.Body, func(s *loop.Stmt) {
		if len(s.Lhs) == 1 && s.Lhs[0].Var() == n.threads.Rhs[0].Var() {
			all := slices.Clone(s.Rhs[0].Args)
			for _, need := range needs {
				if !slices.ContainsFunc(all, func(known *loop.Expr) bool { return loop.Equal(known, need) }) {
					all = append(all, need)
				}
			}
			wrapLong(all[1:])
			s.Rhs[0] = s.Rhs[0].With(all...)
		}
	})
}

// once returns a variable that gets a value before the loop.
func (n nest) once(value *loop.Expr, name string) *loop.Expr {
	return loop.Hoist(&n.loop.Head, value, name)
}

// perRun returns a variable that gets a value at the start of each run.
func (n nest) perRun(value *loop.Expr, name string, synonyms ...string) *loop.Expr {
	return loop.Hoist(&n.threads.Head, value, name, synonyms...)
}

// perBlock is perRun for a value that changes only when the sweep moves to another block of runs.
func (n nest) perBlock(value *loop.Expr, name string) *loop.Expr {
	v := n.perRun(value, name)
	for _, s := range n.threads.Head {
		s.PerBlock = s.PerBlock || s.Lhs[0].Var() == v.Var()
	}
	return v
}

// load returns the thread's element of a slice that starts with that of the run's first thread.
func (n nest) load(slice *loop.Expr, name string, synonyms ...string) *loop.Expr {
	cut := n.perRun(loop.New(loop.Prefix{}, slice.Type, slice, n.length()), name, synonyms...)
	return loop.New(loop.Load{}, elementOf(slice), cut, n.place())
}

// entersItself is the read of a cursor that names its thread only if it may fail. A loop
// that waits for memory is much slower with a second store, since fewer reads are then under way.
const entersItself = "GetFor"

func needsThread(e *loop.Expr) bool {
	return e.Effects&ir.Panics != 0 && (e.Effects&ir.Gets == 0 || !loop.Is[loop.Call](e) || e.Args[0].Op != loop.Select{Name: entersItself})
}

// enter tells the runtime which thread runs, where that may fail or log an update.
func enter(k *kernel) {
	method := "Enter"
	if k.plan.Element != nil {
		method = "EnterElement"
	}
	for _, n := range k.nests() {
		prepend := func(to *[]*loop.Stmt, code []*loop.Stmt) {
			if loop.AnyExpr(code, needsThread) {
				*to = slices.Insert(*to, 0, loop.Do(k.exec.Method(method, nil, n.run(), n.place())))
			}
		}
		prepend(&n.threads.Body, n.threads.Body)
		for _, vectors := range n.threads.Else {
			prepend(&vectors.Head, n.threads.Else)
		}
	}
}
