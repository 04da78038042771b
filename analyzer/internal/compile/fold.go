package compile

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// typedConstant returns an integer constant that fits its type, or nil.
func typedConstant(value constant.Value, t types.Type, typeText string) *ir.Expr {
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

// folded returns e with new operands. Where variables have become constants it
// computes the result, or gives up, since Go rejects some operations on constants.
func folded(e *ir.Expr, args []*ir.Expr) *ir.Expr {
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
		if known && n < int64(len(args[0].Fields())) && isDistributed(e.Type) {
			return fieldValue(args[0].Args[n], e.Type)
		}
	case e.Kind != ir.Call && e.Kind != ir.Composite && !slices.Equal(args, e.Args) && !slices.ContainsFunc(args, isVariable):
		if n, ok := args[0].IntValue(); ok && e.Kind == ir.Unary && e.Operator() == token.SUB && ir.IsInt(e.Type) {
			return ir.Int(-n)
		} else if e.Kind == ir.Convert {
			return typedConstant(args[0].Value(), e.Type, e.TypeText())
		}
		return nil
	}
	return e.With(args)
}

func fieldValue(value *ir.Expr, t types.Type) *ir.Expr {
	if value.Kind == ir.Constant {
		return typedConstant(value.Value(), t, "")
	}
	if value.Type == nil || !types.Identical(value.Type, t) {
		return nil
	}
	return value
}

// isPlace reports whether a lifted value can stand where a variable did, whose address may be needed.
func isPlace(e *ir.Expr) bool {
	switch ir.Core(e.Type).(type) {
	case *types.Struct, *types.Array:
		return e.Kind == ir.Outer || e.Kind == ir.Local || e.Kind == ir.Composite || e.Kind == ir.Unary ||
			(e.Kind == ir.Field || e.Kind == ir.Index) && isPlace(e.Args[0])
	}
	return true
}

func isVariable(e *ir.Expr) bool { return e.Kind != ir.Constant }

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
			return typedConstant(constant.Shift(constant.MakeInt64(x), op, uint(y)), whole.Type, "")
		}
		if op == token.QUO {
			op = token.QUO_ASSIGN // as go/constant names integer division
		}
		return typedConstant(constant.BinaryOp(constant.MakeInt64(x), op, constant.MakeInt64(y)), whole.Type, "")
	}
	whole.Effects = whole.Hazard()
	return whole
}

// arithmetic is operation for two lifted ints, either of which may be nil.
func arithmetic(a *ir.Expr, op token.Token, b *ir.Expr) *ir.Expr {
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

func negative(e *ir.Expr) *ir.Expr {
	switch {
	case e == nil:
		return nil
	case e.Kind == ir.Constant:
		return arithmetic(ir.Int(0), token.SUB, e)
	}
	return ir.Prefix(token.SUB, e, e.Type)
}
