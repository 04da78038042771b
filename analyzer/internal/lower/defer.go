package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/unwind"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// defers is what a frame knows of deferred calls.
type defers struct {
	region *unwind.Region   // that the function's defer statements add to
	before map[*ir.Var]bool // the variables that were declared before it

	deferring *ast.CallExpr         // the call being lowered, if it is deferred,
	operands  map[ast.Expr]*ir.Expr // and its operands, which have been evaluated

	deferredIn *unwind.Region // whose panic the function can recover
}

func hasDefer(n ast.Node) bool {
	return hasOwn(n, func(n ast.Node) bool { _, ok := n.(*ast.DeferStmt); return ok })
}

// hasOwn reports whether a node, outside function literals, satisfies test.
func hasOwn(root ast.Node, test func(ast.Node) bool) (found bool) {
	ast.Inspect(root, func(n ast.Node) bool {
		_, literal := n.(*ast.FuncLit)
		found = found || test(n)
		return !literal
	})
	return found
}

// outermost lowers the statements of a function's body. From the first that defers a call, they are a region.
func (l *lowerer) outermost(list []ast.Stmt) {
	first := slices.IndexFunc(list, func(s ast.Stmt) bool { return hasDefer(s) })
	if first < 0 {
		l.list(list)
		return
	}
	if l.list(list[:first]); ir.Ends(*l.out) {
		return
	}
	l.moveTo(list[first])
	defer func(exit *ir.Label, catching bool) { l.exit, l.catching = exit, catching }(l.exit, l.catching)
	region := l.unwinder.Region(new(ir.Stmt).At(l.at))
	l.region, l.before, region.Catches = region, l.variables(), l.catching
	var body, call []*ir.Stmt
	if s, always := list[first].(*ast.DeferStmt); always {
		call = l.deferred(s)
	}
	l.thread, l.exit = false, region.Exit
	body = l.collect(func() {
		if _, always := list[first].(*ast.DeferStmt); !always {
			l.catching = true // for all that is known until its calls have been lowered
			l.stmt(list[first], "")
		}
		l.catching = region.Catches
		l.outermost(list[first+1:])
	})
	*l.out = append(*l.out, region.Close(body, call)...)
}

// variables returns those that the function can see now.
func (l *lowerer) variables() map[*ir.Var]bool {
	all := make(map[*ir.Var]bool)
	for f := l.frame; f != nil; f = f.lexical {
		for _, b := range f.bindings {
			b.value.Any(func(e *ir.Expr) bool { all[e.AsVar()] = true; return false })
		}
	}
	return all
}

// pushDeferred lowers a defer statement that may run any number of times.
func (l *lowerer) pushDeferred(s *ast.DeferStmt) {
	call := l.deferred(s)
	*l.out = append(*l.out, l.region.Push(call, func(v *ir.Var) bool { return l.before[v] }, l.at)...)
}

// deferred evaluates the operands of a deferred call, and returns the statements that make it.
func (l *lowerer) deferred(s *ast.DeferStmt) []*ir.Stmt {
	e := s.Call
	var fn *callee
	if !l.file.Info.Types[e.Fun].IsBuiltin() {
		if fn = l.resolve(e.Fun); fn == nil && l.Oracle.Call(e.Lparen)&ir.Touches != 0 {
			fn = l.produced(e.Fun)
		}
		l.checkIterator(s, fn)
	}
	l.operands = l.evaluate(e, fn)
	l.deferring = e
	defer func() { l.deferring, l.operands = nil, nil }()
	if l.file.Info.Types[e.Fun].IsBuiltin() {
		return l.region.Call(l.builtin(e), l.at)
	}
	call := l.callOf(e, fn)
	var spread []*ir.Stmt
	if len(call.Args) == 1 && call.Kind == ir.Inline && call.Args[0].Kind == ir.Call {
		spread, call = call.Body(), call.Args[0] // its arguments are the results of one call
		spread = ir.Extractor{NewVar: l.Scope.NewVar}.List(spread)
	}
	return append(spread, l.region.Call(call, l.at)...)
}

// evaluate puts the function value or the receiver of a call, and its arguments, in variables.
func (l *lowerer) evaluate(e *ast.CallExpr, fn *callee) map[ast.Expr]*ir.Expr {
	operands, s := make(map[ast.Expr]*ir.Expr), &ir.Stmt{Kind: ir.Assign, Op: token.DEFINE}
	flush := func() {
		if s.Lhs != nil {
			l.emit(s)
		}
		s = &ir.Stmt{Kind: ir.Assign, Op: token.DEFINE}
	}
	keep := func(name string, value *ir.Expr) *ir.Expr {
		if value.Kind == ir.Constant || l.stable(value) {
			return value
		}
		v := ir.Ref(l.Scope.NewVar(name, types.Default(value.Type)))
		s.Lhs, s.Rhs = append(s.Lhs, v), append(s.Rhs, l.convert(value, v.Type))
		return v
	}
	switch {
	case fn == nil && !l.file.Info.Types[e.Fun].IsBuiltin():
		operands[ast.Unparen(e.Fun)] = keep("fn", l.expr(e.Fun))
	case fn != nil && fn.receiver != nil:
		if fn.receiver = keep("receiver", adjusted(fn)); fn.isAbstract() {
			// A nil interface fails here, and a nil function only when it is called.
			flush()
			bound := &ir.Expr{Source: ir.Written("", "."+l.methodName(fn.object, e)), Args: []*ir.Expr{fn.receiver}, Type: l.typeOf(e.Fun), Effects: ir.Panics}
			l.emit(ir.Store(ir.Blank(), bound))
		}
	}
	for _, arg := range e.Args {
		if arg = ast.Unparen(arg); isTuple(l.typeOf(arg)) {
			flush()
			operands[arg] = ir.Inlining(l.source(arg), nil, l.typeOf(arg), l.values(e.Args)...)
		} else if !l.file.Info.Types[arg].IsNil() && l.delay(arg) == nil {
			operands[arg] = keep("arg", l.expr(arg))
		}
	}
	flush()
	return operands
}

// checkIterator refuses an iterator that may recover from a panic of the loop's body, for which Go has a panic of its own.
func (l *lowerer) checkIterator(s *ast.DeferStmt, fn *callee) {
	recovers := fn == nil || fn.body != nil && hasOwn(fn.body, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		return id != nil && fn.file.Info.Uses[id] == types.Universe.Lookup("recover")
	})
	for _, b := range l.bindings {
		if recovers && b.fn != nil && b.fn.yield != nil {
			l.refuse(s, "recover in the function that has the loop", "an iterator defers a call that may recover")
		}
	}
}
