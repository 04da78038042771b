package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A function value or an interface that differs between threads, or has too many
// combinations with others, is tested by each thread:
//
//	bc.Ghost(u, i)        if rt.Holds[Neumann](bc) {
//	                          result = u.Get(i)
//	                      } else {
//	                          result = bc.Ghost(u, i)    // it touches nothing, or is nil
//	                      }

// A possibility is a function that a call may reach, and the test that it does.
type possibility struct {
	fn       *callee
	test     *ir.Expr
	captured []*ir.Stmt // define the variables of a closure from elsewhere
}

// dispatch inlines each function that a call may reach. abstract is nil for a function value.
func (l *lowerer) dispatch(e *ast.CallExpr, abstract *callee) *ir.Expr {
	signature := ir.Core(l.typeOf(e.Fun)).(*types.Signature)
	if signature.Variadic() {
		l.refuse(e, "call the function by name", "%s touches distributed data, and is variadic", l.source(e.Fun))
	}
	var results []*ir.Expr
	body := l.collect(func() {
		plain := &ir.Expr{Kind: ir.Call, Payload: new(ir.Callee), Type: l.typeOf(e), Effects: l.Oracle.Call(e.Lparen)&^ir.Touches | ir.Panics | ir.Reads}
		var possibilities []possibility
		if n := signature.Params().Len(); abstract == nil {
			plain.Args, plain.Source = []*ir.Expr{l.temporary("fn", l.expr(e.Fun))}, ir.List("(", n, ")").After("")
			possibilities = l.functionsIn(plain.Args[0], e)
		} else {
			plain.Args, plain.Source = []*ir.Expr{l.temporary("receiver", abstract.receiver)}, ir.List("(", n, ")").After("."+l.methodName(abstract.object, e))
			possibilities = l.methodsIn(plain.Args[0], abstract, e)
		}
		l.checkEffects(e, plain.Effects)
		var args []argument
		for k, arg := range l.values(e.Args) {
			args = append(args, argument{value: l.temporary("arg", l.convert(arg, signature.Params().At(k).Type()))})
			plain.Args = append(plain.Args, args[k].value)
		}
		for result := range signature.Results().Variables() {
			results = append(results, l.declareResult("result", result.Type()))
		}
		var chain func(rest []possibility)
		chain = func(rest []possibility) {
			if len(rest) == 0 {
				l.assignOrEval(results, plain)
				return
			}
			branch := l.emit(&ir.Stmt{Kind: ir.If, Rhs: []*ir.Expr{rest[0].test}})
			branch.Body = append(rest[0].captured, l.collect(func() { l.assignOrEval(results, l.inline(rest[0].fn, func() []argument { return args }, e)) })...)
			branch.Else = l.collect(func() { chain(rest[1:]) })
		}
		chain(possibilities)
	})
	return ir.Inlining(l.source(e.Fun), body, l.typeOf(e), results...)
}

func (l *lowerer) functionsIn(value *ir.Expr, e *ast.CallExpr) (all []possibility) {
	for _, t := range l.targets(e, e.Fun, e.Lparen) {
		fn, test := l.target(e, t, value, false)
		if fn.isPar() {
			l.refuse(e, "call it by name", "%s may be par.%s", value, fn.name)
		} else if fn.body != nil && l.sharesCaptures(t.Literal, e.Fun) {
			all = append(all, possibility{fn: fn, test: test})
		} else if fn.body != nil {
			all = append(all, possibility{fn, test, l.collect(func() { l.takeCaptures(t.Literal, fn, value) })})
		}
	}
	return all
}

// isRecognizable reports whether all values of a literal have its label. One in a copy of a function has none.
func (l *lowerer) isRecognizable(literal *ast.FuncLit) bool {
	if literal == nil {
		return true
	}
	file := l.View.File(literal.Pos())
	path, _ := astutil.PathEnclosingInterval(file.AST, literal.Pos(), literal.End())
	return file.Source != nil && !slices.ContainsFunc(path, func(n ast.Node) bool {
		return n != literal && MayBeCopied(file.Info, n) && l.Oracle.Body(n)&ir.Collective != 0
	})
}

// isPassedIn reports whether a value is a parameter of the function around the block, which is better copied to its calls.
func (l *lowerer) isPassedIn(value *ir.Expr) bool {
	value = l.traced(value, maxTraced)
	v, _ := value.Declared().(*types.Var)
	return value.Kind == ir.Outer && v != nil && v.Kind() == types.ParamVar
}

// keepsCaptures reports whether the variables that a literal captures keep their values.
func (l *lowerer) keepsCaptures(literal *ast.FuncLit) bool {
	return !slices.ContainsFunc(l.capturedBy(literal), func(v *types.Var) bool { return !l.View.Variable(v).Fixed() })
}

// takeCaptures gives a literal's callee the variables that one of its values has captured.
func (l *lowerer) takeCaptures(literal *ast.FuncLit, fn *callee, value *ir.Expr) {
	label := l.block.Labels[literal]
	label.Captured = nil
	for k, captured := range l.capturedBy(literal) {
		v := l.Scope.NewVar(captured.Name(), captured.Type())
		taken := applied(l.rt()+".Captured["+l.typeText(v.Type)+"]", v.Type, value, opaque(nil, strconv.Quote(label.Name)), ir.Int(int64(k)))
		taken.Payload, taken.Effects = ir.Lookup{}, ir.Varies // nothing is known of where it came from
		l.emit(ir.Define(v, taken))
		fn.lexical.bindings[captured.Pos()], label.Captured = binding{value: ir.Ref(v)}, append(label.Captured, captured.Name())
	}
	l.block.Labels[literal] = label
}

func (l *lowerer) methodsIn(value *ir.Expr, abstract *callee, e *ast.CallExpr) (all []possibility) {
	refuse := func() {
		l.refuse(e, "use the concrete type, or move the block into the method",
			"the method %s touches distributed data, and the type that has it is not known", l.source(e.Fun))
	}
	if _, parameter := types.Unalias(value.Type).(*types.TypeParam); parameter || l.file.Model || l.isPassedIn(value) || !l.Oracle.AllBoxed(abstract.object) {
		refuse()
	}
	for _, t := range l.dynamicTypes(abstract) {
		// It does not panic, so the arrays that the receiver leads to can be found before the block starts.
		as := "As[" + l.typeText(t) + "]"
		if pointer, ok := t.(*types.Pointer); ok {
			as = "AsPointer[" + l.typeText(pointer.Elem()) + "]"
		}
		concrete := applied(l.rt()+"."+as, t, value)
		concrete.Payload = ir.Assertion(l.typeText(t))
		switch fn := l.methodOf(concrete, abstract, e); {
		case fn.isPar() || fn.isAbstract():
			refuse()
		case fn.body != nil && (l.Oracle.Body(fn.syntax)&ir.Touches != 0 || l.deferring == e):
			all = append(all, possibility{fn: fn, test: applied(l.rt()+".Holds["+l.typeText(t)+"]", types.Typ[types.Bool], value)})
		}
	}
	if len(all) > maxTargets {
		refuse()
	}
	return all
}

func (l *lowerer) assignOrEval(targets []*ir.Expr, call *ir.Expr) {
	if len(targets) == 0 {
		l.emit(&ir.Stmt{Kind: ir.Eval, Rhs: []*ir.Expr{call}})
	} else {
		l.emit(&ir.Stmt{Kind: ir.Assign, Op: token.ASSIGN, Lhs: targets, Rhs: []*ir.Expr{call}})
	}
}
