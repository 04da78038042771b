// Package live finds the statements of the loop IR that matter, and drops the others.
package live

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// Harmless is the effects that need not happen.
const Harmless = ir.Reads | ir.Varies | ir.Gets

// IsIdle reports whether e need not be evaluated, if its value is not used.
func IsIdle(e *loop.Expr) bool { return !e.Has(^Harmless) }

// IsRemovable reports whether s, without the statements inside it, matters only through the variables that it sets.
func IsRemovable(s *loop.Stmt, idle func(*loop.Expr) bool) bool {
	busy := func(e *loop.Expr) bool { return !idle(e) }
	return (s.Kind == loop.Assign || s.Kind == loop.Declare || s.Kind == loop.If || s.Kind == loop.Scope) &&
		!slices.ContainsFunc(s.Rhs, busy) && !slices.ContainsFunc(s.Lhs, func(target *loop.Expr) bool {
		return busy(target) || target.Root() == nil && !loop.Is[loop.Blank](target)
	})
}

// In returns the statements of a list that matter, or are pinned, and those that they depend on.
func In(list []*loop.Stmt, idle func(*loop.Expr) bool, pinned func(*loop.Stmt) bool) map[*loop.Stmt]bool {
	parent, assigns, local := make(map[*loop.Stmt]*loop.Stmt), make(map[*loop.Var][]*loop.Stmt), make(map[*loop.Var]bool)
	var work []*loop.Stmt
	loop.Each(list, func(s *loop.Stmt) {
		matters := !IsRemovable(s, idle) || pinned != nil && pinned(s)
		for _, target := range s.Lhs {
			if v := target.Root(); v != nil {
				assigns[v], local[v] = append(assigns[v], s), local[v] || s.Defines()
				matters = matters || !local[v]
			}
		}
		for _, inner := range s.Lists() {
			for _, child := range *inner {
				parent[child] = s
			}
		}
		if matters {
			work = append(work, s)
		}
	})
	live := make(map[*loop.Stmt]bool)
	for len(work) > 0 {
		s := work[len(work)-1]
		if work = work[:len(work)-1]; s == nil || live[s] {
			continue
		}
		live[s], work = true, append(work, parent[s])
		eachUse(s, func(v *loop.Var) {
			work = append(work, assigns[v]...)
			delete(assigns, v)
		})
	}
	return live
}

// eachUse visits the variables that s itself mentions, but for those that it declares.
func eachUse(s *loop.Stmt, visit func(*loop.Var)) {
	uses := loop.Stmt{Lhs: s.Lhs, Rhs: s.Rhs}
	if s.Defines() {
		uses.Lhs = nil
	}
	uses.EachExpr(func(e *loop.Expr) {
		if v := e.Var(); v != nil {
			visit(v)
		}
	})
}

// Without returns a list without some statements, at any depth.
func Without(list []*loop.Stmt, drop func(*loop.Stmt) bool) []*loop.Stmt {
	return loop.Replace(list, func(s *loop.Stmt) []*loop.Stmt {
		if drop(s) {
			return nil
		}
		return []*loop.Stmt{s}
	})
}

// Pruned returns a list without the statements that do not matter.
func Pruned(list []*loop.Stmt) []*loop.Stmt {
	live := In(list, IsIdle, nil)
	return Without(list, func(s *loop.Stmt) bool { return !live[s] })
}

// isSelfAssignment reports whether s is an "x = x" that changes nothing. In a map it makes the entry.
func isSelfAssignment(s *loop.Stmt) bool {
	return s.Token == token.ASSIGN && slices.EqualFunc(s.Lhs, s.Rhs, loop.Equal) && !s.HasExpr(func(e *loop.Expr) bool {
		_, isMap := ir.Core(e.Type).(*types.Map)
		return isMap || e.Effects&(ir.Impure|ir.Borrows) != 0 && !loop.Is[loop.Index](e)
	})
}

// Tidy prunes a function, and then leaves nothing that Go or vet calls unused.
func Tidy(f *loop.Func) {
	f.Body = Pruned(f.Body)
	mentioned, read := make(map[*loop.Var]bool), make(map[*loop.Var]bool)
	var noteReads func(e *loop.Expr, inClosure bool)
	noteReads = func(e *loop.Expr, inClosure bool) {
		if v := e.Var(); v != nil && (!inClosure || !v.Mutated) { // a closure may only assign it
			read[v] = true
		}
		text, _ := e.Op.(*loop.Opaque)
		for _, arg := range e.Args {
			noteReads(arg, inClosure || text != nil && text.Closure)
		}
	}
	loop.Each(f.Body, func(s *loop.Stmt) {
		if isSelfAssignment(s) {
			s.Lhs = slices.Repeat([]*loop.Expr{loop.New(loop.Blank{}, nil)}, len(s.Rhs))
		} else if s.Kind == loop.If && s.Body == nil && s.Else != nil {
			s.Rhs[0], s.Body, s.Else = s.Rhs[0].Not(), s.Else, nil
		}
		eachUse(s, func(v *loop.Var) { mentioned[v] = true })
		for k, e := range slices.Concat(s.Lhs, s.Rhs) {
			if k >= len(s.Lhs) || e.Var() == nil || !s.Defines() && s.Token != token.ASSIGN {
				noteReads(e, false)
			}
		}
	})
	f.Body = loop.Replace(f.Body, func(s *loop.Stmt) []*loop.Stmt {
		var silencers []*loop.Stmt
		for k, target := range s.Lhs {
			if v := target.Var(); v != nil && s.Defines() && !mentioned[v] {
				s.Lhs[k] = loop.New(loop.Blank{}, nil)
			} else if v != nil && s.Defines() && !read[v] {
				silencers = append(silencers, loop.Discard(target))
			}
		}
		if s.Kind == loop.Range {
			for len(s.Lhs) > 0 && loop.Is[loop.Blank](s.Lhs[len(s.Lhs)-1]) {
				s.Lhs = s.Lhs[:len(s.Lhs)-1]
			}
			s.Body, silencers = append(silencers, s.Body...), nil
		} else if s.Token == token.DEFINE && !slices.ContainsFunc(s.Lhs, loop.Is[*loop.Var]) {
			s.Token = token.ASSIGN
		}
		return append([]*loop.Stmt{s}, silencers...)
	})
}
