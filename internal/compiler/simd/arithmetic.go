package simd

import (
	"go/token"
	"go/types"
	"math"
	"math/bits"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

var methods = map[token.Token]string{
	token.ADD: "Add", token.SUB: "Sub", token.MUL: "Mul", token.QUO: "Div",
	token.AND: "And", token.OR: "Or", token.XOR: "Xor",
	token.EQL: "Equal", token.GTR: "Greater", token.GEQ: "GreaterEqual",
}

var (
	float64Type = types.Typ[types.Float64]
	int64Type   = types.Typ[types.Int64]
)

func isComparison(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

func (w *widener) binary(e *loop.Expr, op token.Token) *value {
	a, b := w.eval(e.Args[0]), w.eval(e.Args[1])
	if !a.isSteady() || !b.isSteady() || !isInteger(a.typ) || max(w.level(a.scalar), w.level(b.scalar)) == inBody { // or else it leaves the scalar loop too
		w.count(operatorCost(op, a.typ, b))
	}
	if op != token.SHL && op != token.SHR {
		a = w.retyped(a, b.typ)
		b = w.retyped(b, a.typ)
	}
	if a.isSteady() && b.isSteady() {
		if isComparison(op) && isFloat(a.typ) && bitsOf(a.typ) <= w.bits && max(w.level(a.scalar), w.level(b.scalar)) == inBody {
			return steady(w.anyOf(w.compare(op, a, b))) // as in widen, without a scalar float instruction
		} else if v := w.scalar(e, []*value{a, b}); v != nil {
			return v
		}
		w.refuseExpr(e)
	}
	if v := w.stillLinear(op, a, b); v != nil {
		return v
	} else if v := w.divideIndex(e, op, a, b); v != nil {
		return v
	} else if v := w.shiftStair(op, a, b); v != nil {
		return v
	} else if isComparison(op) {
		return w.compare(op, a, b)
	}
	return w.arithmetic(op, a, b)
}

// widestStride keeps the constants that strides become within any int.
const widestStride = 1 << 16

// stillLinear returns the result of an operation on linear and steady ints, if that needs no vector.
func (w *widener) stillLinear(op token.Token, a, b *value) *value {
	if a.scalar == nil || b.scalar == nil || !ir.IsInt(a.typ) || !ir.IsInt(b.typ) {
		return nil
	}
	// parts returns the first lane and the stride.
	parts := func(v *value) (*loop.Expr, *loop.Expr) {
		if n, known := w.known(v); known {
			return loop.Number(n), loop.Number(0)
		} else if v.stride == nil {
			return v.scalar, loop.Number(0)
		}
		return v.scalar, v.stride
	}
	x, dx := parts(a)
	y, dy := parts(b)
	var first, stride *loop.Expr
	switch {
	case op == token.ADD:
		first, stride = plus(x, y), plus(dx, dy)
	case op == token.SUB && loop.Equal(dx, dy):
		return steady(loop.Operation(x, op, y))
	case op == token.SUB:
		first, stride = loop.New(loop.Binary{Token: op}, loop.Int, x, y), plus(dx, times(loop.Number(-1), dy))
	case op == token.MUL && (a.stride == nil || b.stride == nil):
		first, stride = loop.New(loop.Binary{Token: op}, loop.Int, x, y), plus(times(x, dy), times(dx, y))
	case isComparison(op) && loop.Equal(dx, dy):
		if _, known := literal(dx); !known && (w.indices == nil || !loop.Equal(dx, w.indices[len(w.indices)-1].stride)) {
			return nil
		} else if _, ok := w.require(w.runtime("Unwrapped").Call(loop.Bool, x, y)); ok {
			return steady(loop.Operation(x, op, y))
		}
		return nil
	default:
		return nil
	}
	if n, _ := literal(stride); n < -widestStride || n > widestStride {
		stride = w.define(stride, "stride")
	}
	return linear(first, stride)
}

func (w *widener) compare(op token.Token, a, b *value) *value {
	switch {
	case partTypes(a.typ) != nil:
		var equal *value
		w.zip(a, b, "", func(a, b *value, _ string) *value {
			if part := w.compare(token.EQL, a, b); equal == nil {
				equal = part
			} else {
				equal = w.method("And", loop.Bool, equal, part)
			}
			return a
		})
		if op == token.NEQ {
			return w.not(equal)
		}
		return equal
	case isBool(a.typ):
		a, b = w.toBit(a), w.toBit(b)
	case isUnsigned(a.typ) && bitsOf(a.typ) >= w.bits && op != token.EQL && op != token.NEQ:
		sign := number(-1<<(w.bits-1), w.word())
		a, b = w.method("Xor", a.typ, a, sign), w.method("Xor", a.typ, b, sign)
	}
	// Only some comparisons are instructions on every processor.
	if mirrored, ok := map[token.Token]token.Token{token.LSS: token.GTR, token.LEQ: token.GEQ}[op]; ok {
		op, a, b = mirrored, b, a
	}
	switch {
	case op == token.NEQ:
		return w.not(w.method("Equal", loop.Bool, a, b))
	case op == token.GEQ && !isFloat(a.typ):
		return w.not(w.method("Greater", loop.Bool, b, a))
	}
	return w.method(methods[op], loop.Bool, a, b)
}

func (w *widener) toBit(v *value) *value {
	return w.function(w.word(), "Select", w.word(), v, number(1, w.word()), number(0, w.word()))
}

func (w *widener) arithmetic(op token.Token, a, b *value) *value {
	t := a.typ
	switch {
	case isComplex(t):
		return w.complexArithmetic(op, a, b)
	case isFloat(t):
		if b.isSteady() && op == token.QUO {
			// The reciprocal of a power of two is exact.
			c, _ := w.definition(b.scalar).Op.(loop.Const)
			if mantissa, exponent := math.Frexp(math.Abs(c.Float)); mantissa == 0.5 && -100 < exponent && exponent < 100 {
				op, b = token.MUL, fraction(1/c.Float, t)
			}
		}
		return w.rounded(w.method(methods[op], t, a, b))
	case !isInteger(t):
		w.refuseType(t)
	case op == token.MUL:
		for _, operands := range [][2]*value{{a, b}, {b, a}} {
			if n, known := w.known(operands[1]); known && n > 0 && n&(n-1) == 0 {
				return w.wrapped(w.shiftLeft(operands[0], bits.TrailingZeros64(uint64(n))))
			}
		}
		return w.wrapped(w.function(t, "Mul", t, a, b))
	case op == token.QUO || op == token.REM:
		return w.divide(op, a, b)
	case op == token.AND_NOT:
		return w.method("And", t, a, w.method("Xor", t, b, number(-1, w.word())))
	case op == token.SHL || op == token.SHR:
		return w.shift(op, a, b)
	case op == token.ADD || op == token.SUB:
		return w.wrapped(w.method(methods[op], t, a, b))
	}
	return w.method(methods[op], t, a, b)
}

// rounded makes a float32 of the result of one operation on float64s. For + - * / and
// the square root, rounding twice gives what rounding once does.
func (w *widener) rounded(v *value) *value {
	if bitsOf(v.typ) == w.bits {
		return v
	}
	return w.function(v.typ, "Round32", v.typ, v)
}

// wrapped extends the low bits of an integer over its lane.
func (w *widener) wrapped(v *value) *value {
	n := bitsOf(v.typ)
	if n == w.bits {
		return v
	}
	return w.signed(w.method("And", v.typ, v, number(1<<n-1, w.word())))
}

// signed extends the sign of an integer whose lane is zero above it.
func (w *widener) signed(v *value) *value {
	if isUnsigned(v.typ) || bitsOf(v.typ) == w.bits {
		return v
	}
	sign := number(1<<(bitsOf(v.typ)-1), w.word())
	return w.method("Sub", v.typ, w.method("Xor", v.typ, v, sign), sign)
}

func (w *widener) complexArithmetic(op token.Token, a, b *value) *value {
	switch op {
	case token.QUO:
		w.refuse("multiply by the reciprocal, or divide the parts", "it divides complex numbers")
	case token.ADD, token.SUB:
		return w.zip(a, b, "", func(a, b *value, _ string) *value { return w.arithmetic(op, a, b) })
	}
	// Go multiplies a complex64 as a complex128.
	w.needWide()
	x, y := w.settle(w.widen(a), "z").parts, w.settle(w.widen(b), "z").parts
	part := func(op string, k, l int) *value {
		return w.rounded(w.method(op, x[0].typ, w.method("Mul", float64Type, x[0], y[k]), w.method("Mul", float64Type, x[1], y[l])))
	}
	return &value{typ: a.typ, parts: []*value{part("Sub", 0, 1), part("Add", 1, 0)}}
}

func (w *widener) shift(op token.Token, a, count *value) *value {
	var n *value
	if count.isSteady() && loop.Is[loop.Const](count.scalar) {
		n = number(int64(min(count.scalar.Op.(loop.Const).Float, 64)), w.word())
	} else if count.isSteady() {
		for _, holds := range w.hazard(op, count.scalar) {
			w.check(holds, nil)
		}
		n = steady(w.runtime("ShiftCount").Call(types.Typ[types.Int32], w.converted(count.scalar, types.Uint64)))
	} else if n = w.settle(w.widen(count), "count"); !isUnsigned(n.typ) {
		w.forbid(w.compare(token.LSS, n, number(0, n.typ)))
	}
	if op == token.SHL {
		return w.wrapped(w.function(a.typ, "ShiftLeft", a.typ, a, n))
	} else if isUnsigned(a.typ) {
		return w.function(a.typ, "ShiftRight", a.typ, a, n)
	}
	a = w.settle(w.widen(a), "shifted")
	sign := w.settle(w.sign(a), "sign")
	return w.method("Xor", a.typ, w.function(a.typ, "ShiftRight", a.typ, w.method("Xor", a.typ, a, sign), n), sign)
}

// sign returns -1 for a negative integer, and otherwise 0.
func (w *widener) sign(a *value) *value {
	return w.method("Sub", a.typ, number(0, w.word()), w.shiftRight(a, w.bits-1))
}

func (w *widener) shiftLeft(a *value, n int) *value {
	return w.function(a.typ, "ShiftLeft", a.typ, a, number(int64(n), w.word()))
}

// shiftRight shifts zeros into the lane.
func (w *widener) shiftRight(a *value, n int) *value {
	return w.function(a.typ, "ShiftRight", a.typ, a, number(int64(n), w.word()))
}

// divide uses shifts or else floats, since no processor divides vectors of integers.
func (w *widener) divide(op token.Token, a, b *value) *value {
	t := a.typ
	if d, known := w.known(b); known && d > 0 && d&(d-1) == 0 {
		log, low := bits.TrailingZeros64(uint64(d)), number(d-1, w.word())
		if isUnsigned(t) && op == token.REM {
			return w.method("And", t, a, low)
		} else if isUnsigned(t) {
			return w.shiftRight(a, log)
		}
		a = w.settle(w.widen(a), "dividend")
		bias := w.settle(w.method("And", t, w.sign(a), low), "bias")
		if a = w.method("Add", t, a, bias); op == token.REM {
			return w.method("Sub", t, w.method("And", t, a, low), bias)
		}
		return w.shift(token.SHR, a, number(int64(log), loop.Int))
	}
	w.needWide()
	if b.isSteady() {
		for _, holds := range w.hazard(op, b.scalar) {
			w.check(holds, nil)
		}
	} else {
		b = w.settle(w.widen(b), "divisor")
		w.forbid(w.compare(token.EQL, b, number(0, t)))
	}
	// Below 2⁵³, no quotient rounds up to the next whole number.
	x, y := w.settle(w.exactFloat(a), "dividend"), w.settle(w.exactFloat(b), "divisor")
	result := w.method("Div", float64Type, x, y)
	if op == token.REM {
		result = w.method("Sub", float64Type, x, w.method("Mul", float64Type, w.function(float64Type, "Trunc", float64Type, result), y))
	}
	return w.wrapped(w.function(float64Type, "Ints", t, result))
}

// exactLimit bounds the integers that go to and from floats.
const exactLimit = 1 << 50

// exactFloat converts an integer to a float64, and leaves one that is too large to the scalar loop.
func (w *widener) exactFloat(v *value) *value {
	if n, known := w.known(v); known && -exactLimit < n && n < exactLimit {
		return fraction(float64(n), float64Type)
	}
	if v.isSteady() && w.level(v.scalar) < inBody && !isUntyped(v.scalar) {
		w.check(w.runtime("IsExact").Call(loop.Bool, w.converted(v.scalar, kindOf(v.typ))), nil)
		return steady(w.converted(v.scalar, types.Float64))
	} else if v = w.settle(w.widen(v), "whole"); bitsOf(v.typ) == 64 {
		offset := v
		if !isUnsigned(v.typ) {
			offset = w.method("Add", v.typ, v, number(exactLimit, int64Type))
		}
		w.forbid(w.method("Greater", loop.Bool, w.shiftRight(offset, 51), number(0, int64Type)))
	}
	return w.function(float64Type, "FromInts", float64Type, v)
}

func (w *widener) unary(op token.Token, v *value) *value {
	w.count(1)
	switch {
	case op == token.ADD:
		return v
	case op == token.MUL:
		return pointee(v)
	case op == token.NOT:
		return w.not(v)
	case op == token.XOR:
		return w.wrapped(w.method("Xor", v.typ, v, number(-1, w.word())))
	case v.stride != nil:
		return w.stillLinear(token.SUB, number(0, v.typ), v)
	case isInteger(v.typ):
		return w.arithmetic(op, number(0, v.typ), v)
	}
	return w.each(v, "", func(part *value, _ string) *value { return w.function(part.typ, "Neg", part.typ, part) })
}

func (w *widener) extremum(name string, a, b *value) *value {
	if isFloat(a.typ) {
		w.count(extremumCost)
		return w.function(a.typ, map[string]string{"min": "Min", "max": "Max"}[name], a.typ, a, b)
	}
	w.count(2)
	a, b = w.settle(w.widen(a), "operand"), w.settle(w.widen(b), "operand")
	return w.choose(w.compare(map[string]token.Token{"min": token.LSS, "max": token.GTR}[name], a, b), a, b)
}

func (w *widener) convert(v *value, to types.Type) *value {
	from := v.typ
	switch {
	case v.stride != nil && ir.IsInt(to):
		return v
	case isComplex(to):
		part := partTypes(to)[0]
		parts := w.split(w.widen(v))
		return &value{typ: to, parts: []*value{w.convert(parts[0], part), w.convert(parts[1], part)}}
	case partTypes(to) != nil:
		return &value{typ: to, parts: w.split(v)}
	}
	w.laneType(to)
	switch v = w.widen(v); {
	case isBool(to), isFloat(to) && isFloat(from) && bitsOf(to) >= bitsOf(from):
		return v.as(to)
	case isFloat(to) && isFloat(from):
		return w.rounded(v.as(to))
	case isFloat(to):
		return w.toFloat(v, to)
	case isFloat(from):
		return w.toInteger(v, to)
	case bitsOf(from) < bitsOf(to) && (isUnsigned(from) || !isUnsigned(to)):
		return v.as(to)
	}
	return w.wrapped(v.as(to))
}

func (w *widener) toFloat(v *value, to types.Type) *value {
	if bitsOf(v.typ) == 64 && bitsOf(to) == 32 { // rounding twice could differ
		return w.rounded(w.widen(w.exactFloat(v)).as(to))
	} else if isUnsigned(v.typ) && bitsOf(v.typ) == w.bits {
		w.needWide()
		v = w.settle(v, "whole")
		w.forbid(w.compare(token.LSS, v.as(int64Type), number(0, int64Type)))
	}
	return w.rounded(w.function(to, "FromInts", to, v))
}

// toInteger leaves to the scalar loop a float that does not fit, since Go does not say what that gives.
func (w *widener) toInteger(v *value, to types.Type) *value {
	n := bitsOf(to)
	if !isUnsigned(to) {
		n--
	}
	high := math.Ldexp(1, min(n, w.bits-1, 50))
	low := -high
	if isUnsigned(to) {
		low = -1
	}
	v = w.settle(v, "real")
	w.forbid(w.not(w.method("And", loop.Bool, w.compare(token.GTR, v, fraction(low, v.typ)), w.compare(token.LSS, v, fraction(high, v.typ)))))
	return w.function(v.typ, "Ints", to, v)
}

// narrowCall returns float32(math.Sqrt(float64(x))), or the same of Abs, without a lane of 64 bits. For any other e it returns nil.
func (w *widener) narrowCall(e *loop.Expr) *value {
	call := e.Args[0]
	if known := callee(call); w.bits == 64 || known == nil || known.Func == nil || !isFloat(e.Type) || bitsOf(e.Type) != 32 {
		return nil
	}
	if name := callee(call).Func.FullName(); name != "math.Sqrt" && name != "math.Abs" {
		return nil
	} else if inner := call.Args[0]; !loop.Is[loop.Convert](inner) || !isFloat(inner.Args[0].Type) || bitsOf(inner.Args[0].Type) != 32 {
		return nil
	} else if x := w.eval(inner.Args[0]); !x.isSteady() {
		return w.library(name, e.Type, []*value{x}).as(e.Type)
	}
	return nil
}

// library returns the result of a function of the standard library, or nil if that has no vector form.
func (w *widener) library(name string, result types.Type, args []*value) *value {
	if len(args) == 0 {
		return nil
	}
	x, t, work := args[0], args[0].typ, 1.0
	defer func() { w.count(work) }()
	switch name {
	case "math.Sqrt":
		work = divisionCost
		return w.method("Sqrt", t, x)
	case "math.Abs", "math.Floor", "math.Ceil", "math.Trunc":
		return w.function(t, name[len("math."):], t, x)
	case "math.Min", "math.Max":
		// Unlike the built-in functions, these let an infinity beat a NaN.
		work = callCost
		x, y := w.settle(w.widen(x), "operand"), w.settle(w.widen(args[1]), "operand")
		infinity := w.function(t, "FromBits", t, number(map[string]int64{"math.Min": -1 << 52, "math.Max": 0x7ff << 52}[name], int64Type))
		infinite := w.method("Or", loop.Bool, w.compare(token.EQL, x, infinity), w.compare(token.EQL, y, infinity))
		return w.choose(infinite, infinity, w.function(t, name[len("math."):], t, x, y))
	case "math.Copysign":
		sign := w.method("And", int64Type, w.function(t, "Bits", int64Type, args[1]), number(math.MinInt64, int64Type))
		return w.function(t, "FromBits", t, w.method("Or", int64Type, w.function(t, "Bits", int64Type, w.function(t, "Abs", t, x)), sign))
	case "math.Signbit":
		return w.compare(token.LSS, w.function(t, "Bits", int64Type, x), number(0, int64Type))
	case "math.IsNaN":
		x = w.settle(w.widen(x), "operand")
		return w.compare(token.NEQ, x, x)
	case "math.Float64bits":
		return w.function(t, "Bits", result, x)
	case "math.Float64frombits":
		return w.function(result, "FromBits", result, x)
	case "math/cmplx.Conj":
		parts := w.split(x)
		return &value{typ: t, parts: []*value{parts[0], w.function(float64Type, "Neg", float64Type, parts[1])}}
	}
	work = 0
	return nil
}
