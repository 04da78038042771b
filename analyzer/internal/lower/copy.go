package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A Copier copies a function that has blocks to the place of one call, where
// the functions and the types that the call passes are known.
//
//	sum(d, func(i int) float64 { return u.Get(i - 1) })
//
// becomes
//
//	func(d2 par.Domain, f func(int) float64) float64 {
//		... the body of sum, its block compiled with u.Get(i - 1) for f(i) ...
//	}(d, func(i int) float64 { return u.Get(i - 1) })
type Copier struct {
	// Wanted reports whether calls of a function, within a copy, are copied too.
	Wanted func(syntax ast.Node) bool
	// Block returns the kernels for a call, or nil if it is no block or stays batched.
	Block func(call *ast.CallExpr, c Context) []*ir.Kernel
}

// NotInlined returns the statement that keeps Go from inlining a function literal, given the name of package rt.
func NotInlined(rt string) string {
	return "if " + rt + ".Never {\ngo func() {}() // inlined, this function would lose its vectors\n}"
}

// MayBeCopied reports whether n is a function that takes a function or an interface.
func MayBeCopied(info *types.Info, n ast.Node) bool {
	t := view.TypeOf(n)
	return t != nil && slices.ContainsFunc(t.Params.List, func(field *ast.Field) bool {
		switch info.TypeOf(field.Type).Underlying().(type) {
		case *types.Signature, *types.Interface:
			return true
		}
		return false
	})
}

// Copy returns the function literal for a call of the function with the given
// syntax, and the receiver to pass before the arguments.
func (k *Copier) Copy(c Context, call *ast.CallExpr, syntax ast.Node) (literal, receiver *ir.Expr) {
	l := newLowerer(c, call)
	l.copier = k
	l.opaque++
	fn := l.resolve(call.Fun)
	if fn == nil || fn.syntax != syntax {
		l.refuse(call, "call the function by name", "%s is not one known function", l.source(call.Fun))
	}
	return l.copyOf(fn, call)
}

func (l *lowerer) copyOf(fn *callee, call *ast.CallExpr) (literal, receiver *ir.Expr) {
	l.checkInlinable(fn, call)
	if len(call.Args) < len(fn.params()) || len(fn.body.List) == 0 {
		l.refuse(call, "pass the arguments one by one", "the arguments of %s come from one call", l.source(call.Fun))
	}
	l.active = append(l.active, fn.syntax)
	defer l.leave()
	f := newFrame(fn.file, fn.lexical)
	f.typeArgs, f.names = fn.typeArgs, make(map[string]string)

	var params, results, keep string
	signature := fn.signature()
	l.within(f, func() {
		if fn.receiver != nil {
			params, receiver = l.copiedParam(fn.recv, signature.Recv(), false), adjusted(fn)
		}
		for k, name := range fn.params() {
			params += l.copiedParam(name, signature.Params().At(k), signature.Variadic() && k == signature.Params().Len()-1)
		}
		for k, name := range namesOf(fn.typ.Results) {
			if v := signature.Results().At(k); name == nil {
				results += l.typeText(l.typeArgs.Substitute(v.Type())) + ", "
			} else {
				results += l.copiedParam(name, v, false)
			}
		}
	})
	for k, name := range fn.params() {
		if name != nil && name.Name != "_" && l.View.Variable(fn.file.Info.Defs[name]).Fixed() && (!signature.Variadic() || k < len(fn.params())-1) {
			f.bindings[name.Pos()] = l.withArgument(f.bindings[name.Pos()], call.Args[k])
		}
	}
	if fn.receiver == nil {
		keep = "_ = " + l.expr(call.Fun).Code() + " // this is a copy, compiled for the call's arguments"
	}

	first, last := fn.body.List[0], fn.body.List[len(fn.body.List)-1]
	line := func(pos token.Pos) *ir.Expr { return &ir.Expr{Kind: ir.Line, Pos: l.View.Fset.Position(pos)} }
	l.within(f, func() {
		text := []string{"func(" + params + ") (" + results + ") {", NotInlined(l.rt()), "", "", "}"}
		args := []*ir.Expr{line(call.Lparen), line(first.Pos()), l.verbatimPart(fn.body, span{first.Pos(), last.End()}), line(call.Lparen)}
		if keep != "" {
			text, args = slices.Insert(text, 1, keep), slices.Insert(args, 0, line(call.Lparen))
		}
		literal = &ir.Expr{Kind: ir.Closure, Source: ir.Written(text...), Args: args}
	})
	return literal, receiver
}

func (l *lowerer) copiedParam(name *ast.Ident, v *types.Var, variadic bool) string {
	text := l.typeText(l.typeArgs.Substitute(v.Type()))
	if variadic {
		text = "..." + text[len("[]"):]
	}
	return l.declare(name).Code() + " " + text + ", "
}

// withArgument adds to a parameter's binding what the call shows of its value.
func (l *lowerer) withArgument(b binding, arg ast.Expr) binding {
	if !types.IsInterface(b.value.Type) {
		b.fn = l.delay(arg)
	} else if t := l.typeOf(arg); !types.IsInterface(t) && isComposite(t) {
		b.concrete = t
	} else if id, ok := ast.Unparen(arg).(*ast.Ident); ok && l.file.Info.Uses[id] != nil {
		passed, _ := l.lookup(l.file.Info.Uses[id])
		b.concrete = passed.concrete
	}
	return b
}

// declareCopied renames by name, which keeps the function's own scopes as they are.
func (l *lowerer) declareCopied(id *ast.Ident) *ir.Expr {
	if l.names == nil {
		l.names = make(map[string]string)
	}
	if l.names[id.Name] == "" {
		l.names[id.Name] = l.Scope.Local(id.Name)
	}
	x := opaque(nil, l.names[id.Name])
	if obj := l.file.Info.Defs[id]; obj != nil {
		x.Kind, x.Payload, x.Type = ir.Outer, &ir.OuterVar{Object: obj, Table: l.View.Table(obj)}, l.typeArgs.Substitute(obj.Type())
	}
	l.bindings[id.Pos()] = binding{value: x, copied: true, frame: l.frame}
	return x
}

func (l *lowerer) copiedVariable(b binding, id *ast.Ident) *ir.Expr {
	x := *b.value
	if x.Type == nil {
		x.Type, x.Effects = l.typeOf(id), ir.Varies
	}
	if l.copier != nil {
		return &x
	}
	l.Scope.Used[x.Code()] = true
	if b.concrete == nil {
		return &x
	}
	return l.conversion(l.asserted(&x, b.concrete), x.Type)
}

// copiedCall lowers a call in a copied function, outside its blocks.
func (l *lowerer) copiedCall(e *ast.CallExpr, fn *callee) *ir.Expr {
	if fn != nil && fn.body != nil && l.copier.Wanted(fn.syntax) {
		literal, receiver := l.copyOf(fn, e)
		x := l.template(ir.Opaque, span{e.Lparen, e.End()}, e.Args...)
		if receiver != nil {
			x.Source.Text, x.Args = slices.Insert(x.Source.Text, 1, ", "), slices.Insert(x.Args, 0, receiver)
		}
		x.Source, x.Args, x.Type = x.Source.After(""), slices.Insert(x.Args, 0, literal), l.typeOf(e)
		return x
	}
	c := l.Context
	c.host = l.frame
	if kernels := l.copier.Block(e, c); kernels != nil {
		return &ir.Expr{Kind: ir.Compiled, Payload: ir.Versions(kernels), Args: l.exprs(e.Args), Pos: l.View.Fset.Position(e.Rparen)}
	}
	return l.plainCall(e, fn, 0)
}
