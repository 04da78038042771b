package fold

import (
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// Literals looks into the composite literals that a thread keeps in variables.
type Literals struct {
	// Definition returns the only value that a variable has, and the statement that gives it, or nils.
	Definition func(*ir.Var) (*ir.Expr, *ir.Stmt)
	NewVar     func(name string, t types.Type) *ir.Var
	// Writes says that the thread may change the elements of a slice.
	Writes bool
}

// Of returns the literal that e stands for, and the statement that it is in, or nils.
func (l Literals) Of(e *ir.Expr) (literal *ir.Expr, in *ir.Stmt) {
	switch e.Kind {
	case ir.Composite:
		if _, isSlice := ir.Core(e.Type).(*types.Slice); e.Fields() != nil && (!isSlice || !l.Writes) {
			return e, nil
		}
	case ir.Local:
		if value, s := l.Definition(e.AsVar()); value != nil {
			if literal, in = l.Of(value); in == nil {
				in = s
			}
		}
	case ir.Index, ir.Field:
		if part, s := l.part(e); part != nil {
			if literal, in = l.Of(*part); in == nil {
				in = s
			}
		}
	}
	return literal, in
}

// part returns the place in a literal of the operand that an Index or a Field selects, or nil.
func (l Literals) part(e *ir.Expr) (**ir.Expr, *ir.Stmt) {
	literal, in := l.Of(e.Args[0])
	if literal == nil {
		return nil, nil
	}
	k := -1
	if e.Kind == ir.Field {
		k = slices.Index(literal.Fields(), e.Declared().Name())
	} else if n, known := l.constant(e.Args[1]); known && n < int64(len(literal.Args)) {
		k = int(n)
	}
	if k < 0 || literal.Args[k].Type == nil || !types.Identical(literal.Args[k].Type, e.Type) {
		return nil, nil
	}
	return &literal.Args[k], in
}

func (l Literals) constant(e *ir.Expr) (int64, bool) {
	if value, _ := l.Definition(e.AsVar()); value != nil {
		return l.constant(value)
	}
	return e.IntValue()
}

// Split gives a variable to each part of a literal that is selected by name or by a
// constant, so that what is known of the operand is known where it is used:
//
//	p := [2]int{i - 1, j}        part := i - 1
//	u.Get(p[0], p[1])            p := [2]int{part, j}
//	                             u.Get(part, j)
func (l Literals) Split(body []*ir.Stmt) []*ir.Stmt {
	before := make(map[*ir.Stmt][]*ir.Stmt)
	ir.EachExpr(body, func(e *ir.Expr) {
		if e.Kind != ir.Index && e.Kind != ir.Field {
			return
		}
		part, in := l.part(e)
		if part == nil || in == nil || in.Effects()&ir.Impure != 0 || !isScalar(*part) {
			return
		}
		if v := (*part).AsVar(); v == nil || v.Mutated || v.Escapes {
			v := l.NewVar("part", e.Type)
			if n, known := (*part).IntValue(); known {
				*part = ir.Int(n) // it may be written as 1e3
			}
			before[in], *part = append(before[in], ir.Define(v, *part).At(in)), ir.Ref(v)
		}
		*e = **part
	})
	var insert func(list []*ir.Stmt) []*ir.Stmt
	insert = func(list []*ir.Stmt) (result []*ir.Stmt) {
		for _, s := range list {
			for _, inner := range s.Lists() {
				*inner = insert(*inner)
			}
			result = append(append(result, before[s]...), s)
		}
		return result
	}
	return insert(body)
}

// isScalar holds for what may give an index or a callee.
func isScalar(e *ir.Expr) bool {
	switch ir.Core(e.Type).(type) {
	case *types.Interface, *types.Pointer, *types.Signature:
		return e.Kind != ir.Opaque
	}
	return ir.IsInt(e.Type)
}
