package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

func (l *lowerer) call(e *ast.CallExpr) *ir.Expr {
	if tv := l.file.Info.Types[e.Fun]; tv.IsType() {
		x := l.conversion(l.expr(e.Args[0]), l.typeOf(e))
		if x.Kind == ir.Constant {
			// Go computes constants differently, and this was none while its type was a parameter.
			return applied(l.rt()+".Variable", x.Type, x)
		}
		if x.Kind == ir.Convert && !ir.IsBasic(ir.Core(x.Type), types.IsNumeric|types.IsBoolean) && !types.IsInterface(x.Type) {
			x.Effects = ir.RangeEffects(x.Args[0].Type)&ir.Varies | ir.Panics
		}
		return x
	} else if tv.IsBuiltin() {
		return l.builtin(e)
	}

	return l.callOf(e, l.resolve(e.Fun))
}

// callOf lowers a call of a function, which is nil if that depends on the run.
func (l *lowerer) callOf(e *ast.CallExpr, fn *callee) *ir.Expr {
	if l.copier != nil {
		return l.copiedCall(e, fn)
	}
	effects := l.effectsOf(e, fn)
	if fn != nil && fn.isPar() {
		if x := l.parCall(e, fn); x != nil {
			return x
		}
	}
	// A local closure is inlined whatever it does, which keeps its variables out of memory.
	local := fn != nil && (fn.yield != nil || fn.file != nil && fn.file.Model && l.file.Model ||
		fn.lexical != nil && l.boundFunc(e.Fun) != nil && !hasDefer(fn.body) || fn.lexical != nil && l.deferring == e)
	asked := fn != nil && fn.body != nil && effects&ir.Loops != 0 && l.Inline[ir.AsWritten(l.position(e))]
	if effects&ir.Touches != 0 || (local || asked) && l.opaque == 0 {
		return l.inlineCall(e, fn)
	}
	l.checkEffects(e, effects)
	return l.plainCall(e, fn, effects)
}

func (l *lowerer) effectsOf(e *ast.CallExpr, fn *callee) ir.Effects {
	switch {
	case fn != nil && fn.yield != nil:
		return ir.Touches
	case fn != nil && fn.body != nil && !fn.file.Model:
		return l.Oracle.Body(fn.syntax)
	case fn != nil && fn.object != nil && !fn.isAbstract() && (l.file.Model || fn.isPar()):
		return l.Oracle.Outside(fn.object)
	case l.file.Model:
		// The callback is a value here, so ask about the call that the model stands for.
		return l.Oracle.Call(l.modelled)
	}
	return l.Oracle.Call(e.Lparen)
}

func (l *lowerer) checkEffects(e *ast.CallExpr, effects ir.Effects) {
	switch name := l.source(e.Fun); {
	case effects&(ir.Collective|ir.Messages) != 0:
		l.refuse(e, "move it out of the block", "%s makes a collective or comm call, which a block must not", name)
	case effects&ir.Unknown != 0:
		l.refuse(e, "name the callers' packages in the same command, or call a known function",
			"%s may reach code that is not in view and uses distributed data", name)
	}
}

func (l *lowerer) plainCall(e *ast.CallExpr, fn *callee, effects ir.Effects) *ir.Expr {
	var x *ir.Expr
	var spread []*ir.Stmt
	if l.opaque == 0 && len(e.Args) == 1 && isTuple(l.typeOf(e.Args[0])) {
		var args []*ir.Expr
		spread = l.collect(func() { args = l.values(e.Args) })
		x = &ir.Expr{Kind: ir.Call, Source: ir.List("(", len(args), ")"), Args: args}
	} else {
		x = l.template(ir.Call, span{e.Lparen, e.End()}, e.Args...)
	}
	known := new(ir.Callee)
	if fn != nil && fn.object != nil && spread == nil {
		known.Func, known.Intrinsic = fn.object, intrinsic(fn.object)
	}
	x.Payload, x.Type, x.Effects, x.Pos = known, l.typeOf(e), effects, l.position(e)
	operand := func(first *ir.Expr, text string) {
		x.Source, x.Args = x.Source.After(text), slices.Insert(x.Args, 0, first)
	}
	if id := l.namedFunc(e.Fun); id != nil {
		x.Source.Text[0] = l.funcName(e.Fun, id, false) + x.Source.Text[0]
		known.Reader = (fn.body == nil || fn.file.Model) && effects == ir.Varies|ir.Panics && !strings.HasSuffix(fn.name, "Func")
	} else if method := l.selectedMethod(e.Fun); method != nil && fn != nil && fn.receiver != nil {
		operand(fn.receiver, "."+l.methodName(fn.object, e)+l.typeArguments(method.Sel))
		if v := fn.receiver.Root(); v != nil && wantsPointer(fn) {
			v.Escapes = true
		}
	} else {
		operand(l.expr(e.Fun), "")
		x.Effects |= ir.Panics
	}
	if fn != nil && fn.body != nil && !fn.file.Model && l.opaque == 0 && !fn.signature().Variadic() {
		l.explain(known, e, fn, x)
	}
	if spread != nil {
		return ir.Inlining(l.source(e.Fun), spread, x.Type, x)
	}
	return x
}

func intrinsic(fn *types.Func) string {
	switch known := knowledge.Of(fn); {
	case fn.Origin().FullName() == "(*"+knowledge.Par+".Reducer[T]).Put", fn.Origin().FullName() == "(*"+knowledge.Par+".Sums[T]).Put":
		return ir.Put
	case known.Role == knowledge.Fail || known.Is(knowledge.Exits):
		return ir.Exit
	}
	return ""
}

func isTuple(t types.Type) bool {
	_, ok := t.(*types.Tuple)
	return ok
}

func wantsPointer(fn *callee) bool {
	_, wants := fn.object.Signature().Recv().Type().Underlying().(*types.Pointer)
	_, has := fn.receiver.Type.Underlying().(*types.Pointer)
	return wants && !has
}

// explain inlines a call beside itself: for the passes that reason about indices, or else only for vectors.
func (l *lowerer) explain(known *ir.Callee, e *ast.CallExpr, fn *callee, call *ir.Expr) {
	mayIndex := call.Effects&(ir.Reads|ir.Varies) != 0 || ir.IsInt(call.Type) || ir.IsBasic(call.Type, types.IsBoolean) || isTuple(call.Type)
	if mayIndex && call.Effects&ir.Impure == 0 && !l.expanding {
		if known.Meaning = l.meaning(e, fn, call); !hasDefer(fn.body) {
			known.Expansion = known.Meaning
		}
		return
	} else if fn.lexical != nil || hasDefer(fn.body) || call.Effects&ir.Impure != 0 && call.Effects&ir.Panics == 0 {
		return // an impure one is of use only if its effects are on the way to a failure
	}
	// These have a budget of their own, since an index without its meaning costs messages.
	if !l.expanding {
		swap := func() {
			l.meaningStatements, l.expandedStatements, l.expanding = l.expandedStatements, l.meaningStatements, !l.expanding
		}
		swap()
		defer swap()
	}
	if known.Expansion = l.meaning(e, fn, call); known.Expansion != nil {
		known.Expansion.Body = ir.Extractor{NewVar: l.Scope.NewVar}.List(known.Expansion.Body)
	}
}

func (l *lowerer) meaning(e *ast.CallExpr, fn *callee, call *ir.Expr) (meaning *ir.Meaning) {
	head := &ir.Stmt{Kind: ir.Assign, Op: token.DEFINE}
	var args []argument
	for _, arg := range call.Args {
		head.Lhs = append(head.Lhs, ir.Ref(&ir.Var{Name: "arg", Type: arg.Type}))
		args = append(args, argument{value: head.Lhs[len(head.Lhs)-1]})
	}
	analyzed := *fn
	if len(args) > len(fn.params()) {
		if l.selectedMethod(e.Fun) != nil && fn.receiver != nil {
			analyzed.receiver = args[0].value
		}
		args = args[1:]
	}
	for k, param := range fn.params() {
		if l.expanding && param != nil && k < len(args) {
			args[k].value.AsVar().Name = param.Name
		}
	}
	depth := len(l.active)
	l.inMeanings++
	ir.Try(func() {
		inlined := l.inline(&analyzed, func() []argument { return args }, e)
		meaning = &ir.Meaning{Bind: head, Body: inlined.Body(), Results: inlined.Args}
	})
	l.inMeanings--
	l.active, l.opaque = l.active[:depth], 0
	return meaning
}

func (l *lowerer) builtin(e *ast.CallExpr) *ir.Expr {
	var name string
	switch fun := ast.Unparen(e.Fun).(type) {
	case *ast.Ident:
		if fun.Name == "recover" && l.deferredIn != nil && l.deferring != e {
			return l.deferredIn.Recover(l.typeOf(e))
		}
		name = l.builtinName(fun.Name)
	case *ast.SelectorExpr:
		name = l.Scope.Import("unsafe", "unsafe") + "." + fun.Sel.Name
	}
	x := l.template(ir.Builtin, span{e.Lparen, e.End()}, e.Args...)
	x.Source.Text[0], x.Payload, x.Type = name+x.Source.Text[0], ir.BuiltinName(name), l.typeOf(e)
	switch name {
	case "min", "max", "real", "imag", "complex", "new":
	case "len", "cap":
		if _, isSlice := ir.Core(x.Args[0].Type).(*types.Slice); !isSlice {
			x.Effects = ir.Varies
		}
	case "make":
		if x.Effects = ir.Panics; slices.ContainsFunc(x.Args[1:], func(size *ir.Expr) bool { return size.Kind != ir.Constant }) {
			x.Effects |= ir.Loops
		}
	case "panic":
		x.Effects = ir.Panics | ir.Raises
	default:
		x.Effects = ir.Writes | ir.Varies | ir.Panics
	}
	return x
}

// parCall returns the IR for an access or a Sync, and nil for other calls of package par.
func (l *lowerer) parCall(e *ast.CallExpr, fn *callee) *ir.Expr {
	op := ir.Op(fn.name)
	if l.Oracle.Outside(fn.object)&^ir.Panics&^ir.Touches != 0 || l.Oracle.Outside(fn.object)&ir.Touches == 0 {
		l.checkEffects(e, l.Oracle.Outside(fn.object))
		return nil
	}
	if l.opaque > 0 {
		l.refuseOpaque(e)
	}
	if knowledge.Of(fn.object).Is(knowledge.Keyed) {
		return l.tableGet(e, fn)
	} else if knowledge.Of(fn.object).Role == knowledge.Sync {
		body := l.collect(func() { l.emit(&ir.Stmt{Kind: ir.Sync}) })
		return ir.Inlining("Sync", body, nil)
	}
	var args []*ir.Expr
	spread := l.collect(func() { args = l.values(e.Args) })
	x := &ir.Expr{Kind: ir.Touch, Args: args, Effects: l.Oracle.Outside(fn.object), Pos: l.position(e)}
	access := &ir.Access{Op: op, Pos: ir.AsWritten(x.Pos)}
	if fn.receiver == nil {
		access.Package = l.Scope.Import(knowledge.Par, "par")
	} else {
		x.Args, x.Type, access.Dims = slices.Insert(args, 0, fn.receiver), l.typeOf(e), len(args)
	}
	x.Payload, access.Element = access, scope.NamedOf(x.Args[0].Type).TypeArgs().At(0)
	switch op {
	case "At":
		x.Kind, x.Payload, x.Effects = ir.Element, nil, 0
	case ir.Set, ir.SetRow, ir.Append:
		access.Dims--
	case ir.Add:
		if component := ir.Component(access.Element); component == nil {
			l.refuse(e, "constrain its type to par.Number, or to one type of vector", "%s is given what may be neither a number nor a vector of numbers", l.source(e.Fun))
		} else if !ir.IsNumber(access.Element) {
			access.Component = l.typeText(component)
		}
	}
	if spread != nil {
		return ir.Inlining(fn.name, spread, x.Type, x)
	}
	return x
}

func (l *lowerer) refuseOpaque(e *ast.CallExpr) {
	l.refuse(e, "read the values before it, and update after it",
		"%s touches distributed data in a function literal that is stored, deferred or given to a library, or in a type switch", l.source(e.Fun))
}
