package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// An argument is a value, or a function that is known statically.
type argument struct {
	value *ir.Expr
	fn    *thunk
}

func (a argument) isOrdered() bool {
	return a.value.Any(func(e *ir.Expr) bool { return e.Kind == ir.Inline || e.Kind == ir.Call || e.Kind == ir.Touch })
}

// inlineCall inlines a call that may touch distributed data.
func (l *lowerer) inlineCall(e *ast.CallExpr, fn *callee) *ir.Expr {
	if l.opaque > 0 {
		l.refuseOpaque(e)
	}
	if fn != nil && fn.yield != nil {
		return l.yieldTo(fn.yield, e)
	}
	if l.PerThread && (fn == nil || fn.isAbstract()) {
		return l.dispatch(e, fn)
	} else if fn != nil && fn.isAbstract() {
		fn = l.implementation(e, fn)
	} else if fn == nil {
		fn = l.assumeTarget(e, e.Fun, l.targets(e, e.Fun, e.Lparen))
	}
	if fn.isPar() {
		if x := l.parCall(e, fn); x != nil {
			return x
		}
	}
	if fn.body == nil {
		l.checkEffects(e, l.effectsOf(e, fn))
		if l.namedFunc(e.Fun) == nil && !takesFunc(fn.object) {
			return l.plainCall(e, nil, l.Oracle.Outside(fn.object)) // the possibility assumed is harmless
		}
		l.refuse(e, "write it as a loop, or read the values first",
			"%s is not in view, and calls back code that touches distributed data", l.source(e.Fun))
	}
	return l.inline(fn, func() []argument { return l.arguments(e, fn) }, e)
}

func takesFunc(fn *types.Func) bool {
	return slices.ContainsFunc(slices.Collect(fn.Signature().Params().Variables()), func(v *types.Var) bool {
		_, isFunc := v.Type().Underlying().(*types.Signature)
		return isFunc || types.IsInterface(v.Type())
	})
}

// values lowers a list of expressions, or one call with several results.
func (l *lowerer) values(list []ast.Expr) []*ir.Expr {
	values := l.exprs(list)
	if len(values) != 1 || !isTuple(values[0].Type) {
		return values
	}
	s := &ir.Stmt{Kind: ir.Assign, Op: token.DEFINE, Rhs: values}
	for v := range values[0].Type.(*types.Tuple).Variables() {
		s.Lhs = append(s.Lhs, ir.Ref(l.Scope.NewVar("part", v.Type())))
	}
	return slices.Clone(l.emit(s).Lhs)
}

// arguments returns one for each of fn's parameters.
func (l *lowerer) arguments(e *ast.CallExpr, fn *callee) (args []argument) {
	params, fixed := fn.params(), len(fn.params())
	if fn.signature().Variadic() && !e.Ellipsis.IsValid() {
		fixed--
	}
	if len(e.Args) == 1 && isTuple(l.typeOf(e.Args[0])) {
		for _, value := range l.values(e.Args) {
			args = append(args, argument{value: value})
		}
	} else {
		for k, arg := range e.Args {
			// An iterator that is made here is inlined ahead of the earlier arguments.
			_, made := ast.Unparen(arg).(*ast.CallExpr)
			if k < fixed && params[k] != nil && params[k].Name != "_" && l.View.Variable(fn.file.Info.Defs[params[k]]).Fixed() &&
				(!made || !slices.ContainsFunc(args, argument.isOrdered)) {
				args = append(args, l.function(arg))
			} else {
				args = append(args, argument{value: l.expr(arg)})
			}
		}
	}
	if fixed == len(params) {
		return args
	}
	var rest []*ir.Expr
	for _, arg := range args[fixed:] {
		rest = append(rest, arg.value)
	}
	t := fn.typeArgs.Substitute(fn.signature().Params().At(fixed).Type())
	packed := &ir.Expr{Kind: ir.Composite, Payload: &ir.Literal{Fields: positions(len(rest))}, Args: rest, Type: t}
	if packed.Source = ir.List(l.typeText(t)+"{", len(rest), "}"); rest == nil {
		packed = opaque(t, l.typeText(t)+"("+l.builtinName("nil")+")")
	}
	return append(args[:fixed], argument{value: packed})
}

// enter binds fn's parameters, and returns the frame for its body. leave must follow.
func (l *lowerer) enter(fn *callee, args []argument, call *ast.CallExpr) *frame {
	l.checkInlinable(fn, call)
	l.active = append(l.active, fn.syntax)
	f := newFrame(fn.file, fn.lexical)
	f.typeArgs, f.own = fn.typeArgs, fn.lexical != nil && fn.lexical.own
	if f.modelled = l.modelled; !l.file.Model {
		f.modelled = call.Lparen
	}
	if f.calls = l.calls; !fn.file.Model {
		caller := l.View.File(f.modelled).Types.Path()
		f.calls = &ir.InlinedCall{Function: fn.traceName(), Pos: l.position(call), Package: caller, Outer: l.calls}
	}

	signature := fn.signature()
	names, declared := fn.params(), slices.Collect(signature.Params().Variables())
	if fn.receiver != nil {
		names, declared = slices.Insert(names, 0, fn.recv), slices.Insert(declared, 0, signature.Recv())
		args = slices.Insert(slices.Clone(args), 0, argument{value: adjusted(fn)})
	}
	// One statement evaluates them all, in the order that the call would.
	s := &ir.Stmt{Kind: ir.Assign, Op: token.DEFINE}
	l.within(f, func() {
		for k, arg := range args {
			l.bind(s, names[k], l.typeArgs.Substitute(declared[k].Type()), arg)
		}
	})
	if s.Lhs != nil {
		l.emit(s)
	}
	return f
}

// traceName returns the name that Go gives fn in a stack.
func (fn *callee) traceName() string {
	name := fn.name
	if fn.object != nil && fn.object.Signature().Recv() != nil {
		receiver, _, _ := strings.Cut(types.TypeString(fn.object.Signature().Recv().Type(), func(*types.Package) string { return "" }), "[")
		if name = receiver + "." + name; receiver[0] == '*' {
			name = "(" + receiver + ")." + fn.name
		}
	}
	return fn.file.Types.Name() + "." + name
}

// adjusted returns fn's receiver as a pointer or a value, whichever the method takes.
func adjusted(fn *callee) *ir.Expr {
	_, wants := fn.object.Signature().Recv().Type().Underlying().(*types.Pointer)
	if _, has := fn.receiver.Type.Underlying().(*types.Pointer); has && !wants {
		return dereference(fn.receiver)
	} else if wants && !has {
		return address(fn.receiver)
	}
	return fn.receiver
}

func (l *lowerer) leave() { l.active = l.active[:len(l.active)-1] }

func (l *lowerer) bind(s *ir.Stmt, name *ast.Ident, t types.Type, arg argument) {
	if arg.fn != nil {
		l.bindings[name.Pos()] = binding{fn: arg.fn}
		return
	}
	define := func(target, value *ir.Expr) { s.Lhs, s.Rhs = append(s.Lhs, target), append(s.Rhs, value) }
	value := arg.value
	if name == nil || name.Name == "_" {
		if !l.stable(value) {
			define(ir.Blank(), l.convert(value, t))
		}
		return
	}
	if l.View.Variable(l.file.Info.Defs[name]).Fixed() {
		// Keep the concrete type of a value that becomes an interface, so that its methods are known.
		if concrete := value; types.IsInterface(t) && !types.IsInterface(value.Type) && isComposite(value.Type) {
			if !l.stable(concrete) {
				concrete = ir.Ref(l.Scope.NewVar(name.Name, value.Type))
				define(concrete, value)
			}
			l.bindings[name.Pos()] = binding{value: l.conversion(concrete, t)}
			return
		}
		if hasType(value, t) && (l.stable(value) || value.Kind == ir.Convert && types.IsInterface(t) && l.stable(value.Args[0])) {
			l.bindings[name.Pos()] = binding{value: value}
			return
		}
	}
	define(l.declare(name), l.convert(value, t))
	if length := int64(len(value.Fields())); length > 0 && l.View.Variable(l.file.Info.Defs[name]).Fixed() {
		l.bindings[name.Pos()] = binding{value: l.bindings[name.Pos()].value, length: &length}
	}
}

func isComposite(t types.Type) bool {
	_, basic := t.Underlying().(*types.Basic)
	return !basic
}

func (l *lowerer) checkInlinable(fn *callee, call *ast.CallExpr) {
	block := l.Scope.File
	switch name := l.source(call.Fun); {
	case slices.Contains(l.active, fn.syntax) && l.recurs(fn):
		l.refuse(call, "write it as a loop", "%s is recursive, and touches distributed data", name)
	case len(l.active) >= MaxDepth:
		l.refuse(call, "flatten the helpers", "helpers that touch distributed data are nested more than %d deep", MaxDepth)
	case fn.file.Source == nil:
		l.refuse(call, "move it to a file without cgo", "%s is in a file that uses cgo", name)
	case fn.file.IsTest() && !block.IsTest():
		l.refuse(call, "move it out of the test file", "%s is in a test file, and the block is not", name)
	}
}

// recurs tells recursion from a helper that is entered again through a callback, which ends.
func (l *lowerer) recurs(fn *callee) bool {
	since := l.active[slices.Index(l.active, fn.syntax):]
	return len(since) > MaxDepth/2 || !slices.ContainsFunc(since[1:], func(n ast.Node) bool {
		_, declared := n.(*ast.FuncDecl)
		return !declared
	})
}

// inline returns the body of fn, with its results.
func (l *lowerer) inline(fn *callee, args func() []argument, call *ast.CallExpr) *ir.Expr {
	var results []*ir.Expr
	body := l.collect(func() {
		f := l.enter(fn, args(), call)
		if l.deferring == call {
			f.deferredIn = l.region
		}
		l.within(f, func() { results = l.functionBody(fn) })
		l.leave()
	})
	x := ir.Inlining(l.source(call.Fun), body, l.typeOf(call), results...)
	x.Pos = l.position(call)
	return x
}

func (l *lowerer) functionBody(fn *callee) (results []*ir.Expr) {
	list, names := fn.body.List, namesOf(fn.typ.Results)
	resultType := func(k int) types.Type { return l.typeArgs.Substitute(fn.signature().Results().At(k).Type()) }
	name := strings.ToLower(fn.name[:1]) + fn.name[1:]

	if len(names) > 0 && names[0] == nil && countReturns(fn.body) == 1 && !hasDefer(fn.body) {
		if last, ok := list[len(list)-1].(*ast.ReturnStmt); ok {
			l.list(list[:len(list)-1])
			l.moveTo(last)
			s := &ir.Stmt{Kind: ir.Assign, Op: token.DEFINE}
			for k, value := range l.values(last.Results) {
				value = l.convert(value, resultType(k))
				if v := value.AsVar(); v == nil || v.Result || v.Escapes || !l.declaredHere(v) && v.Mutated {
					s.Lhs, s.Rhs = append(s.Lhs, ir.Ref(l.Scope.NewVar(name, resultType(k)))), append(s.Rhs, value)
					value = s.Lhs[len(s.Lhs)-1]
					value.AsVar().Result = true
				}
				results = append(results, value)
			}
			if s.Lhs != nil {
				l.emit(s)
			}
			return results
		}
	}

	for k, id := range names {
		if id == nil || id.Name == "_" {
			results = append(results, l.declareResult(name, resultType(k)))
			continue
		}
		results = append(results, l.declare(id))
		results[k].AsVar().Mutated = true
		l.emitDeclare(results[k])
	}
	l.results, l.exit = results, &ir.Label{Name: name}
	l.emitScope(l.exit, l.collect(func() { l.outermost(list) }))
	return slices.Clone(results)
}

func (f *frame) declaredHere(v *ir.Var) bool {
	for _, b := range f.bindings {
		if b.value != nil && b.value.AsVar() == v {
			return true
		}
	}
	return false
}

func (l *lowerer) declareResult(name string, t types.Type) *ir.Expr {
	result := ir.Ref(l.Scope.NewVar(name, t))
	result.AsVar().Mutated = true
	l.emitDeclare(result)
	return result
}

func (l *lowerer) emitDeclare(v *ir.Expr) {
	if v.AsVar() != nil {
		l.typeText(v.Type)
		l.emit(&ir.Stmt{Kind: ir.Declare, Lhs: []*ir.Expr{v}})
	}
}

func (l *lowerer) emitScope(label *ir.Label, body []*ir.Stmt) {
	*l.out = append(*l.out, ir.Scoped(label, body, l.at)...)
}
