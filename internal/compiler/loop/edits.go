package loop

import "github.com/commopt/commopt/internal/compiler/ir"

// Edits are the new code for one file. Offsets count bytes of its source.
type Edits struct {
	Calls         map[int]CallEdit // by the offset of the call's parenthesis
	Before, After map[int][]*Stmt  // by the offset of the statement that they go beside
	Moved         map[int]int      // the offset of a statement, and of the later one in its list that it is to follow
	NotInlined    map[int]bool     // by the offset of a function's declaration
	ir.Support
}

// A CallEdit is what replaces a call's function, and the arguments that the call gains.
type CallEdit struct {
	Callee      *Expr
	First, Last []*Expr
	// Maker is the type of the last argument, a function literal, if the call takes a function that returns that.
	Maker string
}
