package scope

import (
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// MayRefer reports whether a value of t may lead to memory that a thread was lent.
func MayRefer(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer || u.Kind() == types.String
	case *types.Array:
		return MayRefer(u.Elem())
	case *types.Struct:
		return !IsDistributed(t) && slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return MayRefer(f.Type()) })
	}
	return !IsDistributed(t) && !ir.IsBasic(t, types.IsNumeric)
}
