package compile

import (
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// planScratch lets all threads use the same scratch memory, unless one may still
// refer to it when the next runs. Only a variable that outlives a loop can.
func (c *compiler) planScratch() {
	borrows := ir.Any(c.kernel.Body, func(s *ir.Stmt) bool { return s.Effects()&ir.Borrows != 0 })
	c.kernel.ReusesScratch = borrows && !slices.ContainsFunc(c.kernel.Spilled, func(v *ir.Var) bool { return mayRefer(v.Type) })
}

// mayRefer reports whether a value of t may lead to memory that a thread was lent.
func mayRefer(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer || u.Kind() == types.String
	case *types.Array:
		return mayRefer(u.Elem())
	case *types.Struct:
		return !scope.IsDistributed(t) && slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return mayRefer(f.Type()) })
	}
	return !scope.IsDistributed(t) && !ir.IsBasic(t, types.IsNumeric)
}
