package region

import (
	"go/token"

	"github.com/commopt/commopt/analyzer/internal/fold"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// Shifts returns the least and the greatest distance on each axis from the element of one access to
// that of another in the same thread, if those are the same in all threads.
func Shifts(from, to *ir.Access) (least, greatest []*ir.Expr, ok bool) {
	if len(from.Forms) != from.Dims || len(to.Forms) != from.Dims {
		return nil, nil, false
	}
	for axis := range from.Forms {
		a, known := linearOf(from.Forms[axis])
		b, both := linearOf(to.Forms[axis])
		if !known || !both || !a.sameKey(b) {
			return nil, nil, false
		}
		least, greatest = append(least, b.lo.minus(a.hi)), append(greatest, b.hi.minus(a.lo))
	}
	return least, greatest, true
}

func (a number) minus(b number) *ir.Expr {
	if a.alike(b) {
		return ir.Int(a.n - b.n)
	}
	return fold.Arithmetic(a.expr(), token.SUB, b.expr())
}
