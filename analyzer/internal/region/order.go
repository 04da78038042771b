package region

import "github.com/commopt/commopt/internal/compiler/ir"

// A wavefront gives each rank some rows of threads, and passes strips of columns from rank to rank. So each row of an updated array
// has to come from one row of threads. The ranks work together if a thread uses, of other rows, only what lies near its column.

// A Hindrance is what keeps the ranks from working together.
type Hindrance struct {
	Why, Advice string
	Unordered   bool // or else they can take turns
}

// HindranceOf returns that of an access to an array that a wavefront also updates, or nil.
func HindranceOf(a, update *ir.Access) *Hindrance {
	const byRows, own = "run a For for each row, or read a copy of the array if the values from before the block will do", "let each thread update its own element"
	switch {
	case !a.Op.IsRead() && rowShift(a) == nil:
		return &Hindrance{"its first index is not the thread's own, plus a shared number", own, true}
	case rowShift(a) != nil && rowShift(update) != nil && rowShift(a).equal(*rowShift(update)):
		return nil
	case !a.Op.IsRead():
		return &Hindrance{"two rows of threads would update one row of the array", own, true}
	case a.Dims > 1 && isNear(a.Forms[1], 1) && isNear(update.Forms[1], 1):
		return nil
	case a.Forms[0].Any(func(f *ir.Form) bool { return f.Op == ir.Anywhere }):
		return &Hindrance{"its index has no closed form, so it may depend on any thread", byRows, true}
	}
	return &Hindrance{"what it reads may be updated in any column of another row of threads", byRows, false}
}

// rowShift returns what an access adds to the thread's first index to get its own, if it does no more.
func rowShift(a *ir.Access) *number {
	if l, ok := linearOf(a.Forms[0]); ok && l.axis() == 0 && l.key[0].is(1) && l.lo.equal(l.hi) {
		return &l.lo
	}
	return nil
}

// isNear reports whether an index stays within a fixed distance of one of the thread's, but where it is clamped.
func isNear(f *ir.Form, axis int) bool {
	switch {
	case f.IsChoice():
		clamps := func(side, other *ir.Form) bool {
			return side.Op == ir.Uniform && other.Op != ir.Uniform && isNear(f.A, axis) && isNear(other, axis)
		}
		return isNear(f.B, axis) && isNear(f.C, axis) || clamps(f.B, f.C) || clamps(f.C, f.B)
	case f.Op == ir.Plus, f.Op == "Min", f.Op == "Max":
		return isNear(f.A, axis)
	case f.Op == ir.Sum:
		return isNear(f.A, axis) && f.B.Axes() == 0 || isNear(f.B, axis) && f.A.Axes() == 0
	case f.Op == ir.Between:
		return isNear(f.A, axis) && isNear(f.B, axis)
	}
	return f.Op == ir.Nowhere || f.Op == ir.Axis && f.N == axis
}
