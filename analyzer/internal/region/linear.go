package region

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/fold"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A number is a constant, plus a shared value unless that is nil.
type number struct {
	shared *ir.Expr
	n      int64
}

// small keeps the constants far from an overflow.
const small = 1 << 30

func numberOf(e *ir.Expr) number {
	if n, known := e.IntValue(); known && -small < n && n < small {
		return number{n: n}
	}
	if op := e.Operator(); e.Kind == ir.Binary && (op == token.ADD || op == token.SUB) {
		a, b := numberOf(e.Args[0]), numberOf(e.Args[1])
		if op == token.SUB {
			b.n = -b.n
		}
		if b.shared == nil || a.shared == nil && op == token.ADD {
			return a.plus(b)
		}
	}
	return number{shared: e}
}

func (a number) expr() *ir.Expr {
	if a.shared == nil {
		return ir.Int(a.n)
	}
	return fold.Arithmetic(a.shared, token.ADD, ir.Int(a.n))
}

func (a number) is(n int64) bool { return a.shared == nil && a.n == n }

// alike reports whether two numbers differ by a constant.
func (a number) alike(b number) bool {
	return a.shared == b.shared || a.shared != nil && b.shared != nil && ir.Equal(a.shared, b.shared)
}

func (a number) equal(b number) bool { return a.alike(b) && a.n == b.n }

func (a number) plus(b number) number {
	if a.shared == nil {
		a.shared = b.shared
	} else if b.shared != nil {
		a.shared = ir.Operation(a.shared, token.ADD, b.shared)
	}
	return number{a.shared, a.n + b.n}
}

func (a number) times(b number) number {
	switch {
	case a.is(0), b.is(1):
		return a
	case a.is(1):
		return b
	case a.shared == nil && b.shared == nil:
		return numberOf(ir.Int(a.n * b.n))
	case b.shared == nil:
		return number{shared: ir.Operation(a.shared, token.MUL, b.expr())}.plus(numberOf(ir.Int(a.n * b.n)))
	}
	return number{shared: ir.Operation(a.expr(), token.MUL, b.expr())}
}

// A linear index is a sum of multiples of the thread's indices, its key, plus an offset from lo to hi.
type linear struct {
	key    [3]number
	lo, hi number
}

// linearOf takes no account of the threads that do not reach a form.
func linearOf(f *ir.Form) (l linear, ok bool) {
	switch f = reached(f); {
	case f == nil, f.K != nil && f.K.Kind == ir.Constant && numberOf(f.K).shared != nil:
		return l, false
	case f.Op == ir.Axis:
		l.key[f.N].n = 1
		return l, true
	case f.Op == ir.Uniform:
		return linear{lo: numberOf(f.K), hi: numberOf(f.K)}, true
	case f.Op == ir.Plus:
		return linearOf(&ir.Form{Op: ir.Sum, A: f.A, B: &ir.Form{Op: ir.Uniform, K: f.K}})
	case f.Op == ir.Times:
		l, ok = linearOf(f.A)
		return l.scaled(numberOf(f.K), ok)
	case f.Op != ir.Sum && f.Op != ir.Between:
		return l, false
	}
	l, ok = linearOf(f.A)
	other, both := linearOf(f.B)
	if f.Op == ir.Between {
		return linear{l.key, l.lo, other.hi}, ok && both && l.sameKey(other)
	}
	for axis := range l.key {
		l.key[axis] = l.key[axis].plus(other.key[axis])
	}
	return linear{l.key, l.lo.plus(other.lo), l.hi.plus(other.hi)}, ok && both
}

// reached returns the one value of a form that some threads may lack.
func reached(f *ir.Form) *ir.Form {
	if f == nil || !f.IsChoice() {
		return f
	}
	switch b, c := reached(f.B), reached(f.C); {
	case b.Op == ir.Nowhere:
		return c
	case c.Op == ir.Nowhere, b == c:
		return b
	}
	return f
}

func (l linear) scaled(by number, ok bool) (linear, bool) {
	ok = ok && (by.shared == nil || l.lo.equal(l.hi))
	for axis := range l.key {
		l.key[axis] = l.key[axis].times(by)
	}
	if l.lo, l.hi = l.lo.times(by), l.hi.times(by); by.n < 0 {
		l.lo, l.hi = l.hi, l.lo
	}
	return l, ok && !slices.ContainsFunc([]number{l.key[0], l.key[1], l.key[2], l.lo, l.hi}, func(n number) bool {
		return n.shared != nil && n.shared.Kind == ir.Constant
	})
}

func (l linear) sameKey(other linear) bool {
	return slices.EqualFunc(l.key[:], other.key[:], number.equal)
}

// axis returns the only one of the thread's indices in the key, or -1.
func (l linear) axis() int {
	used := func(n number) bool { return !n.is(0) }
	if axis := slices.IndexFunc(l.key[:], used); axis >= 0 && !slices.ContainsFunc(l.key[axis+1:], used) {
		return axis
	}
	return -1
}

// keyForm returns the form of the key plus a number.
func (l linear) keyForm(plus number) (key *ir.Form) {
	for axis, multiple := range l.key {
		term := &ir.Form{Op: ir.Axis, N: axis}
		if !multiple.is(1) {
			term = &ir.Form{Op: ir.Times, A: term, K: multiple.expr()}
		}
		if key != nil {
			term = &ir.Form{Op: ir.Sum, A: key, B: term}
		}
		if !multiple.is(0) {
			key = term
		}
	}
	if key == nil {
		return plus.form()
	} else if plus.is(0) {
		return key
	}
	return &ir.Form{Op: ir.Plus, A: key, K: plus.expr()}
}

func (a number) form() *ir.Form { return &ir.Form{Op: ir.Uniform, K: a.expr()} }
