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
	"github.com/commopt/commopt/analyzer/internal/knowledge"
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
	name := l.traced(value, maxTraced).String()
	l.block.Alternatives[name] = n
	return min(l.Choices[name], n-1)
}

const maxTraced = 6

// traced returns e with values in place of its variables, which tells bcs[0] from bcs[1] when both are called bc.
func (l *lowerer) traced(e *ir.Expr, depth int) *ir.Expr {
	if value := l.definitions[e.AsVar()]; value != nil && depth > 0 {
		return l.traced(value, depth-1)
	}
	args := slices.Clone(e.Args)
	for k, arg := range args {
		args[k] = l.traced(arg, depth)
	}
	return e.With(args)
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
	return l.methodOf(asserted, fn, e)
}

// methodOf returns the method that a value of a concrete type has for that of an interface.
func (l *lowerer) methodOf(value *ir.Expr, abstract *callee, e *ast.CallExpr) *callee {
	receiver, method := l.method(value, abstract.object, false, e)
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
	known := len(targets) > 0
	tested := l.PerThread && value == call.Fun
	if tested && l.deferring != call {
		targets = slices.DeleteFunc(targets, l.isHarmless) // they stay calls
	}
	if !known || len(targets) > maxTargets || slices.ContainsFunc(targets, func(t effects.Target) bool {
		return tested && !l.isRecognizable(t.Literal) || !l.sharesCaptures(t.Literal, value) && (!tested || !l.keepsCaptures(t.Literal) || l.isPassedIn(l.expr(value)))
	}) {
		l.checkEffects(call, l.Oracle.Call(at)&ir.Unknown)
		l.refuse(value, "pass the function literal itself as an argument, or put the block where it is written",
			"%s touches distributed data, and is a closure from elsewhere or one of many functions", l.source(value))
	}
	return targets
}

func (l *lowerer) isHarmless(t effects.Target) bool {
	if t.Literal != nil {
		return l.Oracle.Body(t.Literal)&ir.Touches == 0
	}
	return !view.In(t.Func, knowledge.Par) && l.Oracle.Body(l.View.Decl(t.Func))&ir.Touches == 0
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
	return l.View.File(literal.Pos()).Source != nil && !slices.ContainsFunc(l.capturedBy(literal), func(v *types.Var) bool {
		return l.host != nil || holder == nil || holder.Kind() != types.LocalVar || !v.Parent().Contains(holder.Pos())
	})
}

// capturedBy returns the variables of the functions around a literal that it uses.
func (l *lowerer) capturedBy(literal *ast.FuncLit) (captured []*types.Var) {
	info := l.View.File(literal.Pos()).Info
	for n := range ast.Preorder(literal.Body) {
		id, _ := n.(*ast.Ident)
		v, ok := info.Uses[id].(*types.Var)
		if ok && !v.IsField() && v.Parent() != v.Pkg().Scope() && (v.Pos() < literal.Pos() || v.Pos() > literal.End()) && !slices.Contains(captured, v) {
			captured = append(captured, v)
		}
	}
	return captured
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
		l.block.Labels[t.Literal] = ir.NameTag{Name: name, Captured: l.block.Labels[t.Literal].Captured}
	} else if direct, ok := l.Scope.Direct(t.Func); ok {
		method, operand = ".Is", direct
	} else {
		l.refuse(e, "export the functions that it may be", "%s may be %s, which is out of the block's reach", value, fn.name)
	}
	test = applied(l.rt()+method, types.Typ[types.Bool], value, opaque(nil, operand))
	test.Payload, test.Pos = ir.Lookup{}, l.position(e)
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
