package compile

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// guardLayouts leaves to the original the arrays that a route cannot reach. Nobody can work out a closed form on a
// layout by owner, which has one dimension. And an array whose lines or tiles are lent is reached only through those.
func (c *compiler) guardLayouts() {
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
		case a.Route == ir.Own:
			add("Aligned", a.Array)
		}
	})
}
