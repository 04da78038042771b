package backend

import (
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/finish"
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// values restates the block IR's expressions.
type values struct {
	file  *file
	plan  *ir.Kernel
	exec  *loop.Expr
	vars  map[*ir.Var]*loop.Var
	bases map[*ir.Array]string

	// inThread, if set, restates what depends on the loop that it is in, or returns nil.
	inThread func(*ir.Expr) *loop.Expr
	inText   bool
}

func newValues(f *file, plan *ir.Kernel) *values {
	return &values{file: f, plan: plan, vars: make(map[*ir.Var]*loop.Var), bases: make(map[*ir.Array]string)}
}

func runtimeName(k *ir.Kernel, name string) *loop.Expr {
	return loop.New(loop.Runtime{Package: k.RT, Name: name}, loop.Handle)
}

// call returns a call of a function of package rt.
func (v *values) call(name string, result types.Type, args ...*loop.Expr) *loop.Expr {
	return runtimeName(v.plan, name).Call(result, args...)
}

func (v *values) length(slice *loop.Expr) *loop.Expr {
	return loop.New(loop.Outer{Text: v.plan.Len}, loop.Handle).Call(loop.Int, slice)
}

func elementOf(slice *loop.Expr) types.Type { return slice.Type.(*types.Slice).Elem() }

func (v *values) variable(source *ir.Var) *loop.Expr {
	if v.vars[source] == nil {
		v.vars[source] = &loop.Var{
			Name: source.Name, Type: source.Type, TypeText: source.TypeText, Source: source,
			Mutated: source.Mutated, Escapes: source.Escapes, Shared: source.Shared, InText: v.inText,
		}
	}
	return v.vars[source].Ref()
}

func (v *values) exprs(list []*ir.Expr) []*loop.Expr {
	restated := make([]*loop.Expr, len(list))
	for k, e := range list {
		restated[k] = v.expr(e)
	}
	return restated
}

func (v *values) expr(e *ir.Expr) *loop.Expr {
	if v.inThread != nil {
		if own := v.inThread(e); own != nil {
			return own.At(e.Pos)
		}
	}
	switch e.Kind {
	case ir.Local:
		return v.variable(e.AsVar())
	case ir.Compiled:
		edit := v.file.block(e.Payload.(ir.Versions))
		edit.Last[len(edit.Last)-1].Op.(*loop.Func).End = e.Pos
		return edit.Callee.Call(nil, append(append(edit.First, v.exprs(e.Args)...), edit.Last...)...)
	case ir.Closure:
		defer func(inText bool) { v.inText = inText }(v.inText)
		v.inText = true
	}
	x := &loop.Expr{Op: operationOf(e), Type: e.Type, Args: v.exprs(e.Args), Effects: e.Effects, Safe: v.proviso(e)}
	if loop.Is[loop.Binary](x) && strings.Contains(e.Spelling().Text[1], "\n") {
		x.Args[1] = wrapped(x.Args[1])
	} else if e.IsBuiltin("len") {
		x.Args[0] = unclipped(x.Args[0])
	}
	return x.At(e.Pos)
}

func operationOf(e *ir.Expr) loop.Op {
	source := e.Spelling()
	switch {
	case e.Kind == ir.Outer:
		return loop.Outer{Text: source.Text[0], Object: e.Declared(), Table: e.Table()}
	case e.Kind == ir.Constant:
		return constantOf(e, source)
	case e.Kind == ir.Binary:
		return loop.Binary{Token: e.Operator()}
	case e.Kind == ir.Unary && source.Prec == token.UnaryPrec:
		return loop.Unary{Token: e.Operator()}
	case e.Kind == ir.Convert:
		return loop.Convert{To: e.TypeText()}
	case e.Kind == ir.Index:
		return loop.Index{}
	case e.Kind == ir.Line:
		return loop.Line{Pos: e.Pos}
	case e.Kind == ir.Underscore:
		return loop.Blank{}
	}
	text := &loop.Opaque{
		Text: source.Text, Prec: source.Prec, Origin: e.Payload,
		Part: e.Kind == ir.Field, Literal: e.Kind == ir.Composite && !e.IsBridged(), Closure: e.Kind == ir.Closure,
	}
	if e.Kind == ir.Call {
		text.Intrinsic = e.AsCall().Intrinsic
	} else if e.IsBuiltin(loop.Panic) {
		text.Intrinsic = loop.Panic
	}
	return text
}

func constantOf(e *ir.Expr, source ir.Source) loop.Const {
	n, isInt := e.IntValue()
	c := loop.Const{Text: source.Text[0], Prec: source.Prec, Int: n, IsInt: isInt && ir.IsBasic(e.Type, types.IsInteger)}
	switch value := constant.ToFloat(e.Value()); {
	case e.IsTrue():
		c.Int = 1
	case value.Kind() == constant.Unknown:
	case e.Type != nil && types.Identical(e.Type.Underlying(), types.Typ[types.Float32]):
		rounded, _ := constant.Float32Val(value)
		c.Float = float64(rounded)
	default:
		c.Float, _ = constant.Float64Val(value)
	}
	if c.Float == 0 {
		c.Float = 0 // a constant is never -0
	}
	return c
}

// proviso returns the conditions under which the plan knows a node not to panic, or nil.
func (v *values) proviso(n ir.Node) *loop.Proviso {
	if v.plan == nil {
		return nil
	}
	if conditions, known := v.plan.SafeIf[n]; known {
		return &loop.Proviso{Conditions: v.exprs(conditions)}
	}
	return nil
}

func wrapped(e *loop.Expr) *loop.Expr {
	e = e.With(e.Args...)
	e.Wrapped = true
	return e
}

// widestList is how many characters a list of arguments may take on one line.
const widestList = 90

// wrapLong gives each item of a long list a line.
func wrapLong(list []*loop.Expr) []*loop.Expr {
	width := -len(", ")
	for _, e := range list {
		width += len(e.String()) + len(", ")
	}
	for k := 0; k < len(list) && width > widestList; k++ {
		list[k] = wrapped(list[k])
	}
	return list
}

// unclipped spares a row that nothing appends to the call that makes it safe to.
func unclipped(e *loop.Expr) *loop.Expr {
	if loop.Is[loop.Call](e) {
		if callee, ok := e.Args[0].Op.(loop.Runtime); ok && callee.Name == "Clip" {
			return e.Args[1]
		}
	}
	return e
}

// data returns an array as package rt takes it.
func (v *values) data(a *ir.Array) *loop.Expr {
	if a.Lists {
		return v.call("Rows", loop.Handle, v.expr(a.Expr))
	}
	return v.expr(a.Expr)
}

// dataFor is data for one access.
func (v *values) dataFor(array *ir.Expr, a *ir.Access) *loop.Expr {
	if a.ReadsLengths() {
		return v.call("Lengths", loop.Handle, v.expr(array))
	}
	return v.data(&ir.Array{Expr: array, Lists: a.IsLists()})
}

// valueType returns that of what an access finds in its array's data.
func valueType(a *ir.Access) types.Type {
	if a.IsLists() {
		return types.NewSlice(a.Element)
	}
	return a.Element
}

// base is the start of the names that go with an array, and no other.
func (v *values) base(a *ir.Array) string {
	if v.bases[a] == "" {
		var name string
		if a.Expr.AsVar() != nil {
			name = a.Expr.AsVar().Name
		} else {
			name = a.Expr.Declared().Name()
		}
		taken := slices.Collect(maps.Values(v.bases))
		v.bases[a] = finish.FirstFree([]string{name}, func(name string) bool { return !slices.Contains(taken, name) })
	}
	return v.bases[a]
}
