package ir

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// Core returns the underlying type of t or, for a type parameter, that of the
// first type in its constraint. It is t's own underlying type if there is none.
func Core(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	u := t.Underlying()
	if _, ok := types.Unalias(t).(*types.TypeParam); ok {
		if terms := termsOf(u); len(terms) > 0 {
			return terms[0]
		}
	}
	return u
}

func termsOf(t types.Type) (terms []types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			terms = append(terms, termsOf(embedded)...)
		}
	case *types.Union:
		for term := range u.Terms() {
			terms = append(terms, termsOf(term.Type())...)
		}
	default:
		terms = append(terms, u)
	}
	return terms
}

// IsBasic reports whether t is a basic type, and no type parameter, with one of some properties.
func IsBasic(t types.Type, info types.BasicInfo) bool {
	if t == nil {
		return false
	}
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

// IsNumber reports whether t is one, or a type parameter that stands only for numbers.
func IsNumber(t types.Type) bool {
	terms := termsOf(t)
	return terms != nil && !slices.ContainsFunc(terms, func(term types.Type) bool { return !IsBasic(term, types.IsNumeric) })
}

// Component returns the one type of number that an array or a struct consists of, at any depth, or nil. A number consists of itself.
func Component(t types.Type) (component types.Type) {
	if _, isParameter := types.Unalias(t).(*types.TypeParam); isParameter && IsNumber(t) {
		return t
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if IsNumber(u) {
			return types.Typ[u.Kind()]
		}
	case *types.Array:
		if u.Len() > 0 {
			return Component(u.Elem())
		}
	case *types.Struct:
		for field := range u.Fields() {
			own := Component(field.Type())
			if own == nil || field.Name() == "_" || component != nil && own != component {
				return nil
			}
			component = own
		}
	}
	return component
}

// IsInt reports whether t is int itself.
func IsInt(t types.Type) bool {
	return t != nil && types.Identical(types.Default(t), types.Typ[types.Int])
}

// Hazard returns Panics if a binary operation can, and Loops if it allocates.
func (e *Expr) Hazard() Effects {
	left, right := e.Args[0], e.Args[1]
	safe := true
	switch e.Operator() {
	case token.ADD:
		if IsBasic(Core(left.Type), types.IsString) {
			return Loops
		}
	case token.QUO, token.REM:
		safe = right.Kind == Constant || IsBasic(left.Type, types.IsFloat|types.IsComplex)
	case token.SHL, token.SHR:
		safe = right.Kind == Constant || IsBasic(right.Type, types.IsUnsigned)
	case token.EQL, token.NEQ:
		safe = left.Type == nil || !types.IsInterface(left.Type)
	}
	if safe {
		return 0
	}
	return Panics
}

// Countable reports whether a range over t can be written with a counter.
func Countable(t types.Type) bool {
	switch u := Core(t).(type) {
	case *types.Slice, *types.Array:
		return true
	case *types.Basic:
		return u.Info()&types.IsInteger != 0
	}
	return false
}

// RangeEffects returns the effects of ranging over t.
func RangeEffects(t types.Type) Effects {
	if _, ok := Core(t).(*types.Slice); ok {
		return Varies
	}
	if Countable(t) || IsBasic(t, types.IsString) {
		return 0
	}
	return Writes | Varies | Panics
}

// Generic reports whether t mentions a type parameter, as far as an element type can.
func Generic(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return true
	case *types.Named:
		for arg := range t.TypeArgs().Types() {
			if Generic(arg) {
				return true
			}
		}
		if obj := t.Obj(); obj.Pkg() != nil && obj.Parent() != obj.Pkg().Scope() {
			_, isStruct := t.Underlying().(*types.Struct)
			return !isStruct && Generic(t.Underlying())
		}
	case *types.Array:
		return Generic(t.Elem())
	case *types.Struct:
		for f := range t.Fields() {
			if Generic(f.Type()) {
				return true
			}
		}
	}
	return false
}

// anyType is the TypeKey of a type parameter.
const anyType = "?"

// TypeKey returns a text that identical types share, however they are spelled. Some others share it too.
func TypeKey(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Named:
		return t.Origin().String()
	case *types.TypeParam:
		return anyType
	case *types.Pointer:
		return "*" + TypeKey(t.Elem())
	case *types.Slice:
		return "[]" + TypeKey(t.Elem())
	case *types.Array:
		return "[" + strconv.FormatInt(t.Len(), 10) + "]" + TypeKey(t.Elem())
	case *types.Map:
		return "map[" + TypeKey(t.Key()) + "]" + TypeKey(t.Elem())
	case *types.Chan:
		return "chan " + TypeKey(t.Elem())
	case *types.Struct:
		var fields []string
		for f := range t.Fields() {
			fields = append(fields, f.Name()+" "+TypeKey(f.Type()))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case *types.Signature:
		return "func"
	}
	return "interface"
}
