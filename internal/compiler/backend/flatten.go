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

// label dissolves the scopes that no jump leaves, and keeps only the labels that Go needs.
func label(k *kernel) {
	named := make(map[*loop.Label]bool)
	isJump := func(s *loop.Stmt) bool { return s.Kind == loop.Break || s.Kind == loop.Continue }
	loop.Each(k.Body, func(s *loop.Stmt) { named[s.Label] = named[s.Label] || isJump(s) })
	k.Body = loop.Replace(k.Body, func(s *loop.Stmt) []*loop.Stmt {
		if s.Kind == loop.Scope && !named[s.Label] {
			return s.Body
		}
		return []*loop.Stmt{s}
	})

	clear(named)
	var walk func(list []*loop.Stmt, innermostLoop, innermost *loop.Label)
	walk = func(list []*loop.Stmt, innermostLoop, innermost *loop.Label) {
		for _, s := range list {
			continues, breaks := innermostLoop, innermost
			switch {
			case s.Kind == loop.Continue && s.Label == innermostLoop, s.Kind == loop.Break && s.Label == innermost:
				s.Label = nil
			case isJump(s):
				named[s.Label] = true
			case s.Kind == loop.For || s.Kind == loop.Range:
				continues, breaks = s.Label, s.Label
			case s.Kind == loop.Scope || s.Kind == loop.Switch:
				breaks = s.Label
			}
			for _, inner := range s.Lists() {
				walk(*inner, continues, breaks)
			}
			if !named[s.Label] {
				s.Label = nil
			}
		}
	}
	walk(k.Body, nil, nil)
}

// foldHeaders puts the statement that starts a For into its header, and "else { if" on one line.
func foldHeaders(k *kernel) {
	var fold func(list []*loop.Stmt) []*loop.Stmt
	fold = func(list []*loop.Stmt) (folded []*loop.Stmt) {
		for _, s := range list {
			for _, inner := range s.Lists() {
				*inner = fold(*inner)
			}
			if n := len(folded) - 1; n >= 0 && s.Kind == loop.For && folded[n].Init && folded[n].Kind == loop.Assign && folded[n].Pos.Line == s.Pos.Line {
				s.Head, s.Comments, folded = folded[n:n+1:n+1], slices.Concat(folded[n].Comments, s.Comments), folded[:n:n]
			}
			// Without a line of its own, a test that panics would name the wrong one.
			if len(s.Else) == 1 && s.Kind == loop.If && s.Else[0].Kind == loop.If && s.Else[0].Comments == nil && !s.Else[0].Rhs[0].Has(ir.Panics) {
				s.Else[0].Chained = true
			}
			folded = append(folded, s)
		}
		return folded
	}
	k.Body = fold(k.Body)
}
