package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
)

func (l *lowerer) typeOf(e ast.Expr) types.Type { return l.typeArgs.Substitute(l.file.Info.TypeOf(e)) }

func (l *lowerer) typeText(t types.Type) string {
	text, ok := l.Scope.Type(t)
	if !ok {
		ir.Refuse(l.at.Pos, "declare the type at package level, and do not shadow its name", "the type %v cannot be named at the block", t)
	}
	return text
}

// convert returns e such that "v := e" gives v the type t.
func (l *lowerer) convert(e *ir.Expr, t types.Type) *ir.Expr {
	if hasType(e, t) {
		return e
	}
	return l.conversion(e, t)
}

func (l *lowerer) conversion(e *ir.Expr, t types.Type) *ir.Expr {
	text := l.typeText(t)
	if strings.HasPrefix(text, "*") || strings.HasPrefix(text, "func") || strings.Contains(text, "chan") {
		text = "(" + text + ")"
	}
	converted := ir.Conversion(e, t, text)
	if e.Kind == ir.Constant && ir.IsBasic(t, types.IsConstType) {
		return spelledConstant(e.Value(), t, converted.Code())
	}
	return converted
}

// hasType is false where e is, or may be, untyped and takes t from its context.
func hasType(e *ir.Expr, t types.Type) bool {
	switch {
	case e.Type == nil || !types.Identical(types.Default(e.Type), t):
		return false
	case e.Kind == ir.Constant:
		text := e.Code()
		_, err := strconv.Atoi(text)
		return ir.IsInt(t) && err == nil || t == types.Typ[types.Bool] ||
			t == types.Typ[types.Float64] && strings.Contains(text, ".") && strings.Trim(text, "0123456789.-") == ""
	case e.Kind == ir.Binary || e.Kind == ir.Unary:
		return ir.IsInt(t) || t == types.Typ[types.Bool] || !ir.IsBasic(t, types.IsBoolean) && !e.Any(shiftsConstant)
	}
	return true
}

func shiftsConstant(e *ir.Expr) bool {
	return (e.Operator() == token.SHL || e.Operator() == token.SHR) && e.Args[0].Kind == ir.Constant
}

func spelledConstant(value constant.Value, t types.Type, text string) *ir.Expr {
	return &ir.Expr{Kind: ir.Constant, Payload: ir.Value{Value: value}, Source: ir.Written(text), Type: t}
}

func (l *lowerer) boolean(b bool) *ir.Expr {
	return spelledConstant(constant.MakeBool(b), types.Typ[types.Bool], l.Scope.BoolName(b))
}

// constant keeps the user's text if it means the same at the block.
func (l *lowerer) constant(e ast.Expr, value constant.Value) *ir.Expr {
	t, verbatim := l.typeOf(e), true
	e = ast.Unparen(e)
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			name, ok := l.Scope.Direct(l.file.Info.Uses[n.Sel])
			verbatim = verbatim && ok && name == l.source(n)
			return false
		case *ast.Ident:
			obj := l.file.Info.Uses[n]
			_, variable := obj.(*types.Var)
			verbatim = verbatim && obj != nil && !variable && l.Scope.Sees(obj)
		}
		return verbatim
	})
	if verbatim {
		c := spelledConstant(value, t, l.file.Text(e.Pos(), e.End()))
		switch e := e.(type) {
		case *ast.BinaryExpr:
			c.Source.Prec = e.Op.Precedence()
		case *ast.UnaryExpr:
			c.Source.Prec = token.UnaryPrec
		}
		return c
	}
	if value.Kind() == constant.Bool {
		return l.convert(l.boolean(constant.BoolVal(value)), types.Default(t))
	}
	c := spelledConstant(value, t, literal(value, t))
	if _, err := strconv.ParseUint(c.Code(), 10, 64); err != nil {
		c.Source.Prec = token.ADD.Precedence()
	}
	if basic, ok := t.(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
		return c
	}
	return l.convert(c, t)
}

func literal(value constant.Value, t types.Type) string {
	switch {
	case ir.IsBasic(t, types.IsInteger):
		return constant.ToInt(value).ExactString()
	case value.Kind() == constant.Complex:
		return literal(constant.Real(value), nil) + " + " + literal(constant.Imag(value), nil) + "*1i"
	case value.Kind() == constant.Float:
		if v, exact := constant.Float64Val(value); exact {
			return strconv.FormatFloat(v, 'g', -1, 64)
		}
		return strings.Replace(value.ExactString(), "/", ".0/", 1)
	}
	return value.ExactString()
}
