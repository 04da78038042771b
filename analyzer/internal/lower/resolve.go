package lower

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A callee is a function that is known statically.
type callee struct {
	name     string
	object   *types.Func // nil for a literal
	receiver *ir.Expr
	yield    *yield

	// If its source is in view:
	syntax   ast.Node
	recv     *ast.Ident
	typ      *ast.FuncType
	body     *ast.BlockStmt
	file     *view.File
	lexical  *frame
	typeArgs view.TypeArgs
}

// params returns the names of the parameters, with nil for one that has none.
func (fn *callee) params() []*ast.Ident { return namesOf(fn.typ.Params) }

func namesOf(list *ast.FieldList) (names []*ast.Ident) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		if names = append(names, field.Names...); field.Names == nil {
			names = append(names, nil)
		}
	}
	return names
}

// signature is in terms of the callee's own type parameters.
func (fn *callee) signature() *types.Signature {
	if d, ok := fn.syntax.(*ast.FuncDecl); ok {
		return fn.file.Info.Defs[d.Name].(*types.Func).Signature()
	}
	return fn.file.Info.TypeOf(fn.syntax.(*ast.FuncLit)).(*types.Signature)
}

// resolve returns the function that e denotes, or nil if that depends on the run.
func (l *lowerer) resolve(e ast.Expr) (fn *callee) {
	e = ast.Unparen(e)
	if id := l.namedFunc(e); id != nil {
		return l.declared(l.file.Info.Uses[id].(*types.Func), l.typeArgs.List(l.file.Info.Instances[id].TypeArgs))
	}
	if m := l.selectedMethod(e); m != nil && l.file.Info.Selections[m].Kind() == types.MethodVal {
		receiver, method := l.method(l.expr(m.X), l.file.Info.Selections[m].Obj().(*types.Func), l.file.Info.Types[m.X].Addressable(), m)
		return l.bound(receiver, method, l.typeArgs.List(l.file.Info.Instances[m.Sel].TypeArgs))
	}
	switch e := e.(type) {
	case *ast.FuncLit:
		return &callee{name: "result", syntax: e, typ: e.Type, body: e.Body, file: l.file, lexical: l.frame, typeArgs: l.typeArgs}
	case *ast.Ident:
		t := l.thunkOf(e)
		if t == nil {
			return nil
		}
		if t.yield != nil {
			return &callee{name: e.Name, yield: t.yield}
		}
		if l.within(t.frame, func() { fn = l.resolve(t.expr) }); fn != nil && fn.object == nil {
			fn.name = e.Name
		}
	case *ast.CallExpr:
		if l.file.Info.Types[e.Fun].IsType() {
			return l.resolve(e.Args[0])
		}
		if l.opaque == 0 && l.isFactoryCall(e) {
			return l.produced(e)
		}
	}
	return fn
}

// thunkOf returns the function in a variable, if it is always the same one.
func (l *lowerer) thunkOf(id *ast.Ident) *thunk {
	obj, ok := l.file.Info.Uses[id].(*types.Var)
	if !ok {
		return nil
	}
	b, bound := l.lookup(obj)
	if bound && b.fn == nil && b.value.Kind == ir.Outer {
		obj = b.value.Declared().(*types.Var)
	} else if bound {
		return b.fn
	}
	facts := l.View.Variable(obj)
	if facts.Value == nil || !facts.Fixed() {
		return nil
	}
	var t *thunk
	if file := l.View.File(obj.Pos()); file.Source != nil {
		f := newFrame(file, b.frame)
		f.outside = true
		l.within(f, func() { t = l.delay(facts.Value) })
	}
	return t
}

// delay returns a thunk for e, if e is a function that can be evaluated at any later time.
func (l *lowerer) delay(e ast.Expr) *thunk {
	if _, ok := ir.Core(l.typeOf(e)).(*types.Signature); !ok {
		return nil
	}
	static := l.namedFunc(e) != nil || l.bindsAlike(e)
	switch x := ast.Unparen(e).(type) {
	case *ast.FuncLit:
		static = true
	case *ast.Ident:
		if t := l.thunkOf(x); t != nil && t.yield != nil {
			return t
		} else if t != nil {
			static = true
		}
	case *ast.CallExpr:
		// A thread's own call is made where it stands, in case it panics.
		static = (l.copier != nil || l.outside) && l.isFactoryCall(x)
	}
	if !static {
		return nil
	}
	return &thunk{expr: e, frame: l.frame}
}

// bindsAlike reports whether e is a method that gets the same receiver whenever it is
// selected: the operand itself, and not a copy of what it points to or embeds.
func (l *lowerer) bindsAlike(e ast.Expr) bool {
	method := l.selectedMethod(e)
	s := l.file.Info.Selections[method]
	if s == nil || s.Kind() != types.MethodVal || len(s.Index()) > 1 {
		return false
	}
	_, has := s.Recv().Underlying().(*types.Pointer)
	_, wants := s.Obj().(*types.Func).Signature().Recv().Type().Underlying().(*types.Pointer)
	return has == wants && l.neverChanges(method.X)
}

// isFactoryCall reports whether a call returns a closure that depends on
// nothing but its arguments, which keep their values.
func (l *lowerer) isFactoryCall(call *ast.CallExpr) bool {
	callee := typeutil.StaticCallee(l.file.Info, call)
	if callee == nil || l.View.Decl(callee) == nil || slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return !l.neverChanges(e) }) {
		return false
	}
	d := l.View.Decl(callee)
	if d.Recv != nil && !l.bindsAlike(call.Fun) {
		return false
	}
	pure := l.Oracle.Body(d)&^(ir.Panics|ir.Raises|ir.Loops) == 0
	last := d.Body.List[len(d.Body.List)-1]
	for id, obj := range definedIn(l.View.File(d.Pos()).Info, d) {
		pure = pure && (id.Pos() > last.Pos() || l.View.Variable(obj).Fixed())
	}
	return pure
}

func definedIn(info *types.Info, n ast.Node) iter.Seq2[*ast.Ident, types.Object] {
	return func(yield func(*ast.Ident, types.Object) bool) {
		for node := range ast.Preorder(n) {
			if id, ok := node.(*ast.Ident); ok && info.Defs[id] != nil && !yield(id, info.Defs[id]) {
				return
			}
		}
	}
}

// neverChanges holds for arithmetic on constants and on variables that keep their values.
func (l *lowerer) neverChanges(e ast.Expr) bool {
	if l.file.Info.Types[e].Value != nil {
		return true
	}
	switch x := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		return l.neverChanges(x.X) && l.neverChanges(x.Y)
	case *ast.CallExpr:
		return l.file.Info.Types[x.Fun].IsType() && ir.IsBasic(l.typeOf(x), types.IsNumeric) && l.neverChanges(x.Args[0])
	}
	id, ok := ast.Unparen(e).(*ast.Ident)
	if !ok {
		return false
	}
	obj, ok := l.file.Info.Uses[id].(*types.Var)
	if !ok {
		return false
	}
	if b, bound := l.lookup(obj); bound && b.value != nil && b.value.Kind == ir.Outer {
		obj = b.value.Declared().(*types.Var)
	}
	return l.View.Variable(obj).Fixed()
}

// declared returns the callee for a function or method, with its source if that is in view.
func (l *lowerer) declared(obj *types.Func, typeArgs []types.Type) *callee {
	fn := &callee{name: obj.Name(), object: obj}
	d := l.View.Decl(obj)
	if d == nil {
		d = l.View.Model(obj)
	}
	if d == nil {
		return fn
	}
	fn.syntax, fn.typ, fn.body, fn.file = d, d.Type, d.Body, l.View.File(d.Pos())
	if d.Recv != nil {
		fn.recv = namesOf(d.Recv)[0]
	}
	params := slices.AppendSeq(slices.Collect(fn.signature().RecvTypeParams().TypeParams()), fn.signature().TypeParams().TypeParams())
	fn.typeArgs = make(view.TypeArgs)
	for k, t := range typeArgs {
		fn.typeArgs[params[k].Obj().Pos()] = t
	}
	return fn
}

// bound returns the callee for a method, which may have type arguments besides its receiver's.
func (l *lowerer) bound(receiver *ir.Expr, method *types.Func, typeArgs []types.Type) *callee {
	if named := scope.NamedOf(receiver.Type); named != nil {
		typeArgs = append(slices.Collect(named.TypeArgs().Types()), typeArgs...)
	}
	fn := l.declared(method, typeArgs)
	fn.receiver = receiver
	return fn
}

// isAbstract reports whether fn is the method of an interface.
func (fn *callee) isAbstract() bool { return fn.receiver != nil && types.IsInterface(fn.receiver.Type) }

// produced inlines a call whose function ends by returning a function, and returns that one.
func (l *lowerer) produced(e ast.Expr) (fn *callee) {
	if result, ok := l.produce(e); ok && result.fn != nil && result.fn.yield == nil {
		l.within(result.fn.frame, func() { fn = l.resolve(result.fn.expr) })
	}
	return fn
}

// produce inlines a call if its function ends with its only return, of a function.
func (l *lowerer) produce(e ast.Expr) (result argument, ok bool) {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if _, isFunc := ir.Core(l.typeOf(e)).(*types.Signature); !ok || !isFunc || l.file.Info.Types[call.Fun].IsType() {
		return result, false
	}
	producer := l.resolve(call.Fun)
	if producer == nil || producer.body == nil || namesOf(producer.typ.Results)[0] != nil || hasDefer(producer.body) || slices.Contains(l.active, producer.syntax) {
		return result, false
	}
	list := producer.body.List
	last, ok := list[len(list)-1].(*ast.ReturnStmt)
	if !ok || countReturns(producer.body) != 1 {
		return result, false
	}
	defer func(at *ir.Stmt) { l.at = at }(l.at)
	l.within(l.enter(producer, l.arguments(call, producer), call), func() {
		l.list(list[:len(list)-1])
		if result = l.function(last.Results[0]); result.fn == nil {
			result.value = l.temporary("fn", result.value)
		}
	})
	l.leave()
	return result, true
}

// function lowers an expression, as a function that is known statically if it can.
func (l *lowerer) function(e ast.Expr) argument {
	if value := l.operands[ast.Unparen(e)]; value != nil {
		return argument{value: value}
	}
	if t := l.delay(e); t != nil {
		return argument{fn: t}
	}
	if result, ok := l.produce(e); ok {
		return result
	}
	return argument{value: l.expr(e)}
}

func countReturns(body *ast.BlockStmt) (n int) {
	ast.Inspect(body, func(node ast.Node) bool {
		if _, ok := node.(*ast.ReturnStmt); ok {
			n++
		}
		_, literal := node.(*ast.FuncLit)
		return !literal
	})
	return n
}

func (fn *callee) isPar() bool { return fn.object != nil && view.In(fn.object, knowledge.Par) }
