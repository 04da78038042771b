package rim

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// steady returns e as a value that all threads share, plus a small constant, or nil.
func (r *rim) steady(e *loop.Expr) (base *loop.Expr, shift int64) {
	if value := r.values[e.Var()]; value != nil {
		return r.steady(value)
	}
	if op, ok := e.Op.(loop.Binary); ok {
		by, known := r.valueOf(e.Args[1])
		if sign := map[token.Token]int64{token.ADD: 1, token.SUB: -1}[op.Token]; known && by.index == nil && sign != 0 && max(by.n, -by.n) <= widestRim {
			base, shift = r.steady(e.Args[0])
			return base, shift + sign*by.n
		}
	}
	return r.shared(e, deepest), 0
}

// deepest bounds the depth of a shared value, whose size substitution could double at each step.
const deepest = 8

// shared returns e without the threads' variables, if it is the same for all threads, or else nil.
func (r *rim) shared(e *loop.Expr, depth int) *loop.Expr {
	same := !r.unsteady
	switch op := e.Op.(type) {
	case loop.Const:
		return e
	case *loop.Var:
		// In a variable's place, a constant or a shift may get another type, or be refused by Go's compiler.
		if value := r.values[op]; value != nil && !loop.Is[loop.Const](value) && !value.Any(isShift) {
			return r.shared(value, depth)
		} else if op.Shared {
			return e
		}
		return nil
	case loop.Outer:
	case loop.Index:
		same = same && ir.IsInt(e.Type) && e.Effects&ir.Touches == 0
	case *loop.Opaque:
		same = same && (op.Part || !op.Closure && !op.Literal && ir.IsInt(e.Type) && e.Effects&^(ir.Reads|ir.Panics) == 0 && !r.stores)
	case loop.Binary, loop.Convert:
		same = ir.IsBasic(e.Args[0].Type, types.IsInteger)
	default:
		return nil
	}
	if !same || depth == 0 {
		return nil
	}
	result := loop.New(e.Op, e.Type).Doing(e.Effects &^ ir.Panics)
	for _, arg := range e.Args {
		if arg = r.shared(arg, depth-1); arg == nil {
			return nil
		}
		result.Args = append(result.Args, arg)
	}
	return result
}

func isShift(e *loop.Expr) bool {
	return e.Op == loop.Binary{Token: token.SHL} || e.Op == loop.Binary{Token: token.SHR}
}

// mayWrite reports whether a thread that is off the rim may assign anything but its variables, its elements and floats in slices.
func (r *rim) mayWrite(list []*loop.Stmt) bool {
	return slices.ContainsFunc(list, func(s *loop.Stmt) bool {
		if s.Kind == loop.If {
			if rest, holds := r.simplified(s.Rhs[0]); rest == nil {
				return holds && r.mayWrite(s.Body) || !holds && r.mayWrite(s.Else)
			}
		}
		return slices.ContainsFunc(s.Lhs, func(target *loop.Expr) bool {
			if target.Root() != nil || loop.Is[loop.Blank](target) || isInView(target) || target.Has(ir.Updates) {
				return false
			}
			r.stores = true
			return !loop.Is[loop.Index](target) || !ir.IsBasic(target.Type, types.IsFloat)
		}) || s.HasExpr(func(e *loop.Expr) bool { return e.Effects&ir.Writes != 0 }) || r.mayWrite(slices.Concat(s.Body, s.Else, s.Post))
	})
}

// isInView reports whether e is an element of a distributed array, and so of a slice that the program does not have.
func isInView(e *loop.Expr) bool {
	return loop.Is[loop.Load](e) || loop.Is[loop.Index](e) && e.Args[0].Var() != nil && e.Args[0].Var().Source == nil
}
