package closed

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/fold"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// These build forms. Each returns nil where the set of values would be much
// larger than what the threads read, since an inspector then does better.

func uniform(k *ir.Expr) *ir.Form {
	if k == nil {
		return nil
	}
	return &ir.Form{Op: ir.Uniform, K: k}
}

func weight(f *ir.Form) int {
	if f == nil {
		return 0
	}
	return 1 + weight(f.A) + weight(f.B) + weight(f.C)
}

// spread reports whether f multiplies a thread's index, as a hash does.
func spread(f *ir.Form) bool {
	return f.Any(func(part *ir.Form) bool {
		if part.Op != ir.Times || part.Axes() == 0 {
			return false
		}
		k, known := part.K.IntValue()
		return !known || k < -4 || k > 4
	})
}

var methods = map[token.Token]ir.FormOp{
	token.MUL: ir.Times, token.QUO: "Div", token.REM: "Mod", token.SHR: "Shr", token.XOR: "Xor", token.AND: "And", token.OR: "Or",
}

func combine(a *ir.Form, op token.Token, b *ir.Form) *ir.Form {
	switch {
	case a == nil || b == nil:
		return nil
	case a.Op == ir.Uniform && b.Op == ir.Uniform:
		return uniform(fold.Arithmetic(a.K, op, b.K))
	case op == token.SUB && b.Op == ir.Uniform:
		return plus(a, fold.Negative(b.K))
	case op == token.SUB:
		return combine(a, token.ADD, combine(b, token.MUL, uniform(ir.Int(-1))))
	case a.Op == ir.Uniform && slices.Contains([]token.Token{token.ADD, token.MUL, token.XOR, token.AND, token.OR}, op):
		return combine(b, op, a)
	case op == token.ADD && b.Op == ir.Uniform:
		return plus(a, b.K)
	case op == token.ADD && a.Axes()&b.Axes() == 0:
		return &ir.Form{Op: ir.Sum, A: a, B: b}
	case op == token.ADD && widened(b) != nil:
		return combine(a, op, widened(b))
	case op == token.ADD && widened(a) != nil:
		return combine(b, op, widened(a))
	case b.Op != ir.Uniform:
		return nil
	case op == token.SHL:
		return combine(a, token.MUL, uniform(fold.Arithmetic(ir.Int(1), token.SHL, b.K)))
	case op == token.AND_NOT:
		return combine(a, token.AND, uniform(fold.Arithmetic(ir.Int(-1), token.SUB, b.K)))
	case methods[op] == "" || op != token.MUL && op != token.QUO && op != token.SHR && spread(a):
		return nil
	}
	return &ir.Form{Op: methods[op], A: a, K: b.K}
}

// widened returns a range up to a limit for one that stops there or before, as the counter in a tile does at the edge. Otherwise it returns nil.
func widened(f *ir.Form) *ir.Form {
	if f.Op != ir.Between || f.A.Op != ir.Uniform {
		return nil
	}
	if hi, k := offset(f.B); hi.Op == "Min" {
		return between(f.A, uniform(fold.Arithmetic(hi.K, token.ADD, k)))
	}
	return nil
}

func plus(a *ir.Form, k *ir.Expr) *ir.Form {
	if a.Op == ir.Plus {
		a, k = a.A, fold.Arithmetic(a.K, token.ADD, k)
	}
	if k == nil {
		return nil
	}
	if n, ok := k.IntValue(); ok && n == 0 {
		return a
	}
	return &ir.Form{Op: ir.Plus, A: a, K: k}
}

func clamp(a *ir.Form, op ir.FormOp, b *ir.Form) *ir.Form {
	if a != nil && a.Op == ir.Uniform {
		a, b = b, a
	}
	if a == nil || b == nil || b.Op != ir.Uniform {
		return nil
	}
	return &ir.Form{Op: op, A: a, K: b.K}
}

// offset splits f into a base and a number added to it.
func offset(f *ir.Form) (base *ir.Form, k *ir.Expr) {
	if f.Op == ir.Plus {
		return f.A, f.K
	}
	return f, ir.Int(0)
}

func between(lo, hi *ir.Form) *ir.Form {
	if lo == nil || hi == nil {
		return nil
	}
	base, from := offset(lo)
	if other, to := offset(hi); base == other && base.Op != ir.Uniform {
		return &ir.Form{Op: ir.Sum, A: base, B: between(uniform(from), uniform(to))}
	}
	if both := lo.Axes() | hi.Axes(); both&(both-1) != 0 {
		return nil
	}
	return &ir.Form{Op: ir.Between, A: lo, B: hi}
}

// compare returns a test that halving a range of threads decides quickly.
func compare(a *ir.Form, op token.Token, b *ir.Form) *ir.Form {
	if a != nil && a.Op == ir.Uniform {
		mirrored := map[token.Token]token.Token{token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ}
		if a, b = b, a; mirrored[op] != 0 {
			op = mirrored[op]
		}
	}
	if a == nil || b == nil || b.Op != ir.Uniform || a.Axes() == 0 || a.Any(func(part *ir.Form) bool {
		// A remainder of the thread's index itself is a colouring, and of a neighbour's a wrap.
		return part.Op == "Xor" || part.Op == "And" || part.Op == "Or" || part.Op == "Mod" && (part.A.Op == ir.Axis || part.K.Kind == ir.Constant)
	}) {
		return nil
	}
	test := &ir.Form{A: a, K: b.K, B: yes, C: no}
	test.Op = map[token.Token]ir.FormOp{
		token.LSS: ir.Below, token.GEQ: ir.Below, token.GTR: ir.Above, token.LEQ: ir.Above, token.EQL: ir.EqualTo, token.NEQ: ir.EqualTo,
	}[op]
	if op == token.GEQ || op == token.LEQ || op == token.NEQ {
		test.B, test.C = no, yes
	}
	return test
}

// replaceLeaves maps the leaves of a tree of choices.
func replaceLeaves(tree *ir.Form, replace func(leaf *ir.Form) *ir.Form) *ir.Form {
	if tree == nil || !tree.IsChoice() {
		return replace(tree)
	}
	choice := *tree
	if choice.B, choice.C = replaceLeaves(tree.B, replace), replaceLeaves(tree.C, replace); choice.B == choice.C {
		return choice.B
	}
	return &choice
}

// decide puts a for each yes of a test, and b for each no.
func decide(test, a, b *ir.Form) *ir.Form {
	return replaceLeaves(test, func(leaf *ir.Form) *ir.Form {
		switch leaf {
		case yes:
			return a
		case no:
			return b
		}
		return nil
	})
}

// choose returns the value that is a where test holds, and b elsewhere.
func choose(test, a, b *ir.Form) *ir.Form {
	if a == b {
		return a
	}
	result := decide(test, a, b)
	isTruth := result.Any(func(part *ir.Form) bool { return part == yes || part == no })
	incomplete := result.Any(func(part *ir.Form) bool { return part.IsChoice() && (part.B == nil || part.C == nil) })
	if used := result.Axes(); weight(result) > maxForm || !isTruth && incomplete || used&(used-1) != 0 {
		return nil
	}
	return result
}

// closedForms returns an access's forms, limited to the threads on path, and
// its offsets if it has those. It returns neither if it has no good closed form.
func closedForms(forms []*ir.Form, path *ir.Form, dims int) (closed []*ir.Form, offsets []*ir.Expr) {
	var used, diagonal uint
	for dim, f := range forms {
		// A diagonal in two of the thread's indices would be planned an element at a time.
		if diagonal, used = diagonal|used&f.Axes(), used|f.Axes(); diagonal&(diagonal-1) != 0 {
			return nil, nil
		}
		if f == nil || slices.ContainsFunc(forms[:dim], func(other *ir.Form) bool {
			// The ranks follow a diagonal through each value of one index, which is too long if both come round again.
			return shareLongRange(f, other) || f.Axes()&other.Axes() != 0 && recurs(f) && recurs(other)
		}) {
			return nil, nil
		}
		if base, k := offset(f); base.Op == ir.Axis && base.N == dim {
			offsets = append(offsets, k)
		}
	}
	if len(offsets) != dims || len(forms) != dims {
		offsets = nil
	}
	// A halo is small, so it is not worth a test. A far offset may be no halo.
	if path == no || offsets != nil && !slices.ContainsFunc(offsets, fold.IsVariable) || isWrapped(forms) {
		return forms, offsets
	}
	if path != yes {
		offsets = nil // the interior no longer has the element for every thread
	}
	forms[0] = decide(path, forms[0], &ir.Form{Op: ir.Nowhere})
	return forms, offsets
}

// recurs reports whether f may have a value again, after others.
func recurs(f *ir.Form) bool {
	return f.Any(func(part *ir.Form) bool {
		return part.Op == "Mod" || part.Op == "Xor" || part.Op == "And" || part.Op == "Or"
	})
}

// isWrapped holds for neighbours in a window that is constant, wrapped or clamped.
func isWrapped(forms []*ir.Form) bool {
	for dim, f := range forms {
		if f.Axes() != 1<<dim || IsLongRange(f) || f.Any(func(part *ir.Form) bool {
			return part.Op == ir.Plus && fold.IsVariable(part.K) && f.Op != "Mod" || part.Op == ir.Times || part.Op == "Xor" || part.Op == "Div"
		}) {
			return false
		}
	}
	return true
}

// IsLongRange reports whether f ranges between bounds that are not both constants.
func IsLongRange(f *ir.Form) bool {
	return f.Any(func(part *ir.Form) bool {
		return part.Op == ir.Between && (part.A.Op != ir.Uniform || part.B.Op != ir.Uniform || fold.IsVariable(part.A.K) || fold.IsVariable(part.B.K))
	})
}

func shareLongRange(a, b *ir.Form) bool {
	return a.Any(func(part *ir.Form) bool {
		return part.Op == ir.Between && IsLongRange(part) && b.Any(func(other *ir.Form) bool { return other == part })
	})
}

// IsBroadcast reports whether many threads read the same elements through these forms.
func IsBroadcast(forms []*ir.Form, dims int) (broadcast bool, used uint) {
	for _, f := range forms {
		used |= f.Axes()
		// A window that moves with the thread is a halo, however wide.
		var whole func(f *ir.Form) bool
		whole = func(f *ir.Form) bool {
			switch {
			case f == nil, f.Op == ir.Sum && f.Axes() != 0:
				return false
			case f.Op == ir.Between:
				return IsLongRange(f) && (f.A.Axes() == 0 || f.B.Axes() == 0)
			case f.IsChoice():
				return whole(f.B) || whole(f.C)
			}
			return whole(f.A) || whole(f.B)
		}
		broadcast = broadcast || whole(f)
	}
	return broadcast || used != 1<<dims-1, used
}
