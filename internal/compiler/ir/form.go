package ir

import "slices"

// A FormOp is a way of building a closed form. Most are named as methods of rt.Span.
type FormOp string

// The forms that are not a method with one number as its operand.
const (
	Axis     FormOp = "Axis"  // the thread's index number N
	Uniform  FormOp = "Const" // K
	Sum      FormOp = "Add"   // A + B
	Between  FormOp = "To"    // A to B inclusive
	Nowhere  FormOp = "None"
	Anywhere FormOp = "Any"
	Below    FormOp = "Below" // if A < K then B else C
	Above    FormOp = "Above"
	EqualTo  FormOp = "Is"
	Plus     FormOp = "Plus"
	Times    FormOp = "Times"
)

// A Form is an index as a function of the thread's indices and shared numbers.
// Its value is a set, since it may stand for all trips of an inner loop.
type Form struct {
	Op      FormOp
	A, B, C *Form
	K       *Expr
	N       int
	Counter *Var // of the loop whose trips a Between stands for, alone or added to a base
}

// Axes returns a bit for each of the thread's indices that f's values follow.
func (f *Form) Axes() uint {
	switch {
	case f == nil:
		return 0
	case f.Op == Axis:
		return 1 << f.N
	case f.IsChoice():
		return f.B.Axes() | f.C.Axes()
	}
	return f.A.Axes() | f.B.Axes()
}

// IsChoice reports whether f picks B or C by a test.
func (f *Form) IsChoice() bool { return f.Op == Below || f.Op == Above || f.Op == EqualTo }

// Any reports whether f or a part of it satisfies test.
func (f *Form) Any(test func(*Form) bool) bool {
	return f != nil && (test(f) || f.A.Any(test) || f.B.Any(test) || f.C.Any(test))
}

// Mentions reports whether f depends on one of the thread's indices, if only in a test.
func (f *Form) Mentions(axis int) bool {
	return f.Any(func(part *Form) bool { return part.Op == Axis && part.N == axis })
}

// Adjacent reports whether the next thread, of so many indices, has the next element of a row, but for edges.
// A nil form is left aside.
func Adjacent(forms []*Form, dims int) bool {
	last := forms[len(forms)-1]
	return last.Axes()>>(dims-1) != 0 && !last.Any(func(part *Form) bool { return part.Op == Times && part.Mentions(dims-1) }) &&
		!slices.ContainsFunc(forms[:len(forms)-1], func(f *Form) bool { return f.Axes()>>(dims-1) != 0 })
}

// A Colour stands for some threads, in all of which a form leaves one remainder.
type Colour struct {
	Of      *Form
	Colours int64
}
