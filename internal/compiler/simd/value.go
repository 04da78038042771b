package simd

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A value is what an expression gives in all the lanes. It never changes.
// One with nothing but a type is undefined: no lane will use it.
type value struct {
	typ     types.Type
	scalar  *loop.Expr   // of a steady value, or the first lane of a linear one
	stride  *loop.Expr   // of a linear value
	vectors []*loop.Expr // one for each of the jammed vectors, or one that they share
	parts   []*value     // of a struct, an array, a complex number or a call's results
	stair   *stair       // of an int that is one. It has vectors too, unless the lanes are too narrow for an int
}

func steady(e *loop.Expr) *value { return &value{typ: e.Type, scalar: e} }

func linear(first, stride *loop.Expr) *value {
	if n, known := literal(stride); known && n == 0 {
		return steady(first)
	}
	return &value{typ: loop.Int, scalar: first, stride: stride}
}

func (v *value) isSteady() bool { return v.scalar != nil && v.stride == nil }

func (v *value) isUndefined() bool {
	return v.scalar == nil && v.vectors == nil && v.parts == nil && v.stair == nil
}

func (v *value) vector(c int) *loop.Expr { return v.vectors[min(c, len(v.vectors)-1)] }

// as returns v with another type that has the same lanes.
func (v *value) as(t types.Type) *value { return &value{typ: t, vectors: v.vectors, parts: v.parts} }

// sizes are those of every target that has vectors.
var sizes = types.SizesFor("gc", "amd64")

func bitsOf(t types.Type) int { return 8 * int(sizes.Sizeof(types.Default(t))) }

func isFloat(t types.Type) bool    { return ir.IsBasic(t, types.IsFloat) }
func isInteger(t types.Type) bool  { return ir.IsBasic(t, types.IsInteger) }
func isUnsigned(t types.Type) bool { return ir.IsBasic(t, types.IsUnsigned) }
func isBool(t types.Type) bool     { return ir.IsBasic(t, types.IsBoolean) }
func isComplex(t types.Type) bool  { return ir.IsBasic(t, types.IsComplex) }
func isLane(t types.Type) bool     { return isFloat(t) || isInteger(t) || isBool(t) }

func isArray(t types.Type) bool {
	_, ok := t.Underlying().(*types.Array)
	return ok
}

func kindOf(t types.Type) types.BasicKind { return types.Default(t).Underlying().(*types.Basic).Kind() }

func typeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// mostParts is how many numbers a value may be split into.
const mostParts = 64

// partTypes returns nil for a type that is not split.
func partTypes(t types.Type) (parts []types.Type) {
	if t == nil || ir.Generic(t) || t == loop.Handle {
		return nil
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for f := range u.Fields() {
			parts = append(parts, f.Type())
		}
	case *types.Array:
		parts = slices.Repeat([]types.Type{u.Elem()}, int(min(u.Len(), mostParts+1)))
	case *types.Basic:
		if isComplex(t) {
			part := types.Typ[map[int]types.BasicKind{64: types.Float32, 128: types.Float64}[bitsOf(t)]]
			parts = []types.Type{part, part}
		}
	}
	if len(parts) > mostParts {
		return nil
	}
	return parts
}

// partName returns what to call a variable that holds a part of another.
func partName(whole string, t types.Type, k int) string {
	if s, ok := t.Underlying().(*types.Struct); ok {
		name := []rune(s.Field(k).Name())
		return whole + strings.ToUpper(string(name[:1])) + string(name[1:])
	} else if isComplex(t) {
		return whole + [...]string{"Re", "Im"}[k]
	}
	return whole + strconv.Itoa(k)
}

// split returns the parts of a value whose type has some.
func (w *widener) split(v *value) []*value {
	if v.parts != nil {
		return v.parts
	}
	var parts []*value
	for k, t := range partTypes(v.typ) {
		part := &value{typ: t}
		switch s, isStruct := v.typ.Underlying().(*types.Struct); {
		case v.isUndefined():
		case isStruct && s.Field(k).Name() == "_":
			part = w.zero(t)
		case isStruct:
			if f := s.Field(k); !f.Exported() && f.Pkg().Path() != w.Package {
				w.refuse("export it", "the field %s of %s is out of the block's reach", f.Name(), typeName(v.typ))
			}
			part.scalar = loop.New(loop.Select{Name: s.Field(k).Name()}, t, v.scalar)
		case isComplex(v.typ):
			// It emits nothing in the body, since the value may come from an arm that has been left, and lie behind that arm's test.
			whole := w.converted(v.scalar, kindOf(v.typ))
			if w.level(whole) < inBody {
				whole = w.define(whole, "z")
			}
			part.scalar = w.predeclared([...]string{"real", "imag"}[k]).Call(t, whole)
		default:
			part.scalar = loop.New(loop.Index{}, t, v.scalar, loop.Number(k))
		}
		parts = append(parts, part)
	}
	return parts
}

// zip joins two values of one type, number by number.
func (w *widener) zip(a, b *value, name string, join func(a, b *value, name string) *value) *value {
	if partTypes(a.typ) == nil {
		return join(a, b, name)
	}
	joined, others := &value{typ: a.typ}, w.split(b)
	for k, part := range w.split(a) {
		joined.parts = append(joined.parts, w.zip(part, others[k], partName(name, a.typ, k), join))
	}
	return joined
}

func (w *widener) each(v *value, name string, change func(v *value, name string) *value) *value {
	return w.zip(v, v, name, func(a, _ *value, name string) *value { return change(a, name) })
}

func (w *widener) zero(t types.Type) *value {
	return w.each(&value{typ: t}, "", func(v *value, _ string) *value {
		if isBool(v.typ) {
			return steady(loop.New(w.truth(false).Op, v.typ))
		} else if !isLane(v.typ) {
			w.refuseType(v.typ)
		}
		return number(0, v.typ)
	})
}

// number returns a constant. For an unsigned type, n may be its bits.
func number(n int64, t types.Type) *value {
	c := loop.Number(n).Op.(loop.Const)
	c.Float, c.IsInt = float64(n), isInteger(t)
	return steady(loop.New(c, t))
}

func fraction(x float64, t types.Type) *value {
	c := loop.Const{Text: strconv.FormatFloat(x, 'g', -1, 64), Float: x}
	if x < 0 {
		c.Prec = token.UnaryPrec
	}
	return steady(loop.New(c, t))
}

func (w *widener) refuseType(t types.Type) {
	if ir.Generic(t) {
		w.refuse("write the block for one type", "it computes with %s, which depends on a type parameter", typeName(t))
	} else if _, isSlice := t.Underlying().(*types.Slice); isSlice {
		w.refuse("if all have one small length, use arrays; for the rows of a sparse matrix or a graph, change nothing", "the threads differ in a %s", typeName(t))
	}
	w.refuse("compute with numbers, and with small structs and arrays of them", "the threads differ in a %s", typeName(t))
}

// needWide starts again with lanes of 64 bits, unless they are that.
func (w *widener) needWide() {
	if w.bits < 64 {
		w.bits = 64
		panic(again{})
	}
}

// laneType returns what the lanes of a vector of t are.
func (w *widener) laneType(t types.Type) *types.Basic {
	switch {
	case !isLane(t):
		w.refuseType(t)
	case isBool(t):
		return types.Typ[types.Bool]
	case bitsOf(t) > w.bits:
		w.needWide()
	case isFloat(t):
		return types.Typ[map[int]types.BasicKind{32: types.Float32, 64: types.Float64}[w.bits]]
	}
	return w.word()
}

// word returns the signed integer that fills a lane.
func (w *widener) word() *types.Basic {
	return types.Typ[map[int]types.BasicKind{32: types.Int32, 64: types.Int64}[w.bits]]
}

// opsName returns that of the variable of package rt that has the operations on vectors of t.
func (w *widener) opsName(t types.Type) string {
	if isBool(t) {
		return fmt.Sprint("Masks", w.bits)
	}
	name := w.laneType(t).Name()
	return strings.ToUpper(name[:1]) + name[1:] + "s"
}

func (w *widener) ops(t types.Type) *loop.Expr { return w.runtime(w.opsName(t)) }

func (w *widener) vectorType(t types.Type) types.Type {
	return types.NewArray(w.laneType(t), 256/int64(w.bits))
}

// widen returns v in vectors.
func (w *widener) widen(v *value) *value {
	switch {
	case v.vectors != nil:
		return v
	case partTypes(v.typ) != nil:
		return w.each(v, "", func(part *value, _ string) *value { return w.widen(part) })
	case !isLane(v.typ):
		w.refuseType(v.typ)
	case v.isUndefined():
		return w.widen(w.zero(v.typ))
	case v.stair != nil:
		w.needWide()
	case v.stride != nil:
		w.needWide()
		steps := w.spreadOut(w.ops(v.typ).Method("Lanes", w.vectorType(v.typ)), "lanes")
		if n, _ := literal(v.stride); n != 1 {
			steps = w.ops(v.typ).Method("Mul", steps.Type, steps, w.widen(steady(v.stride)).vector(0))
			if w.level(v.stride) < inBody {
				steps = w.spreadOut(steps, "steps")
			}
		}
		return w.vectorsOf(v.typ, w.jam, func(c int) *loop.Expr {
			first := plus(v.scalar, times(times(loop.Number(c), v.stride), w.lanes()))
			return w.broadcast(first, v.typ).Method("Add", steps.Type, steps)
		})
	case isBool(v.typ):
		bit := steady(w.runtime("Bit").Call(loop.Int, v.scalar))
		if holds, known := w.constant(v.scalar); known {
			bit = number(holds, loop.Int)
		}
		mask := w.splat(bit.scalar, w.word(), nameOf(bit.scalar)).Method("Greater", w.vectorType(v.typ), w.widen(number(0, w.word())).vector(0))
		if w.level(v.scalar) < inBody {
			mask = w.spreadOut(mask, "mask")
		}
		return &value{typ: v.typ, vectors: []*loop.Expr{mask}}
	}
	e := w.definition(v.scalar)
	// On some processors, scalar float instructions are very slow among vector ones.
	if binary, ok := e.Op.(loop.Binary); ok && isFloat(v.typ) && w.level(e) == inBody {
		return w.arithmetic(binary.Token, w.widen(w.retyped(steady(e.Args[0]), v.typ)), w.retyped(steady(e.Args[1]), v.typ))
	} else if loop.Is[loop.Convert](e) && isFloat(v.typ) && w.level(e) == inBody && !isUnsigned(e.Args[0].Type) && (bitsOf(v.typ) == 64 || !w.effected) {
		return w.convert(w.widen(steady(e.Args[0])), v.typ)
	} else if !loop.Is[loop.Const](e) && (!isFloat(v.typ) || !isPath(e)) {
		e = v.scalar
	}
	name := nameOf(v.scalar)
	if loop.Is[loop.Const](e) { // others may share it
		name = nameOf(e)
	}
	return &value{typ: v.typ, vectors: []*loop.Expr{w.splat(e, v.typ, name)}}
}

// splat returns a vector of a steady number of type t, made as early as it can be.
func (w *widener) splat(e *loop.Expr, t types.Type, name string) *loop.Expr {
	if w.level(e) == inBody {
		return w.broadcast(e, t)
	}
	all := w.define(w.ops(t).Method("All", loop.Handle, w.forLane(e, t)), name+"All")
	return w.spreadOut(all.Method(w.opsName(t), w.vectorType(t)), name+"Vector")
}

func (w *widener) broadcast(e *loop.Expr, t types.Type) *loop.Expr {
	if isFloat(t) && isPath(e) && e.Var() == nil {
		address := w.runtime("PointerTo").Call(loop.Handle, e.Address())
		if bitsOf(t) == w.bits {
			return w.ops(t).Method("LoadAll", w.vectorType(t), address)
		}
		return w.ops(t).Method("FromBits32", w.vectorType(t), w.broadcast(w.runtime("Bits32").Call(types.Typ[types.Int32], address), int64Type))
	}
	return w.ops(t).Method("Broadcast", w.vectorType(t), w.forLane(e, t))
}

// forLane returns a steady number of type t as the type of its lane.
func (w *widener) forLane(e *loop.Expr, t types.Type) *loop.Expr {
	lane := w.laneType(t)
	switch c, isConst := e.Op.(loop.Const); {
	case isConst && isFloat(t):
		return fraction(c.Float, lane).scalar
	case isConst && c.IsInt && w.bits == 32:
		return number(int64(int32(c.Int)), lane).scalar
	case isConst && c.IsInt:
		return number(c.Int, lane).scalar
	case isUntyped(e):
		e = w.define(w.converted(e, kindOf(t)), "constant")
	}
	return w.converted(e, lane.Kind())
}

func nameOf(e *loop.Expr) string {
	switch op := e.Op.(type) {
	case *loop.Var:
		return op.Name
	case loop.Outer:
		if op.Object != nil {
			return op.Object.Name()
		}
	case loop.Const:
		if name := map[string]string{"0": "zero", "0.0": "zero", "1": "one", "2": "two", "0.5": "half"}[op.Text]; name != "" {
			return name
		}
		return "constant"
	case loop.Select:
		return strings.ToLower(op.Name)
	case loop.Index:
		return nameOf(e.Args[0])
	case *loop.Opaque:
		if member, ok := op.Origin.(ir.Member); ok {
			return strings.ToLower(member.Field.Name())
		}
	}
	return "value"
}

// retyped gives a constant the type of its context.
func (w *widener) retyped(v *value, t types.Type) *value {
	if v.isSteady() && loop.Is[loop.Const](v.scalar) && ir.IsBasic(t, types.IsNumeric|types.IsBoolean) {
		return steady(loop.New(v.scalar.Op, t))
	}
	return v
}

func (w *widener) vectorsOf(t types.Type, n int, vector func(c int) *loop.Expr) *value {
	v := &value{typ: t}
	for c := range n {
		v.vectors = append(v.vectors, vector(c))
	}
	return v
}

// longest is how many characters an operand may have before it gets a variable, or a chain of methods a new line.
const longest = 70

// lanewise applies an operation to each of the jammed vectors of some values.
// If it is chained, it is a method of the first.
func (w *widener) lanewise(t types.Type, operands []*value, chained bool, op func(args []*loop.Expr) *loop.Expr) *value {
	n := 1
	operands = slices.Clone(operands)
	for k, v := range operands {
		operands[k] = w.widen(v)
		n = max(n, len(operands[k].vectors))
	}
	for k, v := range operands {
		if len(v.vectors) < n {
			operands[k] = w.settle(v, "shared")
		} else if width(v.vectors[0]) > longest && (k > 0 || !chained) {
			operands[k] = w.settle(v, "part")
		}
	}
	return w.vectorsOf(t, n, func(c int) *loop.Expr {
		var args []*loop.Expr
		for _, v := range operands {
			args = append(args, v.vector(c))
		}
		return op(args)
	})
}

func width(e *loop.Expr) int { return len(e.String()) }

// method calls one of the first operand's own.
func (w *widener) method(name string, result types.Type, operands ...*value) *value {
	return w.lanewise(result, operands, true, func(args []*loop.Expr) *loop.Expr {
		call := args[0].Method(name, w.vectorType(result), args[1:]...)
		call.Args[0].Wrapped = args[0].Var() == nil && width(call) > 3*longest/2
		return call
	})
}

// function calls one of package rt's for the type of.
func (w *widener) function(of types.Type, name string, result types.Type, operands ...*value) *value {
	return w.lanewise(result, operands, false, func(args []*loop.Expr) *loop.Expr { return w.ops(of).Method(name, w.vectorType(result), args...) })
}

// settle returns v as variables, which keep their values whatever is stored later.
func (w *widener) settle(v *value, name string) *value {
	switch {
	case pointee(v) != v:
		return &value{typ: v.typ, parts: []*value{w.settle(pointee(v), name)}}
	case v.parts != nil:
		return w.each(v, name, w.settle)
	case v.vectors != nil:
		settled := w.vectorsOf(v.typ, len(v.vectors), func(c int) *loop.Expr { return w.local(v.vectors[c], name) })
		settled.stair = v.stair
		return settled
	case v.stair != nil:
		return v
	case v.stride != nil:
		if _, known := literal(v.stride); known {
			return linear(w.define(v.scalar, name), v.stride)
		}
		return linear(w.define(v.scalar, name), w.define(v.stride, "stride"))
	case v.isUndefined(), !isLane(v.typ) && isPath(v.scalar) && (partTypes(v.typ) != nil || isArray(v.typ)):
		return v // what threads share does not change, and a copy would take scalar float instructions
	case !isUntyped(v.scalar):
		return steady(w.define(v.scalar, name))
	}
	t, isBasic := types.Unalias(types.Default(v.typ)).(*types.Basic)
	if !isBasic || t.Kind() == types.UntypedNil {
		return w.settle(w.widen(v), name) // the type may have no name here
	}
	e := v.scalar
	if c, _ := e.Op.(loop.Const); t.Kind() != types.Bool && (t.Kind() != types.Int || c.Text != strconv.FormatInt(c.Int, 10)) {
		e = w.converted(e, t.Kind())
	}
	settled := w.define(e, name)
	w.definitions[settled.Var()] = v.scalar
	return &value{typ: t, scalar: settled}
}

// isUntyped reports whether e may take its type from its context.
func isUntyped(e *loop.Expr) bool {
	switch op := e.Op.(type) {
	case loop.Const:
		return true
	case loop.Unary:
		return op.Token != token.MUL && op.Token != token.AND && isUntyped(e.Args[0])
	case loop.Binary:
		return op.Token.Precedence() == token.EQL.Precedence() ||
			isUntyped(e.Args[0]) && (op.Token == token.SHL || op.Token == token.SHR || isUntyped(e.Args[1]))
	}
	return false
}

// isPath reports whether e only names some memory.
func isPath(e *loop.Expr) bool {
	switch op := e.Op.(type) {
	case *loop.Var, loop.Outer:
		return true
	case loop.Index:
		_, isMap := ir.Core(e.Args[0].Type).(*types.Map)
		return !isMap && isPath(e.Args[0])
	case *loop.Opaque:
		return op.Part && op.Text[0] == "" && isPath(e.Args[0])
	}
	return (loop.Is[loop.Select](e) || e.Op == loop.Unary{Token: token.MUL}) && isPath(e.Args[0])
}

// literal returns the value of a constant integer.
func literal(e *loop.Expr) (int64, bool) {
	c, _ := e.Op.(loop.Const)
	return c.Int, c.IsInt
}

// plus and times compute with the ints of addresses.
func plus(a, b *loop.Expr) *loop.Expr {
	x, knownA := literal(a)
	y, knownB := literal(b)
	switch {
	case knownA && knownB:
		return loop.Number(x + y)
	case knownA && x == 0:
		return b
	case knownB && y == 0:
		return a
	case knownB && y < 0 && -y > 0:
		return loop.Operation(a, token.SUB, loop.Number(-y))
	}
	return loop.New(loop.Binary{Token: token.ADD}, loop.Int, a, b)
}

func times(a, b *loop.Expr) *loop.Expr {
	x, knownA := literal(a)
	y, knownB := literal(b)
	switch {
	case knownA && knownB, knownA && x == 0, knownB && y == 0:
		return loop.Number(x * y)
	case knownA && x == 1:
		return b
	case knownB && y == 1:
		return a
	}
	return loop.New(loop.Binary{Token: token.MUL}, loop.Int, a, b)
}
