// Package plan is what the analyzer decides, as plain data: for each par
// block, whether it is compiled, its arcs, and the loops that replace it.
// The rewriter, explain and the tests consume it and decide nothing.
package plan

import (
	"go/token"

	"github.com/commopt/commopt/internal/compiler/loop"
)

// A Program is the plan of some packages that were analyzed together.
type Program struct {
	Packages []*Package // sorted by path
}

// A Package is one tag space.
type Package struct {
	Path   string
	Blocks []*Block // in source order
	Files  []*File  // the files that rewriting changes
}

// A File is a source file and what to change in it.
type File struct {
	Name     string
	Source   []byte
	Edits    loop.Edits
	Language Language
}

// Mode says how a block runs in a rewritten program.
type Mode string

// The modes that the analyzer chooses between.
const (
	Compiled Mode = "compiled"
	Batched  Mode = "batched"
)

// A Block is one call of par.For or the like.
type Block struct {
	Pos  token.Position
	Call string // the function of par, such as For2
	Func string // the enclosing declaration
	Mode Mode

	// Caller is valid if this is a copy of the block, compiled for the functions
	// that one call passes to the function around it. The copy belongs to the
	// caller's package, and has its tags there.
	Caller token.Position

	// For a batched block: the construct at fault, where it is, and the
	// smallest change that would let the block compile.
	Reason    string
	ReasonPos token.Position
	Advice    string
	// Refused says that it is a wavefront which could run only on one rank at a time, for a dependence that cannot be ordered.
	Refused bool

	// Compared names the values that may differ between ranks, and decide what a compiled
	// block reads. The ranks compare them on entry, and run the block batched if they differ.
	Compared []string

	Arcs  []*Arc // by tag
	Loops []Note // in the order of the passes
	Costs []Cost // in source order
}

// A Detour is a way to an element that costs much more than an index into memory.
type Detour string

// The detours.
const (
	Log      Detour = "log"      // updates are recorded with their threads, and applied later
	Worklist Detour = "worklist" // threads are stopped, and resumed from saved variables
	InRounds Detour = "rounds"   // a request waits for the reply to another
)

// A Cost marks an access of a compiled block that takes a detour.
type Cost struct {
	Pos     token.Position
	Through Detour
	What    string // such as "Add of u"
	Reason  string
	Advice  string // the change that would avoid it
}

// A Note says what an optimization has done to a loop, or why it could not.
type Note struct {
	Optimization string // its name for -disable
	Pos          token.Position
	Text         string
	Advice       string // if it could not: the change that would let it
	EndsChain    bool   // the statement at Pos completes the block's chain
}

// InternalError starts the Reason of a block on which the analyzer itself failed.
const InternalError = "internal error: "

// Strategy is how an arc's data travels.
type Strategy string

// The strategies, from the cheapest.
const (
	Local     Strategy = "local"
	Push      Strategy = "push"
	Broadcast Strategy = "broadcast"
	Schedule  Strategy = "schedule"
	Gather    Strategy = "gather"
	Rounds    Strategy = "rounds"
	Scatter   Strategy = "scatter"
	Wavefront Strategy = "wavefront"
)

// An Arc is a flow dependence: it runs from the updates that can reach some
// reads of one array to those reads. A Scatter arc runs from a block's remote
// updates, its sinks, to their owners.
type Arc struct {
	Tag      int
	Array    string
	Strategy Strategy
	Sources  []token.Position
	Sinks    []token.Position // at least one

	// Request is the last statement that runs before the request is sent, or
	// the block's position if none does. Stop says why it goes no higher.
	Request token.Position
	Stop    string
}
