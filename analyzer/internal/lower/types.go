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
	converted := ir.Apply(ir.Convert, text, t, e)
	if e.Kind == ir.Constant && ir.IsBasic(t, types.IsConstType) {
		return &ir.Expr{Kind: ir.Constant, Text: []string{converted.String()}, Type: t, Value: e.Value}
	}
	return converted
}

// hasType is false where e is, or may be, untyped and takes t from its context.
func hasType(e *ir.Expr, t types.Type) bool {
	switch {
	case e.Type == nil || !types.Identical(types.Default(e.Type), t):
		return false
	case e.Kind == ir.Constant:
		_, err := strconv.Atoi(e.Text[0])
		return ir.IsInt(t) && err == nil || t == types.Typ[types.Bool] ||
			t == types.Typ[types.Float64] && strings.Contains(e.Text[0], ".") && strings.Trim(e.Text[0], "0123456789.-") == ""
	case e.Kind == ir.Binary || e.Kind == ir.Unary:
		return ir.IsInt(t) || t == types.Typ[types.Bool] || !ir.IsBasic(t, types.IsBoolean) && !e.Any(shiftsConstant)
	}
	return true
}

func shiftsConstant(e *ir.Expr) bool {
	return (e.Op == token.SHL || e.Op == token.SHR) && e.Args[0].Kind == ir.Constant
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
	c := &ir.Expr{Kind: ir.Constant, Type: t, Value: value}
	if verbatim {
		c.Text = []string{l.file.Text(e.Pos(), e.End())}
		switch e := e.(type) {
		case *ast.BinaryExpr:
			c.Prec = e.Op.Precedence()
		case *ast.UnaryExpr:
			c.Prec = token.UnaryPrec
		}
		return c
	}
	if value.Kind() == constant.Bool {
		return l.convert(l.Scope.Bool(constant.BoolVal(value)), types.Default(t))
	}
	c.Text, c.Prec = []string{literal(value, t)}, token.ADD.Precedence()
	if _, err := strconv.ParseUint(c.Text[0], 10, 64); err == nil {
		c.Prec = 0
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
