package backend

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// flatten writes the loops over threads as Go's:
//
//	for sweep.Next() {
//		r := sweep.Run()
//		n := r.Len()
//		for range sweep.Rows() {
//			for k := range n { ... }
//			sweep.NextRow()
func flatten(k *kernel) {
	k.Body = loop.Replace(k.Body, func(s *loop.Stmt) []*loop.Stmt {
		if len(s.Rhs) == 1 && loop.Is[loop.Indices](s.Rhs[0]) {
			s.Rhs[0] = s.Rhs[0].Args[0].Method("Index"+suffix(len(s.Lhs)), nil, s.Rhs[0].Args[1])
		}
		switch s.Kind {
		case loop.Loop:
			return slices.Concat(s.Head, s.Body)
		case loop.Threads:
			return []*loop.Stmt{overRuns(k, s)}
		}
		return []*loop.Stmt{s}
	})
}

func overRuns(k *kernel, threads *loop.Stmt) *loop.Stmt {
	runs, run, n := threads.Rhs[0], threads.Lhs[0], threads.Lhs[1]
	body := slices.Concat([]*loop.Stmt{loop.Define(n.Var(), run.Method("Len", loop.Int))}, threads.Head, overThreads(threads))
	if threads.Swept {
		return overBlocks(threads, body, k.plan)
	}
	return &loop.Stmt{Kind: loop.Range, Lhs: []*loop.Expr{loop.New(loop.Blank{}, nil), run}, Rhs: []*loop.Expr{runs}, Body: body}
}

// overBlocks puts the code for a run, which starts with its length, in the loops of a sweep.
func overBlocks(threads *loop.Stmt, code []*loop.Stmt, plan *ir.Kernel) *loop.Stmt {
	sweep, next := threads.Rhs[0], "Next"
	if threads.Checked {
		next = "NextChecked"
	}
	block, row := []*loop.Stmt{loop.Define(threads.Lhs[0].Var(), sweep.Method("Run", loop.Handle)), code[0]}, []*loop.Stmt(nil)
	for _, s := range code[1:] {
		if s.PerBlock {
			block = append(block, s)
		} else {
			row = append(row, s)
		}
	}
	if len(plan.Index) > 1 {
		row = []*loop.Stmt{{Kind: loop.Range, Rhs: []*loop.Expr{sweep.Method("Rows", loop.Int)}, Body: append(row, loop.Do(sweep.Method("NextRow", nil)))}}
	}
	return &loop.Stmt{Kind: loop.For, Rhs: []*loop.Expr{sweep.Method(next, loop.Bool)}, Body: append(block, row...)}
}

func overThreads(threads *loop.Stmt) []*loop.Stmt {
	n, place := threads.Lhs[1], threads.Lhs[2]
	if threads.Else == nil {
		return []*loop.Stmt{{Kind: loop.Range, Label: threads.Label, Lhs: []*loop.Expr{place}, Rhs: []*loop.Expr{n}, Body: threads.Body}}
	}
	return withVectors(threads)
}
