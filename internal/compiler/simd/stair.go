package simd

import (
	"go/token"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A stair is an int such as at + i/2, which rises by one in every few lanes. The elements that
// it indexes, as on the coarser of two grids, are adjacent, so they are loaded at once and repeated.
type stair struct {
	dividend *value // linear, and not negative
	divisor  int64
	offset   *loop.Expr
}

// widestStair is the greatest divisor that the runtime has a table for.
const widestStair = 16

// divideIndex returns a quotient or a remainder of a linear int, or nil if that takes a division in each lane.
func (w *widener) divideIndex(e *loop.Expr, op token.Token, a, b *value) *value {
	if a.stride == nil || !b.isSteady() || w.effected {
		return nil
	}
	d, known := w.known(b)
	isStair := op == token.QUO && known && 2 <= d && d <= widestStair
	// A sum is nearly always an index that wraps around at the end of a long axis.
	isWrap := op == token.REM && (!known || d > 4*widestStair) && loop.Is[loop.Binary](e.Args[0])
	if !isStair && !isWrap {
		return nil
	}
	a = w.settle(a, "dividend")
	w.check(w.runtime("IsIndex").Call(loop.Bool, a.scalar), nil)
	if isStair {
		return w.stairValue(&stair{a, d, loop.Number(0)})
	}
	period := w.settle(b, "period").scalar
	w.check(loop.Operation(period, token.GTR, loop.Number(0)), nil)
	first := w.local(w.runtime("Wrap").Call(loop.Int, a.scalar, period), "wrapped")
	w.check(w.runtime("SpansStrided").Call(loop.Bool, period, first, a.stride, w.width()), nil)
	return linear(first, a.stride)
}

// shiftStair returns the sum or difference of a stair and a steady int, or else nil.
func (w *widener) shiftStair(op token.Token, a, b *value) *value {
	if op == token.ADD && b.stair != nil {
		a, b = b, a
	}
	if a.stair == nil || !b.isSteady() || !ir.IsInt(b.typ) || op != token.ADD && op != token.SUB {
		return nil
	}
	s := *a.stair
	if op == token.ADD {
		s.offset = plus(s.offset, b.scalar)
	} else {
		s.offset = loop.New(loop.Binary{Token: op}, loop.Int, s.offset, b.scalar)
	}
	s.offset = w.define(s.offset, "offset")
	return w.stairValue(&s)
}

// stairValue has vectors too, for any other use than as an index.
func (w *widener) stairValue(s *stair) *value {
	w.needUnitStep(s.dividend.stride)
	if n, _ := literal(s.dividend.stride); n != 1 {
		return w.arithmetic(token.ADD, w.divide(token.QUO, s.dividend, number(s.divisor, loop.Int)), steady(s.offset))
	} else if w.bits < 64 {
		return &value{typ: loop.Int, stair: s}
	}
	ints := w.vectorType(loop.Int)
	lanes := w.spreadOut(w.ops(loop.Int).Method("Lanes", ints), "lanes")
	v := w.vectorsOf(loop.Int, w.jam, func(c int) *loop.Expr {
		return w.broadcast(w.firstStep(s, c), loop.Int).Method("Add", ints, w.repeated(s, c, lanes))
	})
	v.stair = s
	return v
}

// dividendOf returns that of the first lane of one of the jammed vectors.
func (w *widener) dividendOf(s *stair, c int) *loop.Expr {
	return plus(s.dividend.scalar, times(loop.Number(c), w.lanes()))
}

// firstStep returns the value of that lane.
func (w *widener) firstStep(s *stair, c int) *loop.Expr {
	return plus(s.offset, loop.Operation(w.dividendOf(s, c), token.QUO, loop.Number(s.divisor)))
}

// repeated gives each lane the word of its step, from a vector that has one for each step.
func (w *widener) repeated(s *stair, c int, words *loop.Expr) *loop.Expr {
	d := loop.Number(s.divisor)
	return w.ops(w.word()).Method("Repeat", words.Type, words, d, loop.Operation(w.dividendOf(s, c), token.REM, d))
}
