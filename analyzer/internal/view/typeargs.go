package view

import (
	"go/token"
	"go/types"
)

// TypeArgs are what the type parameters of a function stand for, by their positions.
type TypeArgs map[token.Pos]types.Type

// Substitute replaces the type parameters in t.
func (all TypeArgs) Substitute(t types.Type) types.Type {
	if len(all) == 0 || t == nil {
		return t
	}
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if arg := all[t.Obj().Pos()]; arg != nil {
			return arg
		}
	case *types.Pointer:
		return types.NewPointer(all.Substitute(t.Elem()))
	case *types.Slice:
		return types.NewSlice(all.Substitute(t.Elem()))
	case *types.Array:
		return types.NewArray(all.Substitute(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(all.Substitute(t.Key()), all.Substitute(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), all.Substitute(t.Elem()))
	case *types.Tuple:
		return all.tuple(t)
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, all.tuple(t.Params()), all.tuple(t.Results()), t.Variadic())
	case *types.Struct:
		fields, tags := make([]*types.Var, t.NumFields()), make([]string, t.NumFields())
		for k := range fields {
			v := t.Field(k)
			fields[k], tags[k] = types.NewField(v.Pos(), v.Pkg(), v.Name(), all.Substitute(v.Type()), v.Embedded()), t.Tag(k)
		}
		return types.NewStruct(fields, tags)
	case *types.Named:
		if args := all.List(t.TypeArgs()); len(args) > 0 {
			if instance, err := types.Instantiate(nil, t.Origin(), args, false); err == nil {
				return instance
			}
		}
	}
	return t
}

func (all TypeArgs) tuple(t *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range t.Variables() {
		vars = append(vars, types.NewParam(v.Pos(), v.Pkg(), v.Name(), all.Substitute(v.Type())))
	}
	return types.NewTuple(vars...)
}

// List is Substitute for each of some types.
func (all TypeArgs) List(list *types.TypeList) (args []types.Type) {
	for t := range list.Types() {
		args = append(args, all.Substitute(t))
	}
	return args
}
