package ir

import (
	"go/token"
	"go/types"
	"slices"
)

// An Expr is a Go expression.
type Expr struct {
	Kind    Kind
	Type    types.Type
	Args    []*Expr
	Effects Effects // of this node, without its operands
	Pos     token.Position
	Payload Payload // what only its kind has
	Source  Source  // how it was written; only lowering sets this, and no pass reads it
}

// Kind classifies an expression.
type Kind uint8

// The kinds of expression, each with the type of its payload.
const (
	Opaque     Kind = iota // anything else, such as a function's name or a type assertion
	Underscore             // the blank identifier
	Local                  // *Var
	Outer                  // *OuterVar
	Constant               // Value
	TypeName
	Binary    // Token
	Unary     // Token, which may be * or &
	Field     // Member
	Index     // of a Go array, slice, map or string
	Reslice   // a slice expression
	Convert   // TypeText
	Composite // *Literal
	Call      // *Callee; Args start with the receiver or the function value, if any
	Builtin   // BuiltinName
	Closure   // a function literal, or a statement, that is not looked into
	Inline    // *Inlined; runs that body, and then yields Args
	Element   // array.At(index...)
	Touch     // *Access; Args are the array, the indices, and an update's value
	Compiled  // Versions; in a Copy, the call of par.For that has these Args
	Line      // no text, but what follows comes from Pos
)

// With returns a copy of e with other operands.
func (e *Expr) With(args []*Expr) *Expr {
	c := *e
	c.Args = args
	return &c
}

// Any reports whether e or an operand, at any depth, satisfies f.
func (e *Expr) Any(f func(*Expr) bool) bool {
	return e != nil && (f(e) || slices.ContainsFunc(e.Args, func(a *Expr) bool { return a.Any(f) }))
}

// Each visits e's operands, at any depth, and then e: the order of evaluation.
func (e *Expr) Each(visit func(*Expr)) {
	for _, a := range e.Args {
		a.Each(visit)
	}
	visit(e)
}

// AllEffects returns the effects of evaluating e.
func (e *Expr) AllEffects() (all Effects) {
	e.Each(func(x *Expr) { all |= x.Effects })
	return all
}

// ShortCircuits reports whether e may skip its second operand.
func (e *Expr) ShortCircuits() bool {
	return e.Kind == Binary && (e.Operator() == token.LAND || e.Operator() == token.LOR)
}

// Root returns the variable that an assignment to e changes, in whole or in
// part, or nil if it goes through a pointer, slice or map.
func (e *Expr) Root() *Var {
	for (e.Kind == Field || e.Kind == Index) && e.Effects&(Reads|Varies) == 0 {
		e = e.Args[0]
	}
	return e.AsVar()
}
