package rt

import (
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/chain"
	"github.com/commopt/commopt/runtime/internal/engine"
)

// Meets reports whether every guard holds. Chain then takes the place of Start.
func (x *Exec) Meets(guards ...bool) bool { return !slices.Contains(guards, false) }

// The first argument of Chain says where the threads may run.
const AnyRank, OwnRank = true, false

// Chain commits to some code, which may be put off and run with that of the next blocks, a part at a time.
// It must use no variable that the program changes meanwhile, and have no effect but on distributed data.
func (x *Exec) Chain(anyRank bool, code func(x *Exec)) {
	chain.Submit(&x.engine, anyRank, *(*func(*engine.Exec))(unsafe.Pointer(&code)))
}

// A Chain says where in a function blocks may be put off. Its End has to be deferred.
type Chain struct{ hold chain.Hold }

// Begin lets the blocks that follow be put off, also those of the functions that are called.
func (c *Chain) Begin() { c.hold.Begin() }

// Pause completes them, before a statement that could tell.
func (c *Chain) Pause() { c.hold.Pause() }

// End goes back to what the caller was doing.
func (c *Chain) End() { c.hold.End() }
