package flow

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// Direct has a list reach the thread's variables by name, where it does so through a pointer that never changes.
// To that end it writes out the calls that are given one. Expand returns a call's function, or nil.
//
//	relax(&f)    f[0] += (f[1] - f[0]) / 2
func Direct(list []*loop.Stmt, expand func(call *loop.Expr) *loop.Func) []*loop.Stmt {
	return director{expand, make(map[*loop.Var]*loop.Expr)}.list(list)
}

type director struct {
	expand func(*loop.Expr) *loop.Func
	values map[*loop.Var]*loop.Expr // a place, or the address of one
}

func (d director) list(list []*loop.Stmt) (result []*loop.Stmt) {
	for _, s := range list {
		s.Rewrite(d.expr)
		if s.Kind == loop.Range && len(s.Lhs) < 2 && placeAt(s.Rhs[0]) != nil {
			s.Rhs[0] = placeAt(s.Rhs[0])
		}
		if s.Token == token.DEFINE && s.Kind == loop.Assign && !s.Init && len(s.Lhs) == len(s.Rhs) {
			for k := len(s.Lhs) - 1; k >= 0; k-- {
				if p := s.Lhs[k].Var(); p != nil && !p.Changes() && placeAt(s.Rhs[k]) != nil && types.Identical(p.Type, s.Rhs[k].Type) {
					d.values[p] = s.Rhs[k]
					s.Lhs, s.Rhs = slices.Delete(s.Lhs, k, k+1), slices.Delete(s.Rhs, k, k+1)
				}
			}
			if len(s.Lhs) == 0 {
				continue
			}
		}
		if body := d.writtenOut(s); body != nil {
			result = append(result, d.list(body)...)
			continue
		}
		s.Head, s.Body, s.Else, s.Post = d.list(s.Head), d.list(s.Body), d.list(s.Else), d.list(s.Post)
		result = append(result, s)
	}
	return result
}

func (d director) expr(e *loop.Expr) *loop.Expr {
	text, _ := e.Op.(*loop.Opaque)
	isPart := text != nil && text.Part
	switch {
	case d.values[e.Var()] != nil:
		return d.values[e.Var()]
	case e.Op == loop.Unary{Token: token.MUL} && placeAt(e.Args[0]) != nil:
		return placeAt(e.Args[0])
	case !isPart && !loop.Is[loop.Index](e):
		return e
	}
	whole := e.Args[0]
	if place := placeAt(whole); place != nil {
		whole = place
	}
	if !isValue(whole) || whole.Root() == nil {
		return e
	}
	part := e.With(append([]*loop.Expr{whole}, e.Args[1:]...)...)
	if part.Effects &^= ir.Reads | ir.Varies; isPart || loop.Is[loop.Const](e.Args[1]) {
		part.Effects &^= ir.Panics
	}
	return part
}

// isValue reports whether e holds its parts itself.
func isValue(e *loop.Expr) bool {
	if e.Type == nil || e.Type == loop.Handle {
		return false
	}
	switch e.Type.Underlying().(type) {
	case *types.Struct, *types.Array:
		return true
	}
	return false
}

// isPlace reports whether e is a variable of the thread's, or a field of one.
func isPlace(e *loop.Expr) bool {
	if text, ok := e.Op.(*loop.Opaque); ok && text.Part {
		return isValue(e.Args[0]) && isPlace(e.Args[0])
	}
	return e.Var() != nil && e.Var().Source != nil && !e.Var().Shared
}

// placeAt returns the place that e is the address of, or nil.
func placeAt(e *loop.Expr) *loop.Expr {
	if e.Op == (loop.Unary{Token: token.AND}) && isPlace(e.Args[0]) {
		return e.Args[0]
	}
	return nil
}

// writtenOut returns the statements that stand for s, if that only makes a call with the address of a place, and keeps its results.
func (d director) writtenOut(s *loop.Stmt) (body []*loop.Stmt) {
	if s.Kind != loop.Eval && s.Kind != loop.Assign || s.Init || len(s.Rhs) != 1 ||
		s.Kind == loop.Assign && s.Token != token.DEFINE && s.Token != token.ASSIGN ||
		slices.ContainsFunc(s.Lhs, func(target *loop.Expr) bool { return target.Var() == nil && !loop.Is[loop.Blank](target) }) {
		return nil
	}
	call := s.Rhs[0]
	if !loop.Is[*loop.Opaque](call) {
		return nil
	}
	// A method with a pointer receiver is given its operand itself, and takes the address.
	lent := func(k int) bool { return placeAt(call.Args[k]) != nil || k == 0 && takesAddress(call) }
	places := 0
	for k, arg := range call.Args {
		if arg.Has(ir.Impure) || k == 0 && takesAddress(call) && !isPlace(arg) {
			return nil
		} else if lent(k) {
			places++
		}
	}
	if places == 0 {
		return nil
	}
	f := d.expand(call)
	if f == nil {
		return nil
	}
	for k, param := range f.Params {
		if lent(k) {
			d.values[param] = call.Args[k]
		} else {
			body = append(body, loop.Define(param, call.Args[k]).At(s.Pos))
		}
	}
	last := len(f.Body) - 1
	body = append(body, f.Body[:last]...)
	if results := f.Body[last].Rhs; s.Kind == loop.Assign {
		return append(body, &loop.Stmt{Kind: loop.Assign, Token: s.Token, Lhs: s.Lhs, Rhs: results, Pos: s.Pos})
	}
	return append([]*loop.Stmt{}, body...) // the results are variables
}

func takesAddress(call *loop.Expr) bool {
	text, _ := call.Op.(*loop.Opaque)
	if text == nil || len(call.Args) == 0 {
		return false
	}
	known, _ := text.Origin.(*ir.Callee)
	if known == nil || known.Func == nil || known.Func.Signature().Recv() == nil {
		return false
	}
	_, wants := known.Func.Signature().Recv().Type().Underlying().(*types.Pointer)
	_, has := call.Args[0].Type.Underlying().(*types.Pointer)
	return wants && !has
}
