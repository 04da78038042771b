package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/commopt/commopt/analyzer/internal/effects"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A call through a function value or an interface is inlined by assuming one
// of its possibilities, which the block checks on entry. The block is lowered
// once for each.

// maxTargets is how many functions a call through a value is specialized for.
const maxTargets = 8

// choose returns which of n possibilities to assume for a value. It goes by name, since
// each lowering has its own variables. Two values of one name are each tested on entry.
func (l *lowerer) choose(value *ir.Expr, n int) int {
	l.block.Alternatives[value.String()] = n
	return min(l.Choices[value.String()], n-1)
}

// implementation returns the method to assume for that of an interface.
func (l *lowerer) implementation(e *ast.CallExpr, fn *callee) *callee {
	var candidates []types.Type
	if _, parameter := types.Unalias(fn.receiver.Type).(*types.TypeParam); !parameter {
		candidates = l.dynamicTypes(fn)
	}
	if len(candidates) == 0 {
		l.refuse(e, "use the concrete type, or move the block into the method",
			"the method %s touches distributed data, and the type that has it is not known", l.source(e.Fun))
	}
	t := candidates[l.choose(fn.receiver, len(candidates))]
	asserted := l.asserted(fn.receiver, t)
	asserted.Effects, asserted.Pos = ir.Panics, l.position(e)
	l.block.Assumed = append(l.block.Assumed, asserted)
	receiver, method := l.method(asserted, fn.object, false, e)
	return l.bound(receiver, method, nil)
}

// dynamicTypes returns the types in view that the receiver of an interface's method may have.
func (l *lowerer) dynamicTypes(fn *callee) (candidates []types.Type) {
	if fn.receiver.Kind == ir.Outer {
		if v := l.View.Variable(fn.receiver.Declared()); v.Value != nil && v.Fixed() {
			if t := l.View.File(v.Value.Pos()).Info.TypeOf(v.Value); !types.IsInterface(t) && isComposite(t) && !ir.Generic(t) {
				return []types.Type{t}
			}
		}
	}
	methods := fn.receiver.Type.Underlying().(*types.Interface)
	for _, t := range l.Oracle.Boxed() {
		if types.Implements(t, methods) && !slices.ContainsFunc(candidates, func(known types.Type) bool { return types.Identical(known, t) }) {
			candidates = append(candidates, t)
		}
	}
	return candidates
}

// targets returns the functions that a value may be, given the call that runs it.
func (l *lowerer) targets(call *ast.CallExpr, value ast.Expr, at token.Pos) []effects.Target {
	if l.file.Model {
		at = l.modelled
	}
	targets := l.Oracle.Targets(at)
	if len(targets) == 0 || len(targets) > maxTargets || slices.ContainsFunc(targets, func(t effects.Target) bool { return !l.sharesCaptures(t.Literal, value) }) {
		l.checkEffects(call, l.Oracle.Call(at)&ir.Unknown)
		l.refuse(value, "pass the function literal itself as an argument, or put the block where it is written",
			"%s touches distributed data, and is a closure from elsewhere or one of many functions", l.source(value))
	}
	return targets
}

// sharesCaptures reports whether the variables that a literal captured, if a
// value is that literal, are the very ones that the block sees. They are if the
// value is kept in a variable that cannot outlive them.
func (l *lowerer) sharesCaptures(literal *ast.FuncLit, value ast.Expr) bool {
	if literal == nil {
		return true
	}
	holder, _ := view.Root(l.file.Info, value)
	if holder != nil {
		if b, bound := l.lookup(holder); bound && b.value != nil && b.value.Kind == ir.Outer && !b.copied {
			holder = b.value.Declared().(*types.Var)
		} else if bound {
			holder = nil
		}
	}
	file, shares := l.View.File(literal.Pos()), true
	ast.Inspect(literal.Body, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		v, ok := file.Info.Uses[id].(*types.Var)
		if ok && !v.IsField() && v.Parent() != v.Pkg().Scope() && (v.Pos() < literal.Pos() || v.Pos() > literal.End()) {
			shares = shares && l.host == nil && holder != nil && holder.Kind() == types.LocalVar && v.Parent().Contains(holder.Pos())
		}
		return shares
	})
	return shares && file.Source != nil
}

// target returns the callee for a target, and the test that a value is it.
func (l *lowerer) target(e *ast.CallExpr, t effects.Target, value *ir.Expr, sole bool) (fn *callee, test *ir.Expr) {
	var name string
	if t.Literal != nil {
		file, at := l.View.File(t.Literal.Pos()), l.View.Fset.Position(t.Literal.Pos())
		l.within(newFrame(file, nil), func() { fn = l.resolve(t.Literal) })
		name = fmt.Sprintf("%s/%s:%d:%d", file.Types.Path(), filepath.Base(at.Filename), at.Line, at.Column)
	} else {
		fn = l.declared(t.Func, nil)
	}
	if sole {
		return fn, nil
	}
	method, operand := ".Labelled", strconv.Quote(name)
	if t.Literal != nil {
		l.block.Labels[t.Literal] = name
	} else if direct, ok := l.Scope.Direct(t.Func); ok {
		method, operand = ".Is", direct
	} else {
		l.refuse(e, "export the functions that it may be", "%s may be %s, which is out of the block's reach", value, fn.name)
	}
	test = applied(l.rt()+method, types.Typ[types.Bool], value, opaque(nil, operand))
	test.Pos = l.position(e)
	return fn, test
}

// assumeTarget returns the function to assume for a value.
func (l *lowerer) assumeTarget(call *ast.CallExpr, e ast.Expr, targets []effects.Target) *callee {
	value := l.expr(e)
	fn, test := l.target(call, targets[l.choose(value, len(targets))], value, len(targets) == 1 && value.AllEffects() == 0)
	if test != nil {
		l.block.Assumed = append(l.block.Assumed, test)
	}
	return fn
}

// dispatch inlines each function that a value may be, for one that differs between threads.
func (l *lowerer) dispatch(e *ast.CallExpr) *ir.Expr {
	targets := l.targets(e, e.Fun, e.Lparen)
	var results []*ir.Expr
	body := l.collect(func() {
		value := l.temporary("fn", l.expr(e.Fun))
		signature := ir.Core(value.Type).(*types.Signature)
		if signature.Variadic() {
			l.refuse(e, "call the function by name", "%s touches distributed data, and is variadic", l.source(e.Fun))
		}
		var args []argument
		var values []*ir.Expr
		for k, arg := range l.values(e.Args) {
			values = append(values, l.temporary("arg", l.convert(arg, signature.Params().At(k).Type())))
			args = append(args, argument{value: values[k]})
		}
		for result := range signature.Results().Variables() {
			results = append(results, l.declareResult("result", result.Type()))
		}
		var chain func(targets []effects.Target)
		chain = func(targets []effects.Target) {
			if len(targets) == 0 {
				// What is left touches nothing, or is nil.
				call := &ir.Expr{Kind: ir.Call, Payload: new(ir.Callee), Args: append([]*ir.Expr{value}, values...), Type: l.typeOf(e)}
				call.Source = ir.List("(", len(values), ")").After("")
				call.Effects = l.Oracle.Call(e.Lparen)&^ir.Touches | ir.Panics | ir.Reads
				l.checkEffects(e, call.Effects)
				l.assignOrEval(results, call)
				return
			}
			fn, test := l.target(e, targets[0], value, false)
			if fn.isPar() {
				l.refuse(e, "call it by name", "%s may be par.%s", value, fn.name)
			} else if fn.body == nil || l.Oracle.Body(fn.syntax)&ir.Touches == 0 && l.deferring != e {
				chain(targets[1:])
				return
			}
			branch := l.emit(&ir.Stmt{Kind: ir.If, Rhs: []*ir.Expr{test}})
			branch.Body = l.collect(func() { l.assignOrEval(results, l.inline(fn, func() []argument { return args }, e)) })
			branch.Else = l.collect(func() { chain(targets[1:]) })
		}
		chain(targets)
	})
	return ir.Inlining(l.source(e.Fun), body, l.typeOf(e), results...)
}
