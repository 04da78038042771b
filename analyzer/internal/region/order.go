package region

import "github.com/commopt/commopt/internal/compiler/ir"

// A wavefront gives each rank some rows of threads, and passes strips of columns from rank to rank. So each row of an
// updated array has to come from one row of threads. And a thread may use any of that row, but of others only what lies near its column.

// WhyUnordered says why a wavefront cannot order an access to an array that it also updates, with some advice, or returns "".
func WhyUnordered(a, update *ir.Access) (why, advice string) {
	const twice = "read a copy of the array, if the values from before the block will do"
	switch {
	case a.Dims < 2:
		return "all rows of threads would share the array's elements", "give the array an element for each thread"
	case !a.Op.IsRead() && rowShift(a) == nil:
		return "its first index is not the thread's own, plus a shared number", "let each thread update its own element"
	case rowShift(a) != nil && rowShift(update) != nil && rowShift(a).equal(*rowShift(update)):
		return "", ""
	case !a.Op.IsRead():
		return "two rows of threads would update one row of the array", "let each thread update its own element"
	case !isNear(a.Forms[1], 1):
		return "it may lie in another row, and at any distance from the thread's column", twice
	case !isNear(update.Forms[1], 1):
		return "it lies in another row, whose updates are at any distance from their threads' columns", twice
	}
	return "", ""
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
