package ir

import "go/token"

// Edits are the changes to one file. Offsets count bytes of its source.
type Edits struct {
	Blocks     []Replacement
	Prefetches []Prefetch
	Copies     []Copy
	Support
}

// Support is what a file needs besides the compiled code.
type Support struct {
	Labels map[int]NameTag // by the offset of a function literal

	// Imports and Bridges are added only if the new code uses their names. A
	// bridge is an exported declaration through which inlined code reaches
	// something that it cannot name.
	Imports map[string]string   // by name
	Bridges map[string][]Bridge // by a name that may be a method's

	// Idle is a declaration that uses package par, if only compiled calls did.
	Idle string
}

// A Bridge is one such declaration.
type Bridge struct {
	Comment, Source string
	Pos             token.Position // of what it stands for
}

// A Replacement compiles the call of par.For whose parenthesis is at Offset.
type Replacement struct {
	Offset  int
	Literal bool // its body is a function literal
	Kernels Versions
}

// A NameTag lets compiled code recognize a function literal's values.
type NameTag struct {
	RT, Name string
	Captured []string // the variables that the code takes from those values
}

// A Copy replaces the function in the call whose parenthesis is at Offset by a
// literal, in which its blocks are compiled for the functions that this call passes.
type Copy struct {
	Offset   int
	Literal  *Expr
	Receiver *Expr // becomes the first argument
}

// A Prefetch goes before the statement at Offset.
type Prefetch struct {
	Offset     int
	Block      token.Position
	Domain     *Expr
	DomainType string
	Kernel     *Kernel
	For        *Kernel // that of the block
}
