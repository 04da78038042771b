// Package loop is the IR between the plan and the printer: typed statements that a
// rank runs, with its loops over threads and their loads and stores made explicit.
//
// A kernel starts with a few nodes that Go has no syntax for, such as [Threads] and
// [Halo]. The passes of package backend replace them, and what is left prints as it is.
// Each variable is defined once, so a pass that copies statements uses [Clone].
package loop

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// An Expr is an operation on some operands. Passes make new ones, and change none.
type Expr struct {
	Op      Op
	Type    types.Type // nil if it has no value, or several
	Args    []*Expr
	Effects ir.Effects     // of this node, without its operands
	Safe    *Proviso       // if it is known when neither this node nor an operand panics
	Wrapped bool           // it starts a new line
	Pos     token.Position // of a node that may panic, since its statement may have several lines
}

// A Proviso is some conditions that are the same for all threads.
type Proviso struct{ Conditions []*Expr }

// An Op says what an Expr does. Ops are comparable.
type Op interface{ op() }

// The operations that Go has.
type (
	// Blank is the blank identifier.
	Blank struct{}
	// Const is a constant, as it is written. Int is its value if IsInt, and 1 for true.
	// Float is the value of a real number.
	Const struct {
		Text  string
		Prec  int
		Int   int64
		IsInt bool
		Float float64
	}
	// Outer is a variable of the block's surroundings.
	Outer struct {
		Text   string
		Object types.Object
		Table  *ir.Bounds // if it is one of constants
	}
	// Runtime is a name of package rt, with any type arguments.
	Runtime struct{ Package, Name string }
	// Binary has two operands.
	Binary struct{ Token token.Token }
	// Unary may be * or &.
	Unary struct{ Token token.Token }
	// Convert converts its operand.
	Convert struct{ To string }
	// Select is a field or a method of one of the runtime's values.
	Select struct{ Name string }
	// Index is Args[0][Args[1]].
	Index struct{}
	// Prefix is Args[0][:Args[1]].
	Prefix struct{}
	// Call calls Args[0].
	Call struct{}
	// Load is the Index of a run's slice at the thread's place in the run. It is in
	// range, and the next thread's element is the next one. Assigned to, it is a store.
	Load struct{}
	// Line has no text, but says where the code after it comes from.
	Line struct{ Pos token.Position }
)

// The operations that passes replace.
type (
	// Indices is the indices of the thread that is at place Args[1] of the run Args[0].
	Indices struct{}
	// Halo is a closed read: the element at Args[1:] of the halo Args[0].
	Halo struct{ *ir.Access }
	// InRange is the offset Args[1] in the view Args[0], and panics unless the indices Args[2:] are in range.
	InRange struct{}
	// Post makes an update of Args[1] through the outbox Args[0], with the value Args[2]. That element is a
	// place, a Halo of the outbox, or one in a lane. Several threads may update it, so they have to keep their order.
	Post struct{ *ir.Access }
	// Reply is a streamed read: the next value of the replies Args[0].
	Reply struct{ *ir.Access }
	// Kept is the value that an inspector has kept beside a Reply.
	Kept struct{ *ir.Access }
	// Pattern stands for the arguments that say which elements a transfer reaches.
	Pattern struct{ *ir.Transfer }
)

// An Opaque is the user's text around its operands. No pass reads it.
type Opaque struct {
	Text []string // before, between and after them
	Prec int      // of its outermost operator; 0 for a primary expression

	Part      bool   // it is a field of its operand
	Literal   bool   // it is a composite literal
	Closure   bool   // it has statements, which may declare and assign variables
	Intrinsic string // for a call that passes know

	Origin ir.Payload // which field, literal or function it is
}

// The intrinsics.
const Put, Exit, Panic = ir.Put, ir.Exit, "panic"

// A Func is a function literal.
type Func struct {
	Params []*Var
	Result string
	Body   []*Stmt
	Pos    token.Position // of a kernel: its block's, which statements without a position belong to
	End    token.Position // if valid, where the code after it comes from
}

// A Var is a variable of a kernel.
type Var struct {
	Name     string   // the preferred one, until a pass has made it unique
	Synonyms []string // the next best
	Type     types.Type
	TypeText string
	Source   *ir.Var // nil if it is generated
	Usual    int64   // if not 0, the value that this int has in all but odd cases

	Mutated bool // assigned after its definition
	Escapes bool // reachable through a pointer or a closure
	Shared  bool // the same for all threads
	InText  bool // declared inside an Opaque
}

func (Blank) op()   {}
func (Const) op()   {}
func (Outer) op()   {}
func (Runtime) op() {}
func (Binary) op()  {}
func (Unary) op()   {}
func (Convert) op() {}
func (Select) op()  {}
func (Index) op()   {}
func (Prefix) op()  {}
func (Call) op()    {}
func (Load) op()    {}
func (Line) op()    {}
func (Indices) op() {}
func (Halo) op()    {}
func (InRange) op() {}
func (Post) op()    {}
func (Reply) op()   {}
func (Kept) op()    {}
func (Pattern) op() {}
func (*Opaque) op() {}
func (*Func) op()   {}
func (*Var) op()    {}

// The types of generated code. Handle stands for all of the runtime's own.
var (
	Int    types.Type = types.Typ[types.Int]
	Bool   types.Type = types.Typ[types.Bool]
	Handle types.Type = types.NewNamed(types.NewTypeName(token.NoPos, nil, "handle", nil), types.NewStruct(nil, nil), nil)
)

// New returns an expression without effects of its own.
func New(op Op, t types.Type, args ...*Expr) *Expr { return &Expr{Op: op, Type: t, Args: args} }

// NewVar returns a generated variable.
func NewVar(t types.Type, name string, synonyms ...string) *Var {
	return &Var{Name: name, Synonyms: synonyms, Type: t}
}

// Changes reports whether v may not keep its first value.
func (v *Var) Changes() bool { return v.Mutated || v.Escapes }

// Ref returns the expression for v.
func (v *Var) Ref() *Expr { return New(v, v.Type) }

// Number returns a constant of type int.
func Number[N int | int64](n N) *Expr {
	c := Const{Text: strconv.FormatInt(int64(n), 10), Int: int64(n), IsInt: true, Float: float64(n)}
	if n < 0 {
		c.Prec = token.UnaryPrec
	}
	return New(c, Int)
}

// Operation returns "a op b", of a's type unless it is a comparison.
func Operation(a *Expr, op token.Token, b *Expr) *Expr {
	if op.Precedence() <= token.EQL.Precedence() {
		return New(Binary{op}, Bool, a, b)
	}
	return New(Binary{op}, a.Type, a, b)
}

// Not returns "!e".
func (e *Expr) Not() *Expr {
	if e.Op == (Unary{token.NOT}) {
		return e.Args[0]
	}
	// With floats, a NaN fails both < and >=.
	test, _ := e.Op.(Binary)
	if op := opposite[test.Token]; op == token.EQL || op == token.NEQ || op != 0 && ir.IsBasic(e.Args[0].Type, types.IsInteger) {
		return Operation(e.Args[0], op, e.Args[1]).Doing(e.Effects)
	}
	return New(Unary{token.NOT}, e.Type, e)
}

var opposite = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR,
}

// Address returns "&e".
func (e *Expr) Address() *Expr { return New(Unary{token.AND}, types.NewPointer(e.Type), e) }

// Call returns "e(args...)".
func (e *Expr) Call(result types.Type, args ...*Expr) *Expr {
	return New(Call{}, result, slices.Insert(slices.Clone(args), 0, e)...)
}

// Method returns "e.name(args...)".
func (e *Expr) Method(name string, result types.Type, args ...*Expr) *Expr {
	return New(Select{name}, Handle, e).Call(result, args...)
}

// Doing returns e with more effects.
func (e *Expr) Doing(effects ir.Effects) *Expr {
	c := *e
	c.Effects |= effects
	return &c
}

// At returns e with a position, if it needs one and has none.
func (e *Expr) At(pos token.Position) *Expr {
	if e.Effects&ir.Panics == 0 || e.Pos.IsValid() || !pos.IsValid() {
		return e
	}
	c := *e
	c.Pos = pos
	return &c
}

// With returns e with other operands.
func (e *Expr) With(args ...*Expr) *Expr {
	c := *e
	c.Args = args
	return &c
}

// Var returns the variable that e is, or nil.
func (e *Expr) Var() *Var {
	v, _ := e.Op.(*Var)
	return v
}

// Root returns the variable that an assignment to e changes, in whole or in part, or
// nil if it goes through a pointer, slice or map.
func (e *Expr) Root() *Var {
	if text, _ := e.Op.(*Opaque); e.Effects&(ir.Reads|ir.Varies) == 0 && (text != nil && text.Part || e.Op == Index{}) {
		return e.Args[0].Root()
	}
	return e.Var()
}

// Is reports whether e's operation is of type O.
func Is[O Op](e *Expr) bool {
	_, ok := e.Op.(O)
	return ok
}

// Any reports whether e or an operand, at any depth, satisfies test.
func (e *Expr) Any(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Any(test) })
}

// Has reports whether evaluating e may have one of some effects.
func (e *Expr) Has(effects ir.Effects) bool {
	return e.Any(func(x *Expr) bool { return x.Effects&effects != 0 })
}

// Rewrite returns e with each node replaced, after its operands have been.
func (e *Expr) Rewrite(replace func(*Expr) *Expr) *Expr {
	changed := e
	for k, arg := range e.Args {
		if next := arg.Rewrite(replace); next != arg {
			if changed == e {
				changed = e.With(slices.Clone(e.Args)...)
			}
			changed.Args[k] = next
		}
	}
	return replace(changed).At(e.Pos)
}

// Equal reports whether two expressions are the same operations on the same variables.
func Equal(a, b *Expr) bool {
	textA, _ := a.Op.(*Opaque)
	textB, _ := b.Op.(*Opaque)
	return (a.Op == b.Op || textA != nil && textB != nil && slices.Equal(textA.Text, textB.Text)) && slices.EqualFunc(a.Args, b.Args, Equal)
}
