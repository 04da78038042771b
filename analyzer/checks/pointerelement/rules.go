package pointerelement

import (
	"go/types"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A rule is what par asks of a type, and can check only at run time.
type rule int

const (
	plain  rule = iota // it holds no pointer
	key                // it is plain, or a string
	vector             // it is a number, or an array or a struct of numbers of one kind
)

// A demand holds a type parameter to a rule.
type demand struct {
	Param int
	Rule  rule
}

func demandsOfPar(f *types.Func) []demand {
	switch known := knowledge.Of(f); {
	case known.Is(knowledge.Ships):
		return []demand{{0, plain}}
	case !known.Is(knowledge.Runtime):
	case f.Name() == "NewTable":
		return []demand{{0, key}, {1, plain}}
	case f.Name() == "Add", f.Name() == "NewSum":
		return []demand{{0, vector}}
	}
	return nil
}

// A search goes through the parts of one type.
type search struct {
	seen   map[types.Type]bool
	params []inherited
	number types.BasicKind // the first that it met in a vector
}

// An inherited is a type parameter that a search met, and the rule that it has to keep there.
type inherited struct {
	param *types.TypeParam
	rule  rule
}

// breach returns a part of t that breaks a rule, or nil.
func (s *search) breach(t types.Type, r rule) types.Type {
	if s.seen[t] {
		return nil
	}
	s.seen[t] = true
	if param, ok := types.Unalias(t).(*types.TypeParam); ok {
		s.params = append(s.params, inherited{param, r})
		return nil
	}
	inner := r
	if r == key {
		inner = plain
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		if r != vector || u.Len() > 0 {
			return s.breach(u.Elem(), inner)
		}
	case *types.Struct:
		for field := range u.Fields() {
			if r == vector && field.Name() == "_" {
				return t
			} else if part := s.breach(field.Type(), inner); part != nil {
				return part
			}
		}
		if r != vector || u.NumFields() > 0 {
			return nil
		}
	case *types.Basic:
		if s.allows(u, r) {
			return nil
		}
	}
	return t
}

func (s *search) allows(t *types.Basic, r rule) bool {
	if r != vector {
		return t.Kind() != types.UnsafePointer && (t.Kind() != types.String || r == key)
	}
	if s.number == types.Invalid {
		s.number = t.Kind()
	}
	return t.Info()&types.IsNumeric != 0 && t.Kind() == s.number
}
