package ir

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// A Payload is what an expression has besides its operands. Its type goes by the [Kind].
// The methods of Expr that read one return the zero value for any other kind.
type Payload interface{ isFor(Kind) bool }

// A Var is a variable declared inside a block or an inlined helper.
type Var struct {
	Name     string // the preferred one; the rewriter makes it unique
	Type     types.Type
	TypeText string  // empty if the type cannot be named at the block
	Mutated  bool    // assigned after its definition
	Escapes  bool    // reachable through a pointer or a closure
	InText   bool    // declared inside a Closure
	Result   bool    // holds what an inlined function returns, and is used once
	Shared   bool    // one per rank and the same on all, instead of one per thread
	Members  bool    // it is the Expr of a slice of arrays
	Table    *Bounds // if it holds a table of constants
}

// An OuterVar is a variable declared outside the block.
type OuterVar struct {
	Object  types.Object
	Bridged bool    // reaching it takes a call
	Table   *Bounds // if it holds a table of constants
}

// Bounds is a range of integers, inclusive.
type Bounds struct {
	Lo, Hi  int64
	Entries []int64 // of a table that lists integers, one after the other
}

// A Value is that of a constant. One that a pass makes has a TypeText, unless it is an int.
type Value struct {
	constant.Value
	TypeText TypeText
}

// A Token is an operator.
type Token token.Token

// A Member is the field that is selected.
type Member struct{ Field *types.Var }

// A TypeText is what a type is called at the block.
type TypeText string

// A Literal describes a composite literal.
type Literal struct {
	// Fields names the field, or the position, that each operand sets. It is nil if elements have keys.
	Fields []string
	// Bridged says that a call stands for the literal, whose fields the block cannot name.
	Bridged bool
	Table   *Bounds // if its elements are constants
}

// A Callee is what is known of the function in a call that is not inlined.
type Callee struct {
	Func      *types.Func // nil for a function value
	Reader    bool        // it reads no memory but its arguments'
	Intrinsic string      // Put or Exit
	Meaning   *Meaning    // if it is pure, and may matter to an index
	Expansion *Meaning    // for vectors to inline; the Meaning if there is one
}

// The intrinsics: a reducer's method, and any call that ends the job.
const Put, Exit = "Put", "exit"

// A Meaning is a call inlined beside the call itself.
type Meaning struct {
	Bind    *Stmt // defines a variable for each operand of the call
	Body    []*Stmt
	Results []*Expr
}

// An Assertion is the type that an Opaque call asserts its operand to have, as the user would write it.
// If it is empty, the call only copies its operand.
type Assertion string

// A Lookup marks an Opaque call that asks what a function value is, or has captured. It is slow, and does not panic.
type Lookup struct{ Variable string }

// A Head marks a Reslice from the start of its first operand, with the length of its second.
type Head struct{}

// A BuiltinName is that of a built-in function.
type BuiltinName string

// Inlined is the body of a function, in the place of a call.
type Inlined struct {
	Name string
	Body []*Stmt
}

// Versions are the kernels of a block. The first whose guards hold is run.
type Versions []*Kernel

func (*Var) isFor(k Kind) bool        { return k == Local }
func (*OuterVar) isFor(k Kind) bool   { return k == Outer }
func (Value) isFor(k Kind) bool       { return k == Constant }
func (Token) isFor(k Kind) bool       { return k == Binary || k == Unary }
func (Member) isFor(k Kind) bool      { return k == Field }
func (TypeText) isFor(k Kind) bool    { return k == Convert }
func (*Literal) isFor(k Kind) bool    { return k == Composite }
func (*Callee) isFor(k Kind) bool     { return k == Call }
func (Assertion) isFor(k Kind) bool   { return k == Opaque }
func (Lookup) isFor(k Kind) bool      { return k == Opaque }
func (Head) isFor(k Kind) bool        { return k == Reslice }
func (BuiltinName) isFor(k Kind) bool { return k == Builtin }
func (*Inlined) isFor(k Kind) bool    { return k == Inline }
func (*Access) isFor(k Kind) bool     { return k == Touch }
func (Versions) isFor(k Kind) bool    { return k == Compiled }

func payload[P Payload](e *Expr) P {
	p, _ := e.Payload.(P)
	return p
}

// AsVar returns the variable that e is.
func (e *Expr) AsVar() *Var { return payload[*Var](e) }

// AsAccess returns the read or update that e is.
func (e *Expr) AsAccess() *Access { return payload[*Access](e) }

// AsCall returns what e calls.
func (e *Expr) AsCall() *Callee { return payload[*Callee](e) }

// Operator returns that of a Binary or a Unary.
func (e *Expr) Operator() token.Token { return token.Token(payload[Token](e)) }

// Value returns that of a constant.
func (e *Expr) Value() constant.Value { return payload[Value](e).Value }

// TypeText returns what the type of a conversion is called.
func (e *Expr) TypeText() string { return string(payload[TypeText](e)) }

// IsBuiltin reports whether e calls one of some built-in functions.
func (e *Expr) IsBuiltin(names ...BuiltinName) bool {
	return slices.Contains(names, payload[BuiltinName](e))
}

// IsLookup reports whether e is one.
func (e *Expr) IsLookup() bool {
	_, ok := e.Payload.(Lookup)
	return ok
}

// IsTrue reports whether e is the constant true.
func (e *Expr) IsTrue() bool { return e.Value() == constant.MakeBool(true) }

// IntValue returns the value of an integer constant.
func (e *Expr) IntValue() (int64, bool) {
	if v := constant.ToInt(e.Value()); v.Kind() == constant.Int {
		return constant.Int64Val(v)
	}
	return 0, false
}

// Declared returns the outer variable or the field that e names.
func (e *Expr) Declared() types.Object {
	switch p := e.Payload.(type) {
	case *OuterVar:
		return p.Object
	case Member:
		return p.Field
	}
	return nil
}

// Table bounds the integers in a literal of constants, or in a variable that always holds one.
func (e *Expr) Table() *Bounds {
	switch p := e.Payload.(type) {
	case *Var:
		return p.Table
	case *OuterVar:
		return p.Table
	case *Literal:
		return p.Table
	}
	return nil
}

// IsBridged reports whether a call stands for e, an outer variable or a literal.
func (e *Expr) IsBridged() bool {
	switch p := e.Payload.(type) {
	case *OuterVar:
		return p.Bridged
	case *Literal:
		return p.Bridged
	}
	return false
}

// Fields names what the operands of a literal set.
func (e *Expr) Fields() []string {
	if p := payload[*Literal](e); p != nil {
		return p.Fields
	}
	return nil
}

// Meaning returns that of a pure call.
func (e *Expr) Meaning() *Meaning {
	if p := e.AsCall(); p != nil {
		return p.Meaning
	}
	return nil
}

// Body returns the statements of an Inline.
func (e *Expr) Body() []*Stmt {
	if p := payload[*Inlined](e); p != nil {
		return p.Body
	}
	return nil
}
