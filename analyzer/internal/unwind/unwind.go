// Package unwind states defer, panic and recover as ordinary statements of the block IR,
// so that no later pass needs to know of them.
//
// A deferred call is put after the rest of its function, which is a [Region]:
//
//	defer v.Set(i, 0)            rest: {
//	if x < 0 { return }              if x < 0 { break rest }
//	...                              ...
//	                             }
//	                             v.Set(i, 0)
//
// That is all, unless a deferred call may recover or has side effects: a panic that nothing
// recovers ends the job, and nobody sees what the call would have done to distributed data.
// Otherwise the region catches. A panic in it becomes a value and a jump, and goes on
// after the call unless that has recovered it:
//
//	defer func() { recover() }()     var caught *rt.Panic
//	x := u.Get(j)                    rest: {
//	...                                  if p := rt.Check(u, j); p.Caught() { caught = p; break rest }
//	                                     x := u.Get(j)
//	                                     ...
//	                                 }
//	                                 caught.Recover()
//	                                 caught.Resume()
//
// If a region does not catch and its skipped call would have panicked too, the failure names the first panic.
package unwind

import (
	"go/token"
	"go/types"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// An Unwinder makes the regions of one block.
type Unwinder struct {
	scope *scope.Scope

	// What an inner region has guarded does not panic.
	guarded map[*ir.Stmt]bool
	checked map[*ir.Access]bool
}

// New returns an Unwinder for code that is moved to a scope.
func New(s *scope.Scope) *Unwinder {
	return &Unwinder{s, make(map[*ir.Stmt]bool), make(map[*ir.Access]bool)}
}

// A Region is the part of a function that runs between some defer statements and their calls.
type Region struct {
	*Unwinder
	// Exit is what a return in the region leaves.
	Exit *ir.Label
	// Catches says that the calls have to run after a panic too.
	Catches bool

	at     *ir.Stmt
	caught *ir.Expr
	stack  *stack
}

// panicType stands for *rt.Panic.
var panicType = types.NewPointer(types.NewNamed(types.NewTypeName(token.NoPos, nil, "Panic", nil), types.NewStruct(nil, nil), nil))

func (u *Unwinder) rt() string { return u.scope.Import(knowledge.RT, "rt") }

// Region returns one that starts at a statement.
func (u *Unwinder) Region(at *ir.Stmt) *Region {
	r := &Region{Unwinder: u, Exit: &ir.Label{Name: "body"}, at: at, caught: u.panicVar("caught")}
	r.caught.AsVar().Mutated = true
	return r
}

func (u *Unwinder) panicVar(name string) *ir.Expr {
	return ir.Ref(&ir.Var{Name: name, Type: panicType, TypeText: "*" + u.rt() + ".Panic"})
}

func method(receiver *ir.Expr, name string, t types.Type, effects ir.Effects) *ir.Expr {
	return &ir.Expr{Source: ir.Written("", "."+name+"()"), Args: []*ir.Expr{receiver}, Type: t, Effects: effects}
}

func eval(e *ir.Expr, at *ir.Stmt) *ir.Stmt {
	return (&ir.Stmt{Kind: ir.Eval, Rhs: []*ir.Expr{e}}).At(at)
}

func declare(v *ir.Expr, at *ir.Stmt) *ir.Stmt {
	return (&ir.Stmt{Kind: ir.Declare, Lhs: []*ir.Expr{v}}).At(at)
}

func when(test *ir.Expr, at *ir.Stmt, body ...*ir.Stmt) *ir.Stmt {
	return (&ir.Stmt{Kind: ir.If, Rhs: []*ir.Expr{test}, Body: body}).At(at)
}

func leave(label *ir.Label, at *ir.Stmt) *ir.Stmt {
	return (&ir.Stmt{Kind: ir.Break, Target: label}).At(at)
}

// Recover returns what stands for recover() in a deferred function that is inlined.
func (r *Region) Recover(t types.Type) *ir.Expr {
	r.Catches = true
	return method(r.caught, "Recover", t, ir.Writes|ir.Varies)
}

// Call returns the statements that make a deferred call, whose operands have been evaluated.
func (r *Region) Call(call *ir.Expr, at *ir.Stmt) []*ir.Stmt {
	// A function that is not inlined can recover only if Go itself defers it.
	if (call.Kind == ir.Call || call.Kind == ir.Builtin) && call.Effects&ir.Writes != 0 {
		r.Catches = true
		during := &ir.Expr{
			Kind: ir.Closure, Type: panicType, Effects: call.Effects &^ ir.Panics, Args: []*ir.Expr{r.caught, line(at), call, line(at), r.caught, line(at)},
			Source: ir.Written("", ".During(func() {", "defer ", "", "", ".Raise()", "})"),
		}
		s := when(method(r.caught, "Caught", types.Typ[types.Bool], 0), at, ir.Store(r.caught, during).At(at))
		s.Else = []*ir.Stmt{eval(call, at)}
		return []*ir.Stmt{s}
	}
	list := r.flat([]*ir.Stmt{eval(call, at)})
	r.Catches = r.Catches || ir.Any(list, isObservable)
	return list
}

// isObservable reports whether it may show, after the job has failed, that a statement has run.
func isObservable(s *ir.Stmt) bool {
	for _, target := range s.Lhs {
		if target.Kind != ir.Underscore && target.Root() == nil {
			return true
		}
	}
	return s.HasExpr(func(e *ir.Expr) bool { return e.Effects&(ir.Writes|ir.Raises) != 0 })
}

func (u *Unwinder) flat(list []*ir.Stmt) []*ir.Stmt {
	return ir.Extractor{NewVar: u.scope.NewVar, InOrder: true}.List(list)
}

// Close returns the region's body, and then its calls: those that Push has saved, or else one from Call.
func (r *Region) Close(body, call []*ir.Stmt) (list []*ir.Stmt) {
	body = r.flat(body)
	if r.stack != nil {
		list, call = r.unstack()
	}
	before, after := r.delayJumps(body)
	if list = append(list, before...); r.Catches {
		list, body = append(list, declare(r.caught, r.at)), r.guard(body, r.Exit)
		call = append(call, eval(method(r.caught, "Resume", nil, ir.Panics|ir.Raises|ir.Varies), r.at))
	}
	list = append(list, ir.Scoped(r.Exit, body, r.at)...)
	return append(append(list, call...), after...)
}

// delayJumps makes the jumps that go beyond the region wait for its calls. They come from
// the body of a range over a function, if the region is part of the iterator.
func (r *Region) delayJumps(body []*ir.Stmt) (before, after []*ir.Stmt) {
	inside := map[*ir.Label]bool{r.Exit: true}
	var jumps []*ir.Stmt
	ir.Each(body, func(s *ir.Stmt) {
		if s.IsLoop() || s.Kind == ir.Scope {
			inside[s.Target] = true
		} else if s.Kind == ir.Return || (s.Kind == ir.Break || s.Kind == ir.Continue) && !inside[s.Target] {
			jumps = append(jumps, s)
		}
	})
	for _, s := range jumps {
		jump, left := *s, ir.Ref(r.scope.NewVar("left", types.Typ[types.Int]))
		left.AsVar().Mutated = true
		before, after = append(before, declare(left, s)), append(after, when(ir.Operation(left, token.NEQ, ir.Int(0)), s, &jump))
		*s = *(&ir.Stmt{Kind: ir.Scope, Target: &ir.Label{Name: "jump"}, Body: []*ir.Stmt{ir.Store(left, ir.Int(1)).At(s), leave(r.Exit, s)}}).At(s)
	}
	return before, after
}
