// Package invariants moves arithmetic on ints out of the loops in which it does not change, as Go's
// compiler does not. Most of it is the part of an offset that finds a row:
//
//	for k := range n { i, j := Indices(r, k); v[k] = c[origin + i/2*stride + j/2] }
//
//	i := r.Row()
//	at := origin + i/2*stride
//	for k := range n { j := Indices(r, k); v[k] = c[at + j/2] }
package invariants

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// Hoist works on a Threads. Provide has its sweep test a condition, and is nil unless a copy of the loop takes the threads if that fails.
func Hoist(threads *loop.Stmt, provide func(condition *loop.Expr), note func(token.Position, string)) {
	h := &hoister{threads: threads, provide: provide, note: note}
	h.outOfThreads()
	threads.Body = h.outOfInnerLoops(threads.Body)
}

type hoister struct {
	threads *loop.Stmt
	provide func(condition *loop.Expr)
	note    func(token.Position, string)

	changing map[*loop.Var]bool // in the loop that is being left
	writes   bool               // to memory, and so perhaps to a variable of the surroundings
	before   []*loop.Stmt
}

func (h *hoister) outOfThreads() {
	body := h.threads.Body
	at := slices.IndexFunc(body, func(s *loop.Stmt) bool { return len(s.Rhs) == 1 && loop.Is[loop.Indices](s.Rhs[0]) })
	var outer []*loop.Expr
	if at >= 0 && !slices.ContainsFunc(body[at].Lhs, changes) {
		outer = body[at].Lhs[:len(body[at].Lhs)-1]
	}
	h.begin(body, h.threads.Lhs[2])
	for _, index := range outer {
		delete(h.changing, index.Var())
	}
	if h.threads.Body = h.list(body); len(outer) > 0 && loop.AnyExpr(h.before, func(e *loop.Expr) bool {
		return slices.ContainsFunc(outer, func(index *loop.Expr) bool { return index.Var() == e.Var() })
	}) {
		for axis, index := range outer {
			h.threads.Head = append(h.threads.Head, loop.Define(index.Var(), h.threads.Lhs[0].Method([]string{"Row", "Plane"}[len(outer)-1-axis], loop.Int)))
		}
		body[at].Lhs = body[at].Lhs[len(outer):]
	}
	h.threads.Head = append(h.threads.Head, h.before...)
}

func (h *hoister) outOfInnerLoops(list []*loop.Stmt) (result []*loop.Stmt) {
	for _, s := range list {
		if s.Kind == loop.For || s.Kind == loop.Range {
			h.begin([]*loop.Stmt{s})
			s.Body = h.list(s.Body)
			at := len(result)
			if at > 0 && result[at-1].Init && !loop.AnyExpr(h.before, func(e *loop.Expr) bool {
				return e.Var() != nil && slices.ContainsFunc(result[at-1].Lhs, func(target *loop.Expr) bool { return target.Var() == e.Var() })
			}) {
				at--
			}
			result = slices.Insert(result, at, h.before...)
		}
		s.Body, s.Else = h.outOfInnerLoops(s.Body), h.outOfInnerLoops(s.Else)
		result = append(result, s)
	}
	return result
}

// begin notes what changes in a loop: what its statements set, and some counters.
func (h *hoister) begin(list []*loop.Stmt, counters ...*loop.Expr) {
	h.changing, h.writes, h.before = make(map[*loop.Var]bool), false, nil
	for _, counter := range counters {
		h.changing[counter.Var()] = true
	}
	loop.Each(list, func(s *loop.Stmt) {
		for _, target := range s.Lhs {
			h.changing[target.Root()] = true
			h.writes = h.writes || target.Root() == nil && !loop.Is[loop.Blank](target) && !loop.Is[loop.Load](target) && !target.Has(ir.Updates)
		}
		h.writes = h.writes || s.HasExpr(func(e *loop.Expr) bool { return e.Effects&(ir.Writes|ir.Unknown) != 0 })
	})
}

// list returns some statements without what they need not compute again.
func (h *hoister) list(list []*loop.Stmt) []*loop.Stmt {
	return slices.DeleteFunc(slices.Clone(list), func(s *loop.Stmt) bool {
		defines := s.Kind == loop.Assign && s.Token == token.DEFINE && !s.Init && len(s.Lhs) == len(s.Rhs)
		for k := 0; defines && k < len(s.Lhs); k++ {
			if v := s.Lhs[k].Var(); v != nil && !changes(s.Lhs[k]) && !v.InText && h.isInvariant(s.Rhs[k]) {
				h.leave(s, s.Rhs[k])
				h.before = append(h.before, loop.Define(v, s.Rhs[k]).At(s.Pos))
				s.Lhs, s.Rhs, k = slices.Delete(slices.Clone(s.Lhs), k, k+1), slices.Delete(slices.Clone(s.Rhs), k, k+1), k-1
				delete(h.changing, v)
			}
		}
		for _, operands := range [][]*loop.Expr{s.Lhs, s.Rhs} {
			for k, e := range operands {
				operands[k] = h.expr(s, e)
			}
		}
		s.Body, s.Else = h.list(s.Body), h.list(s.Else)
		return defines && len(s.Lhs) == 0
	})
}

func (h *hoister) expr(s *loop.Stmt, e *loop.Expr) *loop.Expr {
	text, _ := e.Op.(*loop.Opaque)
	switch {
	case len(e.Args) == 0 || text != nil && text.Closure:
		return e
	case h.isInvariant(e) && e.Any(isCostly):
		h.leave(s, e)
		value := *e
		value.Wrapped = false
		return loop.Hoist(&h.before, &value, "at", "part")
	}
	args := slices.Clone(e.Args)
	for k, arg := range args {
		args[k] = h.expr(s, arg)
	}
	return e.With(args...)
}

// isCostly reports whether an operation on variables takes longer than loading its result would.
func isCostly(e *loop.Expr) bool {
	op, _ := e.Op.(loop.Binary)
	return (op.Token == token.MUL || op.Token == token.QUO || op.Token == token.REM) && !loop.Is[loop.Const](e.Args[0])
}

// isInvariant reports whether e is an int that can be computed before the loop, even if that would not have got to it.
func (h *hoister) isInvariant(e *loop.Expr) bool {
	if !ir.IsInt(e.Type) || ir.IsBasic(e.Type, types.IsUntyped) || e.Effects&^ir.Panics != 0 || e.Effects != 0 && (e.Safe == nil || h.provide == nil) {
		return false
	}
	switch op := e.Op.(type) {
	case *loop.Var:
		return !h.changing[op] && !op.Escapes && !op.InText
	case loop.Outer:
		return !h.writes
	case loop.Const:
		return true
	case loop.Binary:
		// The type of a shifted constant comes from where it stands.
		return op.Token != token.SHL && op.Token != token.SHR &&
			!slices.ContainsFunc(e.Args, func(arg *loop.Expr) bool { return !loop.Is[loop.Const](arg) && !h.isInvariant(arg) })
	}
	return false
}

// leave notes that e is no longer part of s, and has the sweep see to it that e does not panic.
func (h *hoister) leave(s *loop.Stmt, e *loop.Expr) {
	e.Any(func(part *loop.Expr) bool {
		for k := 0; part.Effects != 0 && k < len(part.Safe.Conditions); k++ {
			h.provide(part.Safe.Conditions[k])
		}
		return false
	})
	if e.Any(isCostly) {
		h.note(s.Pos, "computes part of an index before its loop")
	}
}

// changes reports whether target is a variable that may not keep its first value.
func changes(target *loop.Expr) bool {
	v := target.Var()
	return v != nil && v.Changes()
}
