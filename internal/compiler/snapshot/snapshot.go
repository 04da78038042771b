// Package snapshot makes some code fit to run later, by having it use copies of the variables and fields that may change meanwhile:
//
//	v[k] = s.u.Get(i) * dt * g[i]
//
//	uNow, dtNow := s.u, dt
//	v[k] = uNow.Get(i) * dtNow * g[i]
package snapshot

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// Take changes some code, and returns the statements that make its copies. It adds to c.Lazy what the code still reads.
// The head runs before the copies are made, and rt returns a function of that package.
func Take(head, code []*loop.Stmt, c *ir.Chaining, rt func(name string) *loop.Expr) (copies []*loop.Stmt) {
	t := &taker{Chaining: c, head: head, rt: rt}
	loop.Each(code, func(s *loop.Stmt) {
		for _, list := range [...][]*loop.Expr{s.Lhs, s.Rhs} {
			for k, e := range list {
				list[k] = t.expr(e)
			}
		}
		if s.Kind == loop.Range && len(s.Lhs) > 1 && isUsers(s.Rhs[0]) {
			c.Lazy.AddElements(s.Rhs[0].Type)
		}
	})
	return t.copies
}

type taker struct {
	*ir.Chaining
	head   []*loop.Stmt
	rt     func(name string) *loop.Expr
	copies []*loop.Stmt
}

func (t *taker) expr(e *loop.Expr) *loop.Expr {
	isAddress := e.Op == loop.Unary{Token: token.AND}
	if isAddress && isPath(e.Args[0]) {
		// A copy would have another address.
		(&taker{Chaining: &ir.Chaining{Lazy: t.Lazy}}).expr(e.Args[0])
		return e
	} else if len(e.Args) > 0 && !isAddress || isPath(e) {
		read := readBy(e)
		if isPath(e) && read.Meet(t.Changing) != "" {
			return t.copyOf(e)
		}
		for cell, name := range read {
			t.Lazy[cell] = name
		}
	}
	var args []*loop.Expr
	for _, arg := range e.Args {
		args = append(args, t.expr(arg))
	}
	if slices.Equal(args, e.Args) {
		return e
	}
	return e.With(args...)
}

// copyOf returns what stands for a path. Making the copy must not fail: a pointer may be nil on
// some ranks only, where no thread follows it. So a copy from behind one is behind a pointer too.
func (t *taker) copyOf(e *loop.Expr) *loop.Expr {
	value, pointer := t.unfailing(e)
	if pointer != nil {
		value = t.rt("CopyIf").Call(types.NewPointer(e.Type), pointer, value)
	}
	at := slices.IndexFunc(t.copies, func(s *loop.Stmt) bool { return loop.Equal(s.Rhs[0], value) })
	if at < 0 {
		name := "value"
		if obj := objectOf(e); obj != nil {
			name = obj.Name()
		}
		v := loop.NewVar(value.Type, name+"Now")
		v.Shared = true
		at, t.copies = len(t.copies), append(t.copies, loop.Define(v, value))
	}
	ref := *t.copies[at].Lhs[0]
	if pointer != nil {
		ref = *loop.New(loop.Unary{Token: token.MUL}, e.Type, t.copies[at].Lhs[0]).Doing(ir.Panics)
	}
	ref.Wrapped = e.Wrapped
	return &ref
}

// unfailing returns a path that finds zeros behind nil, and the last pointer on it that may be nil, if any.
func (t *taker) unfailing(e *loop.Expr) (path, pointer *loop.Expr) {
	plain := *e
	if plain.Wrapped = false; len(e.Args) == 0 {
		return &plain, nil
	}
	base, pointer := t.unfailing(e.Args[0])
	if _, follows := ir.Core(base.Type).(*types.Pointer); follows && !t.isFollowed(e.Args[0]) {
		base, pointer = t.rt("NonNil").Call(base.Type, base), base
	}
	return plain.With(base), pointer
}

// isFollowed reports whether the head is sure to have read through a pointer.
func (t *taker) isFollowed(pointer *loop.Expr) bool {
	return slices.ContainsFunc(t.head, func(s *loop.Stmt) bool {
		for k := 0; s.Kind == loop.Assign && k < len(s.Rhs); k++ {
			for e := s.Rhs[k]; isPath(e) && len(e.Args) > 0; e = e.Args[0] {
				if loop.Equal(e.Args[0], pointer) {
					return true
				}
			}
		}
		return false
	})
}

// objectOf returns the variable or the field that e names, or nil.
func objectOf(e *loop.Expr) types.Object {
	switch op := e.Op.(type) {
	case loop.Outer:
		if v, isVariable := op.Object.(*types.Var); isVariable {
			return v
		}
	case *loop.Opaque:
		if member, ok := op.Origin.(ir.Member); ok {
			return member.Field.Origin()
		}
	}
	return nil
}

// isPath reports whether e is a variable of the surroundings, or a field or the target of a path or a shared variable.
func isPath(e *loop.Expr) bool {
	if loop.Is[loop.Outer](e) {
		return objectOf(e) != nil
	} else if objectOf(e) == nil && e.Op != (loop.Unary{Token: token.MUL}) {
		return false
	}
	base := e.Args[0].Var()
	return isPath(e.Args[0]) || base != nil && base.Shared && base.Source != nil && !base.Changes() && e.Effects&ir.Reads != 0
}

// isUsers reports whether e may refer to the program's memory, and not just to the runtime's.
func isUsers(e *loop.Expr) bool {
	return e.Type != loop.Handle && e.Any(func(part *loop.Expr) bool {
		v := part.Var()
		return loop.Is[loop.Outer](part) || v != nil && (v.Source != nil || v.Shared)
	})
}

// readBy returns the memory that a node reads, without its operands.
func readBy(e *loop.Expr) ir.Cells {
	read := make(ir.Cells)
	switch obj := objectOf(e); {
	case obj != nil && (isPath(e) || e.Effects&(ir.Reads|ir.Varies) != 0):
		read.AddRead(obj)
	case e.Effects&(ir.Reads|ir.Varies) == 0 || e.Effects&(ir.Gets|ir.Updates) != 0:
	case e.Op == (loop.Unary{Token: token.MUL}):
		read.AddUnnamed(ir.ByPointer, e.Type)
	default:
		for _, arg := range e.Args {
			if arg.Type != nil && isUsers(arg) {
				read.AddElements(arg.Type)
			}
		}
	}
	return read
}
