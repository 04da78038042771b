package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

func (l *lowerer) rt() string { return l.Scope.Import(view.RT, "rt") }

func (l *lowerer) exprs(list []ast.Expr) (lowered []*ir.Expr) {
	for _, e := range list {
		lowered = append(lowered, l.expr(e))
	}
	return lowered
}

func (l *lowerer) expr(e ast.Expr) *ir.Expr {
	e = ast.Unparen(e)
	tv := l.file.Info.Types[e]
	if method := l.selectedMethod(e); method != nil {
		return l.methodValue(method, l.typeOf(e))
	}
	switch {
	case tv.Value != nil:
		return l.constant(e, tv.Value)
	case tv.IsType():
		t := l.typeOf(e)
		return &ir.Expr{Kind: ir.TypeName, Text: []string{l.typeText(t)}, Type: t}
	}
	if fn := l.namedFunc(e); fn != nil {
		return &ir.Expr{Text: []string{l.funcName(e, fn, true)}, Type: l.typeOf(e)}
	}
	switch e := e.(type) {
	case *ast.Ident:
		return l.ident(e)
	case *ast.SelectorExpr:
		return l.selector(e)
	case *ast.CallExpr:
		return l.call(e)
	case *ast.CompositeLit:
		return l.composite(e)
	case *ast.FuncLit:
		return l.closure(e)
	case *ast.BinaryExpr:
		return l.binary(e)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.StarExpr:
		return dereference(l.expr(e.X))
	case *ast.IndexExpr:
		x := l.template(ir.Index, e, e.X, e.Index)
		x.Effects = indexEffects(x)
		return x
	case *ast.SliceExpr:
		x := l.template(ir.Other, e, e.X, e.Low, e.High, e.Max)
		x.Name, x.Effects = ir.Reslice, ir.Panics
		return x
	case *ast.TypeAssertExpr:
		x := l.template(ir.Other, e, e.X, e.Type)
		x.Effects = ir.Panics
		return x
	}
	l.refuse(e, "move it into a function that does not touch distributed data", "commopt does not know the expression %s", l.source(e))
	return nil
}

// template keeps the user's text around the operands, which may be nil.
func (l *lowerer) template(kind ir.Kind, n ast.Node, operands ...ast.Expr) *ir.Expr {
	x := &ir.Expr{Kind: kind, Pos: l.position(n)}
	if e, ok := n.(ast.Expr); ok {
		x.Type = l.typeOf(e)
	}
	from := n.Pos()
	for _, operand := range operands {
		if operand != nil {
			x.Text, x.Args = append(x.Text, l.file.Text(from, operand.Pos())), append(x.Args, l.expr(operand))
			from = operand.End()
		}
	}
	x.Text = append(x.Text, l.file.Text(from, n.End()))
	return x
}

func indexEffects(x *ir.Expr) ir.Effects {
	switch ir.Core(x.Args[0].Type).(type) {
	case *types.Array:
		if x.Args[1].Kind == ir.Constant {
			return 0
		}
		return ir.Panics
	case *types.Pointer:
		return ir.Reads | ir.Panics
	}
	return ir.Varies | ir.Panics
}

func dereference(pointer *ir.Expr) *ir.Expr {
	x := ir.Prefix(token.MUL, pointer, ir.Core(pointer.Type).(*types.Pointer).Elem())
	x.Effects = ir.Reads | ir.Panics
	return x
}

func address(e *ir.Expr) *ir.Expr {
	if v := e.Root(); v != nil {
		v.Escapes = true
	}
	return ir.Prefix(token.AND, e, types.NewPointer(e.Type))
}

func (l *lowerer) unary(e *ast.UnaryExpr) *ir.Expr {
	operand := l.expr(e.X)
	if e.Op == token.AND {
		return l.addressOf(operand)
	}
	x := ir.Prefix(e.Op, operand, l.typeOf(e))
	if e.Op == token.ARROW {
		x.Effects = ir.Writes | ir.Varies
	}
	return x
}

func (l *lowerer) addressOf(operand *ir.Expr) *ir.Expr {
	if operand.Name != constructor {
		return address(operand)
	}
	x := ir.Apply(ir.Unary, l.builtinName("new"), types.NewPointer(operand.Type), operand)
	x.Op = token.AND
	return x
}

func (l *lowerer) builtinName(name string) string {
	if !l.Scope.Sees(types.Universe.Lookup(name)) {
		ir.Refuse(l.at.Pos, "rename the variable that shadows it", "the built-in %s is shadowed at the block", name)
	}
	return name
}

func (l *lowerer) binary(e *ast.BinaryExpr) *ir.Expr {
	if l.file.Info.Types[e.Y].IsNil() && l.boundFunc(e.X) != nil {
		return l.Scope.Bool(e.Op == token.NEQ)
	}
	x := l.template(ir.Binary, e, e.X, e.Y)
	x.Op, x.Prec = e.Op, e.Op.Precedence()
	x.Effects = x.Hazard()
	if x.ShortCircuits() && looksRepeated(x.Args[0], x.Op, x.Args[1]) {
		x.Args[1] = ir.Apply(ir.Other, l.rt()+".Variable", x.Type, x.Args[1])
	}
	return x
}

// looksRepeated reports whether vet would object to two operands of && or ||,
// as it may once two of a helper's names stand for one variable.
func looksRepeated(a *ir.Expr, op token.Token, b *ir.Expr) bool {
	switch {
	case a.Op == op:
		return looksRepeated(a.Args[0], op, b) || looksRepeated(a.Args[1], op, b)
	case b.Op == op:
		return looksRepeated(a, op, b.Args[0]) || looksRepeated(a, op, b.Args[1])
	case a.Op == b.Op && (op == token.LAND && a.Op == token.EQL || op == token.LOR && a.Op == token.NEQ) && b.Args[1].Kind == ir.Constant:
		a, b = a.Args[0], b.Args[0]
	}
	return a.Kind == b.Kind && a.String() == b.String()
}

func (l *lowerer) boundFunc(e ast.Expr) *thunk {
	if id, ok := ast.Unparen(e).(*ast.Ident); ok && l.file.Info.Uses[id] != nil {
		b, _ := l.lookup(l.file.Info.Uses[id])
		return b.fn
	}
	return nil
}

func (l *lowerer) ident(id *ast.Ident) *ir.Expr {
	switch obj := l.file.Info.Uses[id].(type) {
	case *types.Var:
		return l.variable(id, obj)
	case *types.Nil:
		return &ir.Expr{Text: []string{l.builtinName("nil")}, Type: obj.Type()}
	}
	return l.declare(id)
}

func (l *lowerer) variable(id *ast.Ident, obj *types.Var) *ir.Expr {
	b, bound := l.lookup(obj)
	var x ir.Expr
	switch {
	case b.copied:
		x = *l.copiedVariable(b, id)
	case b.fn != nil && b.fn.yield != nil:
		l.refuse(id, "call it directly", "the iterator passes %s on", id.Name)
	case b.fn != nil:
		t := l.typeOf(id)
		l.within(b.fn.frame, func() { x = *l.convert(l.expr(b.fn.expr), t) })
	case bound:
		if x = *b.value; x.Type == nil {
			x.Type = l.typeOf(id)
		}
		if x.Var != nil && x.Var.Mutated && l.opaque > 0 {
			x.Var.Escapes = true
		}
	default:
		name, ok := l.Scope.Variable(obj)
		if !ok {
			l.refuse(id, "rename one of the two", "the variable %s is shadowed at the block, or out of its reach", id.Name)
		}
		x = ir.Expr{Kind: ir.Outer, Text: []string{name}, Object: obj, Type: obj.Type()}
	}
	if x.Table == nil {
		x.Table = l.View.Table(obj)
	}
	return &x
}

func (l *lowerer) selector(e *ast.SelectorExpr) *ir.Expr {
	s := l.file.Info.Selections[e]
	if s == nil {
		return l.ident(e.Sel)
	}
	return l.fields(l.expr(e.X), s.Index(), l.file.Info.Types[e.X].Addressable(), e)
}

// selectedMethod returns the selector of the method that e denotes, if it does, without its type arguments.
func (l *lowerer) selectedMethod(e ast.Expr) *ast.SelectorExpr {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return l.selectedMethod(e.X)
	case *ast.IndexListExpr:
		return l.selectedMethod(e.X)
	case *ast.SelectorExpr:
		if s := l.file.Info.Selections[e]; s != nil && s.Kind() != types.FieldVal {
			return e
		}
	}
	return nil
}

// methodValue lowers a method that is not called here.
func (l *lowerer) methodValue(e *ast.SelectorExpr, t types.Type) *ir.Expr {
	s := l.file.Info.Selections[e]
	if s.Kind() == types.MethodExpr {
		return &ir.Expr{Text: []string{"(" + l.typeText(l.typeOf(e.X)) + ")." + l.methodName(s.Obj().(*types.Func), e) + l.typeArguments(e.Sel)}, Type: t}
	}
	receiver, method := l.method(l.expr(e.X), s.Obj().(*types.Func), l.file.Info.Types[e.X].Addressable(), e)
	return &ir.Expr{Text: []string{"", "." + l.methodName(method, e) + l.typeArguments(e.Sel)}, Args: []*ir.Expr{receiver}, Type: t, Effects: ir.Reads | ir.Panics}
}

// fields selects a path of fields, through embedded ones too.
func (l *lowerer) fields(x *ir.Expr, path []int, addressable bool, at ast.Node) *ir.Expr {
	for _, k := range path {
		t, effects := x.Type, ir.Effects(0)
		if pointer, ok := ir.Core(t).(*types.Pointer); ok {
			t, effects, addressable = pointer.Elem(), ir.Reads|ir.Panics, true
		}
		field := ir.Core(t).(*types.Struct).Field(k)
		before, after, ok := l.Scope.Field(t, field, k, addressable)
		if !ok {
			l.refuse(at, "export it, or give its struct a name at package level", "the field %s is out of the block's reach", field.Name())
		}
		x = &ir.Expr{Kind: ir.Field, Text: []string{before, after}, Args: []*ir.Expr{x}, Type: field.Type(), Object: field, Effects: effects}
		if before != "" {
			x.Prec = token.UnaryPrec
		}
	}
	return x
}

// method returns the operand that has a method, and the method that it has,
// which is concrete if inlining has shown the operand's type.
func (l *lowerer) method(x *ir.Expr, m *types.Func, addressable bool, at ast.Node) (*ir.Expr, *types.Func) {
	if x.Kind == ir.Convert && types.IsInterface(x.Type) && !types.IsInterface(x.Args[0].Type) {
		x, addressable = x.Args[0], false
	}
	obj, path, _ := types.LookupFieldOrMethod(x.Type, true, m.Pkg(), m.Name())
	found, ok := obj.(*types.Func)
	if !ok {
		return x, m
	}
	return l.fields(x, path[:len(path)-1], addressable, at), found
}

func (l *lowerer) methodName(m *types.Func, at ast.Node) string {
	name, ok := l.Scope.Method(m)
	if !ok {
		l.refuse(at, "export it", "the method %s is out of the block's reach", m.Name())
	}
	return name
}

// namedFunc returns the identifier of the package-level function that e denotes, if it does.
func (l *lowerer) namedFunc(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		return l.namedFunc(e.X)
	case *ast.IndexListExpr:
		return l.namedFunc(e.X)
	case *ast.SelectorExpr:
		if l.file.Info.Selections[e] == nil {
			return l.namedFunc(e.Sel)
		}
	case *ast.Ident:
		if _, ok := l.file.Info.Uses[e].(*types.Func); ok {
			return e
		}
	}
	return nil
}

// funcName writes type arguments where the user did, or where no call is there to infer them.
func (l *lowerer) funcName(e ast.Expr, id *ast.Ident, asValue bool) string {
	name, ok := l.Scope.Func(l.file.Info.Uses[id].(*types.Func))
	if !ok || l.file.Model {
		l.refuse(e, "move it to a package that the block's imports", "the function %s is out of the block's reach", id.Name)
	}
	if !asValue && ast.Unparen(e).End() == id.End() {
		return name
	}
	return name + l.typeArguments(id)
}

// typeArguments writes those of a use of a generic function or method.
func (l *lowerer) typeArguments(id *ast.Ident) string {
	var args []string
	for _, t := range l.substituteList(l.file.Info.Instances[id].TypeArgs) {
		args = append(args, l.typeText(t))
	}
	if args == nil {
		return ""
	}
	return "[" + strings.Join(args, ", ") + "]"
}

type span struct{ from, to token.Pos }

func (s span) Pos() token.Pos { return s.from }
func (s span) End() token.Pos { return s.to }
