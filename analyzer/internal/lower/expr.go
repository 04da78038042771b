package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/internal/compiler/ir"
)

func (l *lowerer) rt() string { return l.Scope.Import(knowledge.RT, "rt") }

func (l *lowerer) exprs(list []ast.Expr) (lowered []*ir.Expr) {
	for _, e := range list {
		lowered = append(lowered, l.expr(e))
	}
	return lowered
}

func (l *lowerer) expr(e ast.Expr) *ir.Expr {
	e = ast.Unparen(e)
	if value := l.operands[e]; value != nil {
		return value
	}
	tv := l.file.Info.Types[e]
	if method := l.selectedMethod(e); method != nil {
		return l.methodValue(method, l.typeOf(e))
	}
	switch {
	case tv.Value != nil:
		return l.constant(e, tv.Value)
	case tv.IsType():
		t := l.typeOf(e)
		return &ir.Expr{Kind: ir.TypeName, Source: ir.Written(l.typeText(t)), Type: t}
	}
	if fn := l.namedFunc(e); fn != nil {
		return opaque(l.typeOf(e), l.funcName(e, fn, true))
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
		x := l.template(ir.Reslice, e, e.X, e.Low, e.High, e.Max)
		x.Effects = ir.Panics
		return x
	case *ast.TypeAssertExpr:
		x := l.template(ir.Opaque, e, e.X, e.Type)
		x.Effects = ir.Panics
		return x
	}
	l.refuse(e, "move it into a function that does not touch distributed data", "commopt does not know the expression %s", l.source(e))
	return nil
}

// opaque returns an expression that is all text.
func opaque(t types.Type, text string) *ir.Expr { return &ir.Expr{Source: ir.Written(text), Type: t} }

// applied returns a call of a function that the passes need not know of.
func applied(function string, t types.Type, args ...*ir.Expr) *ir.Expr {
	return &ir.Expr{Source: ir.List(function+"(", len(args), ")"), Args: args, Type: t}
}

// asserted returns "x.(t)".
func (l *lowerer) asserted(x *ir.Expr, t types.Type) *ir.Expr {
	return &ir.Expr{Source: ir.Written("", ".("+l.typeText(t)+")"), Args: []*ir.Expr{x}, Type: t}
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
			x.Source.Text, x.Args = append(x.Source.Text, l.file.Text(from, operand.Pos())), append(x.Args, l.expr(operand))
			from = operand.End()
		}
	}
	x.Source.Text = append(x.Source.Text, l.file.Text(from, n.End()))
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
	x := address(operand)
	if operand.Kind == ir.Composite && operand.IsBridged() {
		x.Source = ir.List(l.builtinName("new")+"(", 1, ")")
	}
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
		return l.boolean(e.Op == token.NEQ)
	}
	x := l.template(ir.Binary, e, e.X, e.Y)
	x.Payload, x.Source.Prec = ir.Token(e.Op), e.Op.Precedence()
	x.Effects = x.Hazard()
	if x.ShortCircuits() && looksRepeated(x.Args[0], x.Operator(), x.Args[1]) {
		x.Args[1] = applied(l.rt()+".Variable", x.Type, x.Args[1])
	}
	return x
}

// looksRepeated reports whether vet would object to two operands of && or ||,
// as it may once two of a helper's names stand for one variable.
func looksRepeated(a *ir.Expr, op token.Token, b *ir.Expr) bool {
	switch left, right := a.Operator(), b.Operator(); {
	case left == op:
		return looksRepeated(a.Args[0], op, b) || looksRepeated(a.Args[1], op, b)
	case right == op:
		return looksRepeated(a, op, b.Args[0]) || looksRepeated(a, op, b.Args[1])
	case left == right && (op == token.LAND && left == token.EQL || op == token.LOR && left == token.NEQ) && b.Args[1].Kind == ir.Constant:
		a, b = a.Args[0], b.Args[0]
	}
	return ir.Equal(a, b)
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
		return opaque(obj.Type(), l.builtinName("nil"))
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
		if x.AsVar() != nil && x.AsVar().Mutated && l.opaque > 0 {
			x.AsVar().Escapes = true
		}
	default:
		return l.outer(id, obj)
	}
	return &x
}

func (l *lowerer) outer(id *ast.Ident, obj *types.Var) *ir.Expr {
	name, direct := l.Scope.Direct(obj)
	if !direct {
		var ok bool
		if name, ok = l.Scope.VariableBridge(obj); !ok {
			l.refuse(id, "rename one of the two", "the variable %s is shadowed at the block, or out of its reach", id.Name)
		}
	}
	v := &ir.OuterVar{Object: obj, Bridged: !direct, Table: l.View.Table(obj)}
	return &ir.Expr{Kind: ir.Outer, Payload: v, Source: ir.Written(name), Type: obj.Type()}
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
		return opaque(t, "("+l.typeText(l.typeOf(e.X))+")."+l.methodName(s.Obj().(*types.Func), e)+l.typeArguments(e.Sel))
	}
	receiver, method := l.method(l.expr(e.X), s.Obj().(*types.Func), l.file.Info.Types[e.X].Addressable(), e)
	source := ir.Written("", "."+l.methodName(method, e)+l.typeArguments(e.Sel))
	return &ir.Expr{Source: source, Args: []*ir.Expr{receiver}, Type: t, Effects: ir.Reads | ir.Panics}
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
		x = &ir.Expr{Kind: ir.Field, Payload: ir.Member{Field: field}, Source: ir.Written(before, after), Args: []*ir.Expr{x}, Type: field.Type(), Effects: effects}
		if before != "" {
			x.Source.Prec = token.UnaryPrec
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
	for _, t := range l.typeArgs.List(l.file.Info.Instances[id].TypeArgs) {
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
