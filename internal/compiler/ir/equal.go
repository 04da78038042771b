package ir

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// Equal reports whether two expressions are the same operations on the same variables
// and constants, however those were spelled.
func Equal(a, b *Expr) bool {
	return a.Kind == b.Kind && sameNode(a, b) && slices.EqualFunc(a.Args, b.Args, Equal)
}

func sameNode(a, b *Expr) bool {
	switch a.Kind {
	case Underscore, Local, Binary, Unary, Index, Convert, Inline, Element:
		return a.Payload == b.Payload
	case Constant:
		x, y := a.Value(), b.Value()
		return x.Kind() == y.Kind() && constant.Compare(x, token.EQL, y) && types.Identical(types.Default(a.Type), types.Default(b.Type))
	case Field:
		return a.Declared().Id() == b.Declared().Id()
	}
	// The IR does not take these apart. An Outer goes by its name at the block, since
	// one declaration is two variables in two copies of a function.
	return slices.Equal(a.Spelling().Text, b.Spelling().Text)
}

// Contains reports whether a list has an expression that is Equal to e.
func Contains(list []*Expr, e *Expr) bool { return indexOf(list, e) >= 0 }

func indexOf(list []*Expr, e *Expr) int {
	return slices.IndexFunc(list, func(other *Expr) bool { return Equal(e, other) })
}

// A Map has one value for all keys that are Equal. Its zero value is empty.
type Map[V any] struct {
	keys   []*Expr
	values []V
}

// Has reports whether there is a value for a key.
func (m *Map[V]) Has(key *Expr) bool { return Contains(m.keys, key) }

// Ensure returns the value for a key, which it calls create for if there is none yet.
func (m *Map[V]) Ensure(key *Expr, create func() V) V {
	if k := indexOf(m.keys, key); k >= 0 {
		return m.values[k]
	}
	value := create()
	m.keys, m.values = append(m.keys, key), append(m.values, value)
	return value
}
