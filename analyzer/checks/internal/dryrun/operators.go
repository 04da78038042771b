package dryrun

import (
	"cmp"
	"go/token"
	"go/types"
	"math"

	"github.com/commopt/commopt/analyzer/checks/internal/integer"
)

// maxString bounds what repeated concatenation can build.
const maxString = 256

func (p *process) binary(op token.Token, x, y value, t types.Type) value {
	switch op {
	case token.EQL:
		return p.equal(x, y, t)
	case token.NEQ:
		return p.terms.Not(p.equal(x, y, t))
	case token.LSS:
		return p.less(x, y, t)
	case token.GTR:
		return p.less(y, x, t)
	case token.GEQ:
		return p.terms.Not(p.less(x, y, t))
	case token.LEQ:
		return p.terms.Not(p.less(y, x, t))
	}
	switch x := x.(type) {
	case int64:
		if y, known := y.(int64); known {
			return wrap(p.integer(op, x, y, basicInfo(t)&types.IsUnsigned != 0), t)
		}
	case float64:
		if y, known := y.(float64); known {
			return rounded(floating(op, x, y), t)
		}
	case string:
		if y, known := y.(string); known && len(x)+len(y) <= maxString {
			return x + y
		}
	}
	switch integers := basicInfo(t)&types.IsInteger != 0; {
	case integers && op == token.ADD:
		return p.terms.Add(x, y)
	case integers && op == token.SUB:
		return p.terms.Sub(x, y)
	case integers && op == token.MUL && (x == int64(0) || y == int64(0)):
		return int64(0)
	case integers && op == token.MUL && x == int64(1):
		return y
	case integers && (op == token.MUL || op == token.QUO) && y == int64(1):
		return x
	}
	return p.terms.Apply(op, x, y)
}

func (p *process) integer(op token.Token, x, y int64, unsigned bool) int64 {
	if (op == token.QUO || op == token.REM) && y == 0 {
		p.crash()
	}
	if unsigned {
		return int64(integer.Apply(op, uint64(x), uint64(y)))
	}
	return integer.Apply(op, x, y)
}

func floating(op token.Token, x, y float64) float64 {
	switch op {
	case token.ADD:
		return x + y
	case token.SUB:
		return x - y
	case token.MUL:
		return x * y
	}
	return x / y
}

var sizes = types.SizesFor("gc", "amd64")

// wrap cuts an integer to the width of its type.
func wrap(x int64, t types.Type) int64 {
	basic, ok := t.Underlying().(*types.Basic)
	if !ok || basic.Info()&types.IsUntyped != 0 {
		return x
	}
	spare := 64 - 8*sizes.Sizeof(basic)
	if basic.Info()&types.IsUnsigned != 0 {
		return int64(uint64(x) << spare >> spare)
	}
	return x << spare >> spare
}

func rounded(x float64, t types.Type) float64 {
	if t.Underlying() == types.Typ[types.Float32] {
		return float64(float32(x))
	}
	return x
}

func (p *process) less(x, y value, t types.Type) value {
	switch x := x.(type) {
	case int64:
		if y, known := y.(int64); known && basicInfo(t)&types.IsUnsigned != 0 {
			return uint64(x) < uint64(y)
		} else if known {
			return x < y
		}
	case float64:
		if y, known := y.(float64); known {
			return x < y
		}
	case string:
		if y, known := y.(string); known {
			return cmp.Less(x, y)
		}
	}
	if basicInfo(t)&types.IsInteger != 0 {
		return p.terms.Less(x, y)
	}
	return p.terms.Apply(token.LSS, x, y)
}

func (p *process) equal(x, y value, t types.Type) value {
	plain := func(v value) bool { return isConstant(v) || isUnknown(v) || v == null{} }
	switch {
	case (isUnknown(x) || isUnknown(y)) && plain(x) && plain(y):
		return p.terms.Equal(x, y, basicInfo(t)&types.IsInteger != 0)
	case isConstant(x) && isConstant(y), x == null{}, y == null{}:
		return x == y
	}
	switch x := x.(type) {
	case pointer:
		if y, ok := y.(pointer); ok && x.to == y.to && !x.vague && !y.vague {
			return true
		}
	case *request, *communicator:
		if !isUnknown(y) {
			return x == y
		}
	}
	return p.fresh()
}

func (p *process) convert(x value, from, to types.Type) value {
	was, is := basicInfo(from), basicInfo(to)
	switch x := x.(type) {
	case int64:
		if is&types.IsInteger != 0 {
			return wrap(x, to)
		} else if is&types.IsFloat != 0 && (x >= 0 || was&types.IsUnsigned == 0) {
			return rounded(float64(x), to)
		}
	case float64:
		if is&types.IsFloat != 0 {
			return rounded(x, to)
		} else if is&types.IsInteger != 0 && math.Abs(x) < 1<<62 {
			return wrap(int64(x), to)
		}
	case string:
		if to, ok := to.Underlying().(*types.Slice); ok && to.Elem().Underlying() == types.Typ[types.Byte] {
			return slice{&cell{origin: p.fresh()}, int64(0), int64(len(x)), p.fresh()}
		}
	case unknown:
		if was&is&types.IsInteger != 0 {
			return x
		} else if was&types.IsNumeric != 0 && is&types.IsNumeric != 0 {
			return p.terms.Apply("convert", x, is)
		}
	case slice:
		p.touch(x, false)
		return p.fresh()
	}
	p.escape(x)
	return p.fresh()
}
