package sketch

import (
	"go/ast"
	"go/token"
	"slices"
)

// A Func is a declared function, a method or a function literal.
type Func struct {
	Name    string  // as [Program.Func] takes it; empty for a literal
	File    string  // without its folder
	Params  []*Node // Declare nodes, a receiver first
	Results []*Node // Declare nodes
	Body    *Node

	Variadic        bool
	PointerReceiver bool
}

// A Node is an expression or a statement. What its fields mean depends on Op.
type Node struct {
	Op    Op
	Flags Flags
	Tok   token.Token
	N     int64
	Name  string
	Kids  []*Node
	Func  *Func
	Line  int

	syntax ast.Node // unexported, so that it does not travel in a fact
}

// Syntax returns what n was made from, or nil if that is in another package.
func (n *Node) Syntax() ast.Node { return n.syntax }

// Is reports whether n has one of the flags.
func (n *Node) Is(flags Flags) bool { return n.Flags&flags != 0 }

// Contains reports whether n, or a node below it, is written as part is.
func (n *Node) Contains(part *Node) bool {
	return alike(n, part) || slices.ContainsFunc(n.Kids, func(kid *Node) bool { return kid.Contains(part) })
}

func alike(a, b *Node) bool {
	return a.Op == b.Op && a.Tok == b.Tok && a.N == b.N && a.Name == b.Name && a.Func == b.Func && slices.EqualFunc(a.Kids, b.Kids, alike)
}

// An Op is a kind of node.
type Op uint8

// Expressions. A tuple is a struct whose fields are named 0, 1 and so on.
const (
	None    Op = iota // stands for a part that is absent
	Mix               // some new value, computed from Kids
	Const             // N: a number, 0 or 1 for a bool, or the hash of a string; nil and every zero value are 0
	Var               // the local variable N
	Global            // the package-level variable Name
	Named             // the function Name
	Literal           // Func
	Method            // the method Name bound to Kids[0]; if Dynamic, Name is bare and Kids[0]'s type decides
	Field             // Kids[0].Name
	Deref             // *Kids[0]
	Addr              // &Kids[0]
	Index             // Kids[0][Kids[1]]; an array is given by its address, as in Slice and Range
	Slice             // Kids[0][Kids[1]:Kids[2]:Kids[3]]
	Binary            // Kids[0] Tok Kids[1]
	Not               // !Kids[0]
	Convert           // Kids[0] as another type, which is Name if it has methods
	Error             // Kids[0], whose type is error
	Struct            // a zero struct or array with Kids as its Parts
	Part              // Kids[0] as the field Name, which has dots if it is promoted, or as the element whose key is Kids[1]
	New               // a pointer to, or a slice or map of, new memory holding Kids[0]; Kids[1] is the length
	Call              // Kids[0](Kids[1:]...)
	Builtin           // Name(Kids...)
	Receive           // <-Kids[0]
)

// Statements.
const (
	Seq     Op = iota + Receive + 1 // Kids in order; as an expression, the value of the last
	Declare                         // a new variable N that holds Kids[0]
	Assign                          // Kids[0] Tok Kids[1], where Name is the text of Kids[0]; for x op= y, Kids[1] is None op y
	If                              // if Kids[0] { Kids[1] } else { Kids[2] }
	Scope                           // Kids[0], whose end has the label N
	Jump                            // to the label N
	Return                          // Kids[0] is the last result if that is an error
	Loop                            // for ; Kids[0]; { Kids[1] }, directly inside a Scope
	Range                           // for Kids[1], Kids[2] := range Kids[0] { Kids[3] }, likewise; the variables are Declare nodes
	Defer                           // the Call Kids[0]
	Go                              // the Call Kids[0]
	Stop                            // a path that is not followed
)

// Flags say what the types and the text around a node knew.
type Flags uint16

const (
	Integer    Flags = 1 << iota // operands of Binary, or what Range goes over
	Float                        // operands of Binary; the operand of a Convert to an integer; the elements that a Call makes
	Generic                      // as Float, for a type parameter
	Comparable                   // two Const operands of Binary are equal if their N are
	Map                          // what Index or Range is applied to
	Iterator                     // what Range goes over is a function
	Stream                       // what Range goes over is a channel
	Dynamic                      // see Method
	Spread                       // a call's last argument has "..."
	Narrow                       // a call's arguments are pairs like k, k+1
	OnError                      // a Jump or Return under "err != nil"
)
