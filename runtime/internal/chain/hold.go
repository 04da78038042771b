package chain

import (
	"sync/atomic"

	"github.com/commopt/commopt/runtime/internal/engine"
)

// A Hold lets one call of a function put blocks off, and sees to it that nothing can tell. The zero
// Hold has not looked for its rank, which is slow, and does so only when it has to.
type Hold struct {
	chain *Chain // nil on a goroutine that is no rank's
	found bool
	outer bool // the caller was holding
}

// holders counts the ranks of this process that are holding.
var holders atomic.Int64

func (h *Hold) find() {
	if h.found = true; engine.Bodies.Len() > 0 {
		if w, isBody := engine.Bodies.Own().(*engine.World); isBody {
			h.chain = of(w)
			h.outer = h.chain.holding
		}
	}
}

// Begin lets blocks be put off.
func (h *Hold) Begin() {
	if !h.found && holders.Load() < int64(engine.Bodies.Len()) { // otherwise a caller holds already
		h.find()
	}
	h.chain.hold(true)
}

// Pause completes the blocks, and has later ones run at once.
func (h *Hold) Pause() {
	if !h.found && holders.Load() > 0 {
		h.find()
	}
	h.chain.hold(false)
}

// End goes back to what the caller was doing.
func (h *Hold) End() { h.chain.hold(h.outer) }

func (c *Chain) hold(on bool) {
	switch {
	case c == nil || c.holding == on:
	case on:
		c.holding = true
		holders.Add(1)
	default:
		c.holding = false
		if holders.Add(-1); len(c.links) > 0 {
			c.world.CatchUp(false)
		}
	}
}
