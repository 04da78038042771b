package ir

import (
	"go/types"
	"slices"
)

// OnlyField returns the one field, of several, that a list uses of a variable, if it uses nothing else of it.
func OnlyField(v *Var, list []*Stmt) (field *Expr) {
	entry, isStruct := Core(v.Type).(*types.Struct)
	if !isStruct || entry.NumFields() < 2 || v.Mutated || v.Escapes {
		return nil
	}
	alone := true
	var walk func(e *Expr)
	walk = func(e *Expr) {
		switch {
		case e.Kind == Field && e.Args[0].AsVar() == v && (field == nil || field.Declared() == e.Declared()):
			field = e
		case e.AsVar() == v:
			alone = false
		default:
			for _, operand := range e.Evaluated() {
				walk(operand)
			}
		}
	}
	Each(list, func(s *Stmt) {
		for _, e := range slices.Concat(s.Lhs, s.Rhs) {
			walk(e)
		}
	})
	if !alone {
		return nil
	}
	return field
}
