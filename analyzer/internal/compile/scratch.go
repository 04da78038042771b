package compile

import (
	"slices"

	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// planScratch lets all threads use the same scratch memory, unless one may still
// refer to it when the next runs. Only a variable that outlives a loop can.
func (c *compiler) planScratch() {
	c.kernel.ReusesScratch = ir.Any(c.kernel.Body, borrows) && !slices.ContainsFunc(c.kernel.Spilled, func(v *ir.Var) bool { return scope.MayRefer(v.Type) })
}

func borrows(s *ir.Stmt) bool { return s.Effects()&ir.Borrows != 0 }
