package ir

import (
	"go/constant"
	"go/token"
	"go/types"
)

// Ref returns the expression for a variable.
func Ref(v *Var) *Expr { return &Expr{Kind: Local, Payload: v, Type: v.Type} }

// Blank returns the blank identifier.
func Blank() *Expr { return &Expr{Kind: Underscore} }

// Int returns a constant of type int.
func Int(n int64) *Expr { return Integer(n, types.Typ[types.Int], "") }

// Integer returns a constant of a type that is called typeText.
func Integer(n int64, t types.Type, typeText string) *Expr {
	return &Expr{Kind: Constant, Payload: Value{constant.MakeInt64(n), TypeText(typeText)}, Type: t}
}

// Operation returns "a op b", of a's type unless it is a comparison.
func Operation(a *Expr, op token.Token, b *Expr) *Expr {
	e := &Expr{Kind: Binary, Payload: Token(op), Args: []*Expr{a, b}, Type: a.Type}
	if op.Precedence() <= token.EQL.Precedence() {
		e.Type = types.Typ[types.Bool]
	}
	return e
}

// Prefix returns "op a".
func Prefix(op token.Token, a *Expr, t types.Type) *Expr {
	return &Expr{Kind: Unary, Payload: Token(op), Args: []*Expr{a}, Type: t}
}

// Not returns "!a".
func Not(a *Expr) *Expr {
	if a.Kind == Unary && a.Operator() == token.NOT {
		return a.Args[0]
	}
	// With floats, a NaN fails both < and >=.
	if op := opposite[a.Operator()]; a.Kind == Binary && op != 0 && (op == token.EQL || op == token.NEQ || IsBasic(a.Args[0].Type, types.IsInteger)) {
		b := Operation(a.Args[0], op, a.Args[1])
		b.Effects = a.Effects
		return b
	}
	return Prefix(token.NOT, a, a.Type)
}

var opposite = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR,
}

// Conversion returns a converted to a type that is called typeText.
func Conversion(a *Expr, t types.Type, typeText string) *Expr {
	return &Expr{Kind: Convert, Payload: TypeText(typeText), Args: []*Expr{a}, Type: t}
}

// Indexing returns "a[index]", without effects.
func Indexing(a, index *Expr, t types.Type) *Expr {
	return &Expr{Kind: Index, Args: []*Expr{a, index}, Type: t}
}

// Inlining returns the expression that runs the body of a function, and yields its results.
func Inlining(name string, body []*Stmt, t types.Type, results ...*Expr) *Expr {
	return &Expr{Kind: Inline, Payload: &Inlined{name, body}, Args: results, Type: t}
}
