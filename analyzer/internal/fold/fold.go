// Package fold computes with the constants of the block IR, as Go would have with
// variables. Go refuses 1/0 and an overflow between constants, so where substitution
// would give one of those, a function here returns nil.
package fold

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// Constant returns an integer constant that fits its type, or nil.
func Constant(value constant.Value, t types.Type, typeText string) *ir.Expr {
	n, exact := constant.Int64Val(constant.ToInt(value))
	switch {
	case !exact || !ir.IsBasic(t, types.IsInteger):
		return nil
	case ir.IsInt(t):
		return ir.Int(n)
	case typeText == "" || n < 0 || n > 127:
		return nil
	}
	return ir.Integer(n, t, typeText)
}

// Expr returns e with new operands. Where variables have become constants it
// computes the result, or gives up, since Go rejects some operations on constants.
func Expr(e *ir.Expr, args []*ir.Expr) *ir.Expr {
	switch {
	case e.Kind == ir.Field:
		if args[0].Kind == ir.Unary && (args[0].Operator() == token.AND || args[0].Operator() == token.MUL) {
			args[0] = args[0].Args[0]
		}
		if k := slices.Index(args[0].Fields(), e.Declared().Name()); k >= 0 {
			return fieldValue(args[0].Args[k], e.Type)
		} else if args[0].Kind == ir.Composite {
			return nil
		}
	case e.Kind == ir.Unary && e.Operator() == token.AND && args[0].Kind == ir.Composite && args[0].IsBridged() && e.Args[0].Kind != ir.Composite:
		return nil // a call stands for the literal, and has no address
	case e.Kind == ir.Unary && e.Operator() == token.MUL && args[0].Kind == ir.Unary && args[0].Operator() == token.AND:
		return args[0].Args[0]
	case e.Kind == ir.Binary:
		return operation(args[0], e.Operator(), args[1], e.With(args))
	case e.Kind == ir.Index:
		n, known := args[1].IntValue()
		array, isArray := ir.Core(args[0].Type).(*types.Array)
		if known && (n < 0 || isArray && n >= array.Len()) {
			return nil
		}
		if known && n < int64(len(args[0].Fields())) && scope.IsDistributed(e.Type) {
			return fieldValue(args[0].Args[n], e.Type)
		}
	case e.Kind != ir.Call && e.Kind != ir.Composite && !slices.Equal(args, e.Args) && !slices.ContainsFunc(args, IsVariable):
		if n, ok := args[0].IntValue(); ok && e.Kind == ir.Unary && e.Operator() == token.SUB && ir.IsInt(e.Type) {
			return ir.Int(-n)
		} else if e.Kind == ir.Convert {
			return Constant(args[0].Value(), e.Type, e.TypeText())
		}
		return nil
	}
	return e.With(args)
}

func fieldValue(value *ir.Expr, t types.Type) *ir.Expr {
	if value.Kind == ir.Constant {
		return Constant(value.Value(), t, "")
	}
	if value.Type == nil || !types.Identical(value.Type, t) {
		return nil
	}
	return value
}

// IsVariable reports whether e is anything but a constant.
func IsVariable(e *ir.Expr) bool { return e.Kind != ir.Constant }

// operation returns "a op b", which is whole unless that can be folded.
func operation(a *ir.Expr, op token.Token, b, whole *ir.Expr) *ir.Expr {
	x, xKnown := a.IntValue()
	y, yKnown := b.IntValue()
	shift := op == token.SHL || op == token.SHR
	switch {
	case yKnown && (y == 0 && (op == token.QUO || op == token.REM) || shift && (y < 0 || y > 62)):
		return nil
	case a.Kind == ir.Constant && b.Kind == ir.Constant:
		if !xKnown || !yKnown || !ir.IsInt(whole.Type) {
			return nil
		}
		if shift {
			return Constant(constant.Shift(constant.MakeInt64(x), op, uint(y)), whole.Type, "")
		}
		if op == token.QUO {
			op = token.QUO_ASSIGN // as go/constant names integer division
		}
		return Constant(constant.BinaryOp(constant.MakeInt64(x), op, constant.MakeInt64(y)), whole.Type, "")
	}
	whole.Effects = whole.Hazard()
	return whole
}

// Arithmetic returns "a op b" for two ints, either of which may be nil.
func Arithmetic(a *ir.Expr, op token.Token, b *ir.Expr) *ir.Expr {
	if a == nil || b == nil {
		return nil
	}
	if n, ok := b.IntValue(); ok && n == 0 && (op == token.ADD || op == token.SUB) {
		return a
	} else if ok && n < 0 && n > -1<<62 && op == token.ADD {
		op, b = token.SUB, ir.Int(-n)
	}
	if n, ok := a.IntValue(); ok && n == 0 && op == token.ADD {
		return b
	}
	whole := ir.Operation(a, op, b)
	whole.Type = types.Typ[types.Int]
	return operation(a, op, b, whole)
}

// Negative returns -e for an int, or nil for nil.
func Negative(e *ir.Expr) *ir.Expr {
	switch {
	case e == nil:
		return nil
	case e.Kind == ir.Constant:
		return Arithmetic(ir.Int(0), token.SUB, e)
	}
	return ir.Prefix(token.SUB, e, e.Type)
}
