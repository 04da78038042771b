package analyzer

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/effects"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// With a deep halo, a rank runs some of its neighbours' threads too. That takes more
// than the rules promise: all that a thread uses has to be the same on all ranks.

// firstUnlike returns the first thing that a kernel's threads use and that may differ between ranks, or nil.
func firstUnlike(o *effects.Oracle, k *ir.Kernel) *ir.Expr {
	code := slices.Clone(k.Prologue)
	for _, step := range k.Steps {
		if step.Kind == ir.Threads {
			code = append(code, step.Loop.Body...)
		}
	}
	s := &unlikeSearch{Oracle: o}
	s.stmts(code)
	return s.found
}

type unlikeSearch struct {
	*effects.Oracle
	found *ir.Expr
}

func (s *unlikeSearch) stmts(list []*ir.Stmt) {
	ir.Each(list, func(stmt *ir.Stmt) {
		for _, e := range slices.Concat(stmt.Lhs, stmt.Rhs) {
			s.expr(e, true)
		}
		if stmt.Kind == ir.Range && len(stmt.Lhs) > 1 && ir.RangeEffects(stmt.Rhs[0].Type) != 0 && s.elementsDiffer(stmt.Rhs[0], true) && s.found == nil {
			s.found = stmt.Rhs[0]
		}
	})
}

// expr looks into e, which may be used as a whole or only for one of its fields.
func (s *unlikeSearch) expr(e *ir.Expr, whole bool) {
	if e == nil || s.found != nil || e.Table() != nil {
		return
	} else if !holdsArrays(e.Type) && s.differs(e, whole) {
		s.found = e
	}
	for _, arg := range e.Args {
		s.expr(arg, e.Kind != ir.Field)
	}
}

func (s *unlikeSearch) differs(e *ir.Expr, whole bool) bool {
	reads := e.Effects&(ir.Reads|ir.Varies) != 0
	if t := copiedReceiver(e); t != nil && (s.PointeeDoubtful(t) || s.fieldsDiffer(t)) {
		return true
	}
	switch {
	case e.Kind == ir.Outer, e.Kind == ir.Field && (reads || isFromOutside(e.Args[0])):
		return s.Doubtful(e.Declared()) || whole && s.fieldsDiffer(e.Type)
	case e.Kind == ir.Unary && e.Operator() == token.MUL:
		return s.PointeeDoubtful(e.Type) || whole && s.fieldsDiffer(e.Type)
	case e.Kind == ir.Index && reads:
		return s.elementsDiffer(e.Args[0], whole)
	case e.Meaning() != nil && reads:
		m := e.Meaning()
		s.stmts(append(slices.Clip(m.Body), &ir.Stmt{Kind: ir.Eval, Rhs: m.Results}))
		return false
	}
	return reads && e.Kind != ir.Touch
}

// copiedReceiver returns the type of the value that a call of a method copies from behind a pointer, or nil.
func copiedReceiver(e *ir.Expr) types.Type {
	if e.Kind != ir.Call || e.AsCall().Func == nil || e.AsCall().Func.Signature().Recv() == nil || len(e.Args) == 0 {
		return nil
	}
	_, wantsPointer := e.AsCall().Func.Signature().Recv().Type().Underlying().(*types.Pointer)
	if pointer, ok := ir.Core(e.Args[0].Type).(*types.Pointer); ok && !wantsPointer {
		return pointer.Elem()
	}
	return nil
}

// isFromOutside reports whether e is the program's memory, and not a value that a thread has.
func isFromOutside(e *ir.Expr) bool {
	switch e.Kind {
	case ir.Field, ir.Index:
		return e.Effects&(ir.Reads|ir.Varies) != 0 || isFromOutside(e.Args[0])
	case ir.Unary:
		return e.Operator() == token.MUL
	}
	return e.Kind == ir.Outer
}

func (s *unlikeSearch) elementsDiffer(container *ir.Expr, whole bool) bool {
	t := container.Type
	if pointer, ok := ir.Core(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	elements, ok := ir.Core(t).(interface{ Elem() types.Type })
	return container.Table() == nil && !holdsArrays(t) && (!ok || s.PointeeDoubtful(t) || whole && s.fieldsDiffer(elements.Elem()))
}

func (s *unlikeSearch) fieldsDiffer(t types.Type) bool {
	switch u := ir.Core(t).(type) {
	case *types.Struct:
		for field := range u.Fields() {
			if !holdsArrays(field.Type()) && (s.Doubtful(field) || s.fieldsDiffer(field.Type())) {
				return true
			}
		}
	case *types.Array:
		return s.fieldsDiffer(u.Elem())
	}
	return t != nil && ir.Generic(t)
}

// holdsArrays reports whether the values of a type are par's own, which the rules make the same, or lists of those.
func holdsArrays(t types.Type) bool {
	if t == nil {
		return false
	}
	switch u := ir.Core(t).(type) {
	case *types.Slice:
		return holdsArrays(u.Elem())
	case *types.Array:
		return holdsArrays(u.Elem())
	}
	return scope.IsDistributed(t)
}
