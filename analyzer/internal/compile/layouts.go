package compile

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// Layouts says which a kernel is compiled for. Each admits more than the one before, and is slower.
type Layouts int

const (
	// Regular admits layouts by owner only if no closed form is needed.
	Regular Layouts = iota
	// Aligned has no closed forms, but needs the arrays that a thread uses at its own index to be laid out as the threads are.
	Aligned
	// Unaligned takes that index for any other, unless the threads are evidently over the array's domain.
	Unaligned
)

func (c *compiler) doubtAlignment() {
	eachAccess(c.kernel.Body, func(_ *ir.Stmt, e *ir.Expr) {
		if a := e.AsAccess(); c.layouts == Unaligned && a.Array != nil && !c.Covered(a.Array) {
			a.Offsets = nil
		}
	})
}

// guardLayouts leaves to the original the arrays that a route cannot reach. Nobody can work out a closed form on a
// layout by owner, which has one dimension. And an array whose lines or tiles are lent is reached only through those.
func (c *compiler) guardLayouts() {
	var closed, doubtful bool
	add := func(test string, array *ir.Array) {
		if !slices.ContainsFunc(c.kernel.Guards, func(g ir.Guard) bool {
			return g.Arrays[0] == array && (g.Test == test || test == "Aligned" && g.Test == "Covers")
		}) {
			c.kernel.Guards = append(c.kernel.Guards, ir.Guard{Test: test, Arrays: []*ir.Array{array}})
		}
	}
	eachAccess(c.kernel.Body, func(_ *ir.Stmt, e *ir.Expr) {
		a := e.AsAccess()
		if a.Array != nil && c.block.Over.Lends() && !a.IsLists() {
			add("NotLent", a.Array)
		}
		switch {
		case a.Array == nil || a.Dims > 1 && (len(c.block.Index) > 1 || c.block.Given != nil):
		case a.Route == ir.Closed || a.Region != nil || a.Route == ir.Logged && a.Transfer.Bounded:
			add("Regular", a.Array)
			closed = true
		case a.Route == ir.Own:
			add("Aligned", a.Array)
			doubtful = doubtful || !c.Covered(a.Array)
		}
	})
	if closed {
		c.result.Wider = append(c.result.Wider, Aligned)
	}
	if doubtful {
		c.result.Wider = append(c.result.Wider, Unaligned)
	}
}
