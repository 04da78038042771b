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

func (l *lowerer) typeOf(e ast.Expr) types.Type { return l.substitute(l.file.Info.TypeOf(e)) }

// substitute replaces the type parameters of the function being inlined.
func (f *frame) substitute(t types.Type) types.Type {
	if len(f.typeArgs) == 0 || t == nil {
		return t
	}
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if arg := f.typeArgs[t.Obj().Pos()]; arg != nil {
			return arg
		}
	case *types.Pointer:
		return types.NewPointer(f.substitute(t.Elem()))
	case *types.Slice:
		return types.NewSlice(f.substitute(t.Elem()))
	case *types.Array:
		return types.NewArray(f.substitute(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(f.substitute(t.Key()), f.substitute(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), f.substitute(t.Elem()))
	case *types.Tuple:
		return f.substituteTuple(t)
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, f.substituteTuple(t.Params()), f.substituteTuple(t.Results()), t.Variadic())
	case *types.Struct:
		fields, tags := make([]*types.Var, t.NumFields()), make([]string, t.NumFields())
		for k := range fields {
			v := t.Field(k)
			fields[k], tags[k] = types.NewField(v.Pos(), v.Pkg(), v.Name(), f.substitute(v.Type()), v.Embedded()), t.Tag(k)
		}
		return types.NewStruct(fields, tags)
	case *types.Named:
		if args := f.substituteList(t.TypeArgs()); len(args) > 0 {
			if instance, err := types.Instantiate(nil, t.Origin(), args, false); err == nil {
				return instance
			}
		}
	}
	return t
}

func (f *frame) substituteTuple(t *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range t.Variables() {
		vars = append(vars, types.NewParam(v.Pos(), v.Pkg(), v.Name(), f.substitute(v.Type())))
	}
	return types.NewTuple(vars...)
}

func (f *frame) substituteList(list *types.TypeList) (args []types.Type) {
	for t := range list.Types() {
		args = append(args, f.substitute(t))
	}
	return args
}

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
