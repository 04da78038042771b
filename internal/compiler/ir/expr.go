// Package ir is the form in which a block's code passes from the analyzer to
// the rewriter: Go statements with helpers inlined, every variable distinct,
// and every access to distributed data marked.
//
// An expression keeps the user's own text around its operands, so the IR knows
// only the few constructs that the analyzer reasons about, and still prints
// all of them as they were written.
package ir

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A Var is a variable declared inside a block or an inlined helper.
type Var struct {
	Name     string // the preferred one; the rewriter makes it unique
	Type     types.Type
	TypeText string // empty if the type cannot be named at the block
	Mutated  bool   // assigned after its definition
	Escapes  bool   // reachable through a pointer or a closure
	Result   bool   // holds what an inlined function returns, and is used once
	Shared   bool   // one per rank and the same on all, instead of one per thread
}

// Kind classifies an expression.
type Kind uint8

// The kinds of expression.
const (
	Other    Kind = iota
	Local         // Var
	Outer         // Object, declared outside the block
	Constant      // Value
	TypeName
	Binary  // Op
	Unary   // Op, which may be * or &
	Field   // Object
	Index   // of a Go array, slice, map or string
	Convert // Args[0] to Type
	Call    // Args start with the receiver or the function value, if any
	Builtin // Name
	Closure // a function literal, or a statement, that is not looked into
	Inline  // run Body, then yield Args
	Line    // no text, but what follows comes from Pos
	Element // array.At(index...)
	Touch   // Access; Args are the array, the indices, and an update's value
)

// Effects is what evaluating something may do.
type Effects uint16

// The effects.
const (
	Reads      Effects = 1 << iota // memory, other than what Varies covers
	Varies                         // reads slices or maps, or the rank, which may differ between ranks
	Writes                         // memory, or has any other side effect or unrepeatable result
	Panics                         //
	Raises                         // has a call of panic
	Loops                          // may not end, or may take any amount of memory
	Puts                           // into a reducer
	Borrows                        // scratch memory
	Gets                           // reads distributed data
	Updates                        // distributed data
	Syncs                          //
	Collective                     // makes a call that only belongs outside blocks
	Messages                       // calls package comm
	Unknown                        // calls code that is not in view and may use par

	// Touches is the effects that must be inlined to be compiled.
	Touches = Gets | Updates | Syncs
	// Impure is the effects that must happen exactly once.
	Impure = Writes | Puts | Updates | Syncs | Collective | Messages | Unknown
)

// An Expr is a Go expression.
type Expr struct {
	Kind    Kind
	Text    []string // before, between and after Args
	Args    []*Expr
	Prec    int // of its outermost operator; 0 for a primary expression
	Type    types.Type
	Effects Effects // of this node, without its operands
	Pos     token.Position

	Op     token.Token
	Name   string
	Var    *Var
	Object types.Object
	Value  constant.Value
	Access *Access
	Body   []*Stmt

	// Meaning is a pure call inlined, for analysis only. Its first statement
	// defines one variable for each of the call's Args.
	Meaning *Expr
	// Fields names the field, or the position, that each operand of a literal sets.
	Fields []string
	// Kernels, in a Copy, replace the call of par.For that has these Args.
	Kernels []*Kernel
	// Table bounds the integers in a variable that never changes.
	Table *Bounds
}

// Literal is the Name of a composite literal, which needs parentheses in a statement's header.
const Literal = "literal"

// Reslice is the Name of a slice expression.
const Reslice = "reslice"

// Reader is the Name of a call that reads no memory but its arguments'.
const Reader = "reader"

// The Names of the calls that have a vector form: math's, and a reducer's.
const Abs, Sqrt, Put = "Abs", "Sqrt", "Put"

// Bounds is a range of integers, inclusive.
type Bounds struct{ Lo, Hi int64 }

// Ref returns the expression for a variable.
func Ref(v *Var) *Expr { return &Expr{Kind: Local, Var: v, Type: v.Type} }

// Int returns a constant of type int.
func Int(n int64) *Expr {
	e := &Expr{Kind: Constant, Text: []string{strconv.FormatInt(n, 10)}, Type: types.Typ[types.Int], Value: constant.MakeInt64(n)}
	if n < 0 {
		e.Prec = token.UnaryPrec
	}
	return e
}

// Blank returns the blank identifier.
func Blank() *Expr { return &Expr{Text: []string{"_"}, Name: "_"} }

// Operation returns "a op b", of a's type unless it is a comparison.
func Operation(a *Expr, op token.Token, b *Expr) *Expr {
	e := &Expr{Kind: Binary, Op: op, Prec: op.Precedence(), Text: []string{"", " " + op.String() + " ", ""}, Args: []*Expr{a, b}, Type: a.Type}
	if op.Precedence() <= token.EQL.Precedence() {
		e.Type = types.Typ[types.Bool]
	}
	return e
}

// Prefix returns "op a".
func Prefix(op token.Token, a *Expr, t types.Type) *Expr {
	return &Expr{Kind: Unary, Op: op, Prec: token.UnaryPrec, Text: []string{op.String(), ""}, Args: []*Expr{a}, Type: t}
}

// Not returns "!a".
func Not(a *Expr) *Expr {
	if a.Kind == Unary && a.Op == token.NOT {
		return a.Args[0]
	}
	// With floats, a NaN fails both < and >=.
	if op := opposite[a.Op]; a.Kind == Binary && op != 0 && (op == token.EQL || op == token.NEQ || IsBasic(a.Args[0].Type, types.IsInteger)) {
		b := Operation(a.Args[0], op, a.Args[1])
		b.Effects = a.Effects
		return b
	}
	return Prefix(token.NOT, a, a.Type)
}

var opposite = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR,
}

// Apply returns "before(args...)".
func Apply(kind Kind, before string, t types.Type, args ...*Expr) *Expr {
	text := []string{before + "("}
	for range len(args) - 1 {
		text = append(text, ", ")
	}
	if len(args) == 0 {
		return &Expr{Kind: kind, Text: []string{before + "()"}, Type: t}
	}
	return &Expr{Kind: kind, Text: append(text, ")"), Args: args, Type: t}
}

// With returns a copy of e with other operands.
func (e *Expr) With(args []*Expr) *Expr {
	c := *e
	c.Args = args
	return &c
}

// IntValue returns the value of an integer constant.
func (e *Expr) IntValue() (int64, bool) {
	if e.Kind != Constant || e.Value == nil {
		return 0, false
	}
	if v := constant.ToInt(e.Value); v.Kind() == constant.Int {
		return constant.Int64Val(v)
	}
	return 0, false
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
	return e.Kind == Binary && (e.Op == token.LAND || e.Op == token.LOR)
}

// Root returns the variable that an assignment to e changes, in whole or in
// part, or nil if it goes through a pointer, slice or map.
func (e *Expr) Root() *Var {
	for (e.Kind == Field || e.Kind == Index) && e.Effects&(Reads|Varies) == 0 {
		e = e.Args[0]
	}
	return e.Var
}

// Print returns e as Go source. replace gives the text of a primary expression
// to stand for a node, or "" to leave it be.
func (e *Expr) Print(replace func(*Expr) string) string {
	var b strings.Builder
	e.print(&b, replace, 0)
	return b.String()
}

// PrintAbove is Print for an operand that binds at least as tightly as prec.
func (e *Expr) PrintAbove(prec int, replace func(*Expr) string) string {
	var b strings.Builder
	e.print(&b, replace, prec)
	return b.String()
}

func (e *Expr) print(b *strings.Builder, replace func(*Expr) string, prec int) {
	if text := replace(e); text != "" {
		b.WriteString(text)
		return
	}
	if e.Prec != 0 && e.Prec < prec {
		b.WriteByte('(')
		defer b.WriteByte(')')
	}
	for k, a := range e.Args {
		b.WriteString(e.Text[k])
		a.print(b, replace, e.operandPrec(k))
	}
	b.WriteString(e.Text[len(e.Args)])
}

func (e *Expr) operandPrec(k int) int {
	switch {
	case e.Kind == Binary:
		return e.Prec + k
	case e.Kind == Unary, k == 0 && (e.Kind == Field || e.Kind == Touch || e.Kind != Closure && e.Text[0] == ""):
		return token.HighestPrec
	}
	return 0
}

// String returns e on one line, as the user would write it.
func (e *Expr) String() string { return e.format(func(v *Var) string { return v.Name }) }

func (e *Expr) format(name func(*Var) string) string {
	var plain func(*Expr) string
	plain = func(x *Expr) string {
		switch x.Kind {
		case Local:
			return name(x.Var)
		case Outer:
			return x.Object.Name()
		case Field:
			operand := x.Args[0]
			if operand.Kind == Unary && operand.Op == token.AND {
				operand = operand.Args[0]
			}
			return operand.PrintAbove(token.HighestPrec, plain) + "." + x.Object.Name()
		case Line:
			return " "
		case Inline:
			return x.Name + "(...)"
		}
		return ""
	}
	return strings.Join(strings.Fields(e.Print(plain)), " ")
}
