package unwind

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A stack holds the calls that are deferred under a condition or in a loop. Each defer
// statement pushes its number, and each variable of its call on a slice of its own.
type stack struct {
	numbers *ir.Expr
	slices  []*ir.Expr
	calls   []*ir.Stmt // an If for each number
	number  *ir.Expr   // that was popped last
}

// Push returns the statements that save a call, from Call, until the region ends.
// outlives says which variables are still in scope then.
func (r *Region) Push(call []*ir.Stmt, outlives func(*ir.Var) bool, at *ir.Stmt) (pushes []*ir.Stmt) {
	if r.stack == nil {
		r.stack = &stack{number: ir.Ref(r.scope.NewVar("which", types.Typ[types.Int]))}
		r.stack.numbers = r.sliceOf("deferred", types.Typ[types.Int], at)
	}
	var pops []*ir.Stmt
	saved := make(map[*ir.Var]*ir.Expr)
	for _, v := range freeIn(call) {
		if v == r.caught.AsVar() || outlives(v) {
			continue
		}
		value := ir.Ref(v)
		if v.Mutated || v.Escapes { // the call shares it with the code around it
			v.Escapes, value = true, ir.Prefix(token.AND, value, types.NewPointer(v.Type))
		}
		slice, popped := r.sliceOf(v.Name+"Saved", value.Type, at), ir.Ref(r.scope.NewVar(v.Name, value.Type))
		pushes, pops = append(pushes, r.push(slice, value, at)), append(pops, r.pop(slice, popped, at)...)
		if saved[v] = popped; v.Escapes {
			saved[v] = ir.Prefix(token.MUL, popped, v.Type)
			saved[v].Effects = ir.Reads
		}
	}
	ir.Each(call, func(s *ir.Stmt) { s.Lhs, s.Rhs = replaced(s.Lhs, saved), replaced(s.Rhs, saved) })
	n := ir.Int(int64(len(r.stack.calls)))
	r.stack.calls = append(r.stack.calls, when(ir.Operation(r.stack.number, token.EQL, n), at, append(pops, call...)...))
	return append(pushes, r.push(r.stack.numbers, n, at))
}

// freeIn returns the variables that a list uses and does not declare, nor does a closure in it.
func freeIn(list []*ir.Stmt) (free []*ir.Var) {
	declared := make(map[*ir.Var]bool)
	ir.Each(list, func(s *ir.Stmt) {
		for _, target := range s.Lhs {
			declared[target.AsVar()] = declared[target.AsVar()] || s.Defines()
		}
		s.EachExpr(func(e *ir.Expr) {
			if v := e.AsVar(); v != nil && !declared[v] && !v.InText {
				declared[v], free = true, append(free, v)
			}
		})
	})
	return free
}

func replaced(list []*ir.Expr, with map[*ir.Var]*ir.Expr) []*ir.Expr {
	list = slices.Clone(list)
	for k, e := range list {
		if list[k] = with[e.AsVar()]; list[k] == nil {
			list[k] = e.With(replaced(e.Args, with))
		}
	}
	return list
}

func (r *Region) sliceOf(name string, element types.Type, at *ir.Stmt) *ir.Expr {
	v := r.scope.NewVar(name, types.NewSlice(element))
	if v.Mutated = true; v.TypeText == "" {
		ir.Refuse(at.Pos, "declare the type at package level", "a deferred call has to keep a %v, which cannot be named at the block", element)
	}
	r.stack.slices = append(r.stack.slices, ir.Ref(v))
	return ir.Ref(v)
}

func (u *Unwinder) call(function string, t types.Type, effects ir.Effects, args ...*ir.Expr) *ir.Expr {
	return &ir.Expr{Source: ir.List(u.rt()+"."+function+"(", len(args), ")"), Args: args, Type: t, Effects: effects}
}

func (r *Region) push(slice, value *ir.Expr, at *ir.Stmt) *ir.Stmt {
	return ir.Store(slice, r.call("Pushed", slice.Type, ir.Writes|ir.Varies, slice, value)).At(at)
}

func (r *Region) pop(slice, into *ir.Expr, at *ir.Stmt) []*ir.Stmt {
	return []*ir.Stmt{
		ir.Define(into.AsVar(), r.call("Top", into.Type, ir.Varies, slice)).At(at),
		ir.Store(slice, r.call("Popped", slice.Type, 0, slice)).At(at),
	}
}

// unstack returns the declarations of the stack, and the loop that empties it.
func (r *Region) unstack() (declarations, calls []*ir.Stmt) {
	for _, slice := range r.stack.slices {
		declarations = append(declarations, declare(slice, r.at))
	}
	body := r.stack.calls
	if r.Catches { // the calls that are left run even if one panics
		done := &ir.Label{Name: "call"}
		body = ir.Scoped(done, r.guard(body, done), r.at)
	}
	more := ir.Operation(r.call("Len", types.Typ[types.Int], 0, r.stack.numbers), token.GTR, ir.Int(0))
	loop := &ir.Stmt{Kind: ir.For, Target: &ir.Label{Name: "unwind"}, Rhs: []*ir.Expr{more}, Body: append(r.pop(r.stack.numbers, r.stack.number, r.at), body...)}
	return declarations, []*ir.Stmt{loop.At(r.at)}
}
