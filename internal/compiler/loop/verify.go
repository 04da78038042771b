package loop

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// Verify returns the ways in which f breaks the IR's rules: each statement occurs
// once, each variable is defined once and used only in its scope, a jump lies inside
// its target, threads lie inside a Loop, and operands have the types that they need.
func Verify(f *Func) error {
	v := &verifier{seen: make(map[*Stmt]bool), defined: make(map[*Var]bool)}
	v.function(f)
	return errors.Join(v.faults...)
}

type verifier struct {
	seen    map[*Stmt]bool
	defined map[*Var]bool
	visible []*Var
	around  []*Stmt
	faults  []error
}

func (v *verifier) require(holds bool, format string, args ...any) {
	if !holds {
		v.faults = append(v.faults, fmt.Errorf(format, args...))
	}
}

func (v *verifier) define(variable *Var) {
	v.require(!v.defined[variable], "%s is defined twice", variable.Name)
	v.require(variable.Type != nil, "%s has no type", variable.Name)
	v.defined[variable], v.visible = true, append(v.visible, variable)
}

func (v *verifier) function(f *Func) {
	defer func(visible int, around []*Stmt) { v.visible, v.around = v.visible[:visible], around }(len(v.visible), v.around)
	for _, param := range f.Params {
		v.define(param)
	}
	v.around = nil
	v.list(f.Body)
}

func (v *verifier) list(list []*Stmt) {
	for _, s := range list {
		v.stmt(s)
	}
}

func (v *verifier) within(kind Kind) bool {
	return slices.ContainsFunc(v.around, func(s *Stmt) bool { return s.Kind == kind })
}

func (v *verifier) stmt(s *Stmt) {
	v.require(!v.seen[s], "a statement of line %d occurs twice", s.Pos.Line)
	v.seen[s] = true
	switch s.Kind {
	case Assign:
		v.require(len(s.Rhs) <= 1 || len(s.Lhs) == len(s.Rhs), "%d values are assigned to %d targets", len(s.Rhs), len(s.Lhs))
		if len(s.Lhs) == len(s.Rhs) && s.Token != token.SHL_ASSIGN && s.Token != token.SHR_ASSIGN {
			for k, target := range s.Lhs {
				v.sameNumbers(target, s.Rhs[k])
			}
		}
	case Break, Continue:
		v.require(s.Label == nil || slices.ContainsFunc(v.around, func(outer *Stmt) bool { return outer.Label == s.Label }),
			"a jump lies outside its target")
	case Threads:
		v.require(v.within(Loop) && !v.within(Threads), "threads lie outside a Loop, or inside others")
	case Vectors:
		v.require(v.within(Threads), "vectors lie outside threads")
	}

	outer := len(v.visible)
	v.around = append(v.around, s)
	if s.Kind == For {
		v.list(s.Head)
	}
	for _, e := range s.Rhs {
		v.expr(e)
	}
	for _, target := range s.Lhs {
		if variable := target.Var(); variable != nil && s.Defines() {
			v.define(variable)
		} else {
			v.expr(target)
		}
	}
	if s.Kind != For {
		v.list(s.Head)
	}
	for _, inner := range [...][]*Stmt{s.Body, s.Else, s.Post} {
		visible := len(v.visible)
		v.list(inner)
		v.visible = v.visible[:visible]
	}
	if v.around = v.around[:len(v.around)-1]; s.Kind != Assign && s.Kind != Declare {
		v.visible = v.visible[:outer]
	}
}

func (v *verifier) expr(e *Expr) {
	switch op := e.Op.(type) {
	case *Var:
		v.require(op.InText || slices.Contains(v.visible, op), "%s is used outside its scope", op.Name)
	case *Func:
		v.function(op)
	case *Opaque:
		v.require(len(op.Text) == len(e.Args)+1, "a text has %d parts for %d operands", len(op.Text), len(e.Args))
	case Binary:
		if op.Token != token.SHL && op.Token != token.SHR {
			v.sameNumbers(e.Args[0], e.Args[1])
		}
	case Load:
		slice, ok := e.Args[0].Type.(*types.Slice)
		v.require(ok && types.Identical(slice.Elem(), e.Type), "%s is no element of its slice", e)
	case Halo, Reply, Kept, Indices:
		v.require(v.within(Threads), "%s lies outside threads", e)
	}
	for _, arg := range e.Args {
		v.expr(arg)
	}
}

// sameNumbers checks two values that Go does not convert, if they are numbers or vectors of them.
func (v *verifier) sameNumbers(a, b *Expr) {
	typed := func(e *Expr) bool {
		t := e.Type
		if vector, ok := t.(*types.Array); ok {
			t = vector.Elem()
		}
		_, basic := t.(*types.Basic)
		return basic && ir.IsBasic(t, types.IsNumeric) && !ir.IsBasic(t, types.IsUntyped) && !Is[Const](e)
	}
	v.require(!typed(a) || !typed(b) || types.Identical(a.Type, b.Type), "%s is %v, and %s is %v", a, a.Type, b, b.Type)
}
