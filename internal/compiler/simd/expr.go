package simd

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

func (w *widener) evalAll(list []*loop.Expr) (values []*value) {
	for _, e := range list {
		values = append(values, w.eval(e))
	}
	return values
}

func allSteady(values []*value) bool {
	return !slices.ContainsFunc(values, func(v *value) bool { return !v.isSteady() })
}

func (w *widener) eval(e *loop.Expr) *value {
	switch op := e.Op.(type) {
	case *loop.Var:
		if v := w.env[op]; v != nil {
			return v
		} else if op == w.place().Var() {
			return linear(op.Ref(), loop.Number(1))
		} else if op.Usual != 0 {
			w.guard(loop.Operation(op.Ref(), token.EQL, loop.Number(op.Usual)))
			return number(op.Usual, loop.Int)
		}
		return steady(op.Ref())
	case loop.Const, loop.Outer, loop.Runtime:
		return steady(loop.New(op, e.Type))
	case loop.Binary:
		if op.Token == token.LAND || op.Token == token.LOR {
			return w.logical(e, op.Token)
		}
		return w.binary(e, op.Token)
	case loop.Load:
		return w.load(w.locate(e))
	case loop.Index:
		return w.index(e)
	case loop.Unary:
		if op.Token == token.AND {
			return w.address(e)
		}
	case *loop.Opaque:
		if _, inlined := op.Origin.(*ir.Inlined); op.Closure || inlined {
			w.refuse("move it into a function of its own", "it has a function literal, a type switch or a select")
		} else if name, _ := op.Origin.(ir.BuiltinName); !slices.Contains([]ir.BuiltinName{"", "min", "max", "len", "cap", "real", "imag", "complex"}, name) {
			w.refuse("use variables or a small array instead", "it calls %s", name)
		}
	case loop.Convert:
		if v := w.narrowCall(e); v != nil {
			return v
		}
	case loop.Select, loop.Call, loop.Prefix:
	default:
		w.refuseExpr(e)
	}
	impure := e.Effects&(ir.Impure|ir.Gets|ir.Borrows) != 0
	if impure && w.helper(e) == nil {
		w.refuseExpr(e)
	}
	operands := w.evalAll(e.Args)
	if allSteady(operands) && !impure {
		if v := w.scalar(e, operands); v != nil {
			if callee(e) != nil {
				w.count(callCost)
			}
			return v
		}
	}
	return w.apply(e, operands)
}

// apply does an operation whose operands are not all steady.
func (w *widener) apply(e *loop.Expr, operands []*value) *value {
	switch op := e.Op.(type) {
	case loop.Unary:
		return w.unary(op.Token, operands[0])
	case loop.Convert:
		w.count(conversionCost(operands[0].typ, e.Type))
		return w.convert(operands[0], e.Type)
	case *loop.Opaque:
		switch origin := op.Origin.(type) {
		case ir.Member:
			k := w.partNumber(e)
			return w.split(pointee(operands[0]))[k]
		case *ir.Literal:
			return w.composite(e, origin, operands)
		case ir.BuiltinName:
			return w.builtin(e, string(origin), operands)
		case *ir.Callee:
			return w.call(e, origin, operands)
		}
	}
	w.refuseExpr(e)
	return nil
}

func callee(e *loop.Expr) *ir.Callee {
	text, _ := e.Op.(*loop.Opaque)
	if text == nil {
		return nil
	}
	known, _ := text.Origin.(*ir.Callee)
	return known
}

func (w *widener) refuseExpr(e *loop.Expr) {
	name := "a function value"
	if known := callee(e); known != nil && known.Func != nil {
		if name = known.Func.Name(); known.Func.Pkg() != nil && known.Func.Signature().Recv() == nil {
			name = known.Func.Pkg().Name() + "." + name
		}
	}
	switch {
	case e.Effects&ir.Updates != 0:
		w.refuse("let each thread update only its own elements", "it updates elements that other threads may")
	case e.Effects&ir.Gets != 0:
		w.refuse("read at the thread's index plus an offset, or copy the elements into place in a block before", "it looks up elements one by one")
	case e.Type == loop.Handle || loop.Is[loop.Select](e):
		w.refuse("end the block there, and start another", "its threads keep variables across a Sync or a wait")
	case callee(e) != nil && e.Effects&(ir.Impure|ir.Borrows) != 0:
		w.refuse("move the call to a block of its own", "it calls %s, which has side effects", name)
	case callee(e) != nil:
		w.refuse("move the call to a block of its own, or write it as arithmetic in a helper", "it calls %s, which has no vector form", name)
	}
	w.refuse("move it to a block of its own", "%s has no vector form", e)
}

// address stands for a pointer by what it points to, which a pure helper can only read.
// Nothing is assigned while such a pointer to it may last.
func (w *widener) address(e *loop.Expr) *value {
	if e.Args[0].Type == loop.Handle {
		w.refuseExpr(e.Args[0])
	}
	v := w.eval(e.Args[0])
	if v.isSteady() && e.Args[0].Root() == nil && isPath(v.scalar) {
		return steady(v.scalar.Address())
	} else if e.Args[0].Root() == nil {
		w.refuse("copy the element to a variable", "it takes the address of %s", e.Args[0])
	}
	return &value{typ: e.Type, parts: []*value{v}}
}

func pointee(v *value) *value {
	if _, ok := ir.Core(v.typ).(*types.Pointer); ok && v.parts != nil {
		return v.parts[0]
	}
	return v
}

// partNumber returns which part of its operand a field or an array's element is.
func (w *widener) partNumber(e *loop.Expr) int {
	whole := e.Args[0].Type
	if pointer, ok := whole.Underlying().(*types.Pointer); ok {
		whole = pointer.Elem()
	}
	if partTypes(whole) == nil {
		w.refuseType(whole)
	}
	if text, ok := e.Op.(*loop.Opaque); ok {
		field := text.Origin.(ir.Member).Field
		return slices.IndexFunc(slices.Collect(whole.Underlying().(*types.Struct).Fields()), func(f *types.Var) bool { return f.Id() == field.Id() })
	}
	k, known := w.known(w.eval(e.Args[1]))
	if !known || k < 0 || int(k) >= len(partTypes(whole)) {
		w.refuse("index it by constants or the counter of a short loop, directly or through a table of ints that is written out and never changed",
			"the index of one of the thread's own arrays is known only at run time")
	}
	return int(k)
}

func (w *widener) index(e *loop.Expr) *value {
	container := pointee(w.eval(e.Args[0]))
	if container.parts != nil {
		return container.parts[w.partNumber(e)]
	}
	at := w.eval(e.Args[1])
	if !at.isSteady() {
		return w.load(w.elements(e, container, at))
	}
	w.count(1)
	v := w.scalar(e, []*value{container, at})
	if v == nil {
		w.refuseExpr(e)
	}
	return v
}

func (w *widener) composite(e *loop.Expr, literal *ir.Literal, operands []*value) *value {
	v, given := &value{typ: e.Type}, 0
	fields, isStruct := e.Type.Underlying().(*types.Struct)
	for k, t := range partTypes(e.Type) {
		name := strconv.Itoa(k)
		if isStruct {
			name = fields.Field(k).Name()
		}
		if at := slices.Index(literal.Fields, name); at >= 0 {
			v.parts, given = append(v.parts, w.fitted(operands[at], t)), given+1
		} else {
			v.parts = append(v.parts, w.zero(t))
		}
	}
	if given < len(operands) {
		w.refuseType(e.Type)
	}
	return w.settle(v, "part")
}

func (w *widener) builtin(e *loop.Expr, name string, operands []*value) *value {
	switch name {
	case "real", "imag":
		return w.split(operands[0])[map[string]int{"imag": 1}[name]]
	case "complex":
		part := partTypes(e.Type)[0]
		return w.settle(&value{typ: e.Type, parts: []*value{w.retyped(operands[0], part), w.retyped(operands[1], part)}}, "z")
	case "len", "cap":
		w.refuseType(operands[0].typ)
	}
	result := w.retyped(operands[0], e.Type)
	for _, v := range operands[1:] {
		result = w.extremum(name, result, w.retyped(v, e.Type))
	}
	return result
}

// call inlines a helper, unless it is a function that has a vector form.
func (w *widener) call(e *loop.Expr, known *ir.Callee, operands []*value) *value {
	if known.Func != nil {
		if v := w.library(known.Func.FullName(), e.Type, operands); v != nil {
			return v
		}
	}
	f, env, pos := w.helper(e), w.env, w.pos
	if f == nil {
		w.refuseExpr(e)
	}
	w.env = maps.Clone(env)
	for k, param := range f.Params {
		w.env[param] = w.settle(operands[k], param.Name)
	}
	w.list(f.Body)
	results := w.evalAll(f.Body[len(f.Body)-1].Rhs)
	if w.env, w.pos = env, pos; len(results) == 1 {
		return results[0]
	}
	return &value{typ: e.Type, parts: results}
}

// isPlain reports whether e may be evaluated for threads that would skip it.
func isPlain(e *loop.Expr) bool {
	return !e.Any(func(x *loop.Expr) bool {
		return x.Effects&^repeatable != 0 || loop.Is[loop.Index](x) && x.Root() == nil
	})
}

func (w *widener) logical(e *loop.Expr, op token.Token) *value {
	a := w.eval(e.Args[0])
	decides := map[token.Token]int64{token.LOR: 1}[op]
	if holds, known := w.known(a); known && holds == decides {
		return a
	} else if known {
		return w.eval(e.Args[1])
	}
	if !isPlain(e.Args[1]) {
		result := loop.NewVar(a.typ, "holds")
		test := result.Ref()
		if w.env[result] = w.settle(a, result.Name); op == token.LOR {
			test = test.Not()
		}
		w.branch(loop.When(test, loop.Assignment(result.Ref(), token.ASSIGN, e.Args[1])).At(w.pos))
		return w.env[result]
	}
	b := w.eval(e.Args[1])
	w.count(1)
	if holds, known := w.known(b); known && holds == decides {
		return b
	} else if known {
		return a
	} else if a.isSteady() && b.isSteady() {
		if a.scalar.Any(func(x *loop.Expr) bool {
			return b.scalar.Any(func(y *loop.Expr) bool { return isBool(y.Type) && loop.Equal(x, y) })
		}) {
			b = steady(w.runtime("Variable").Call(b.typ, b.scalar)) // vet would call it redundant
		}
		return steady(loop.New(e.Op, e.Type, a.scalar, b.scalar))
	}
	return w.method(map[token.Token]string{token.LAND: "And", token.LOR: "Or"}[op], e.Type, a, b)
}

func (w *widener) not(v *value) *value {
	if v.isSteady() {
		return steady(v.scalar.Not())
	}
	if e := v.vectors[0]; e.Var() == nil && e.Args[0].Op == (loop.Select{Name: "Not"}) {
		return w.vectorsOf(v.typ, len(v.vectors), func(c int) *loop.Expr { return v.vectors[c].Args[1] })
	}
	return w.function(v.typ, "Not", v.typ, v)
}

// choose returns a in the lanes of a mask, and b in the others.
func (w *widener) choose(mask, a, b *value) *value {
	if a == b {
		return a
	}
	mask = w.settle(mask, "holds")
	return w.zip(a, b, "", func(a, b *value, _ string) *value {
		x, knownA := w.known(a)
		y, knownB := w.known(b)
		switch {
		case b.isUndefined() || w.same(a, b) || knownA && knownB && x == y:
			return a
		case a.isUndefined():
			return b
		case !isBool(a.typ):
			return w.function(a.typ, "Select", a.typ, mask, a, b)
		case knownA && knownB && x == 1:
			return mask.as(a.typ)
		case knownA && knownB:
			return w.not(mask).as(a.typ)
		case knownA && x == 1:
			return w.method("Or", a.typ, mask, b)
		case knownA:
			return w.method("And", a.typ, w.not(mask), b)
		case knownB && y == 1:
			return w.method("Or", a.typ, w.not(mask), a)
		case knownB || w.same(mask, b):
			return w.method("And", a.typ, mask, a)
		}
		return w.method("Or", a.typ, w.method("And", a.typ, mask, a), w.method("And", a.typ, w.not(mask), b))
	})
}
