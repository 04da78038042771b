package closed

import (
	"go/types"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// IsSlice reports whether e is one, and so stands for its length.
func IsSlice(e *ir.Expr) bool {
	_, is := ir.Core(e.Type).(*types.Slice)
	return is
}

// length returns the abstract length of an array or a slice.
func (f *finder) length(e *ir.Expr) (result *ir.Form) {
	if array, ok := ir.Core(e.Type).(*types.Array); ok {
		return uniform(ir.Int(array.Len()))
	} else if !IsSlice(e) {
		return nil
	}
	switch v, callee := e.AsVar(), e.AsCall(); {
	case v != nil && !v.Escapes && !v.Shared:
		return f.values[v]
	case e.IsBuiltin("make"), e.Payload == ir.Head{}, callee != nil && callee.Func != nil && callee.Func.Origin().FullName() == "(*"+knowledge.Par+".Scratch[T]).Make":
		return f.form(e.Args[1])
	case e.Kind == ir.Composite && e.Fields() != nil:
		return uniform(ir.Int(int64(len(e.Fields()))))
	}
	if lifted := f.Length(e); lifted != nil && (!f.conditional || !f.MayPanicLater(lifted)) {
		return uniform(lifted)
	}
	return nil
}
