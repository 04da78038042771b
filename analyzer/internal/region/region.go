// Package region tells from the closed forms of some accesses which threads can touch an element.
//
//	for j := range m { a.Set(i, j, ...) }    one thread: the key is (i, 0), and the second axis is wide
//	a.Set(2*i, ...); a.Set(2*i+1, ...)       one thread: the key is 2*i, and the offsets are less than 2 apart
//	Add(a.At(i), ...); Add(a.At(i+1), ...)   two threads, so there is no region
//
// A region needs one loop nest between two Syncs, and indices that are linear where they tell the
// threads apart. All of it may have to travel, so on each axis it spans at most 64 elements or has
// an access that runs along it. The first and last element of a row are thus no region.
package region

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// Of returns the region that holds some accesses, in a block with so many indices.
// It returns nil if two threads may have an element in common, or if most of it would go unused.
// Stretches that may lie far apart are taken only if the thread reads back, which would search a log.
func Of(touches []*ir.Expr, dims int, readsBack bool) *ir.Region {
	var accesses [][]*ir.Form
	for _, e := range touches {
		forms := e.AsAccess().Forms
		if forms == nil || isRare(forms[0]) || slices.ContainsFunc(e.Indices(), cannotRepeat) {
			return nil
		}
		accesses = append(accesses, forms)
	}
	r, told := &ir.Region{Offsets: make([][]*ir.Form, len(accesses))}, 0
	short := make([]bool, len(accesses)) // on some axis on which the region is long
	for axis := range accesses[0] {
		var forms []*ir.Form
		for _, access := range accesses {
			forms = append(forms, reached(access[axis]))
		}
		key, offsets, tells := along(forms)
		if tells >= 0 {
			told |= 1 << tells
		}
		if !isNarrow(offsets) {
			if !readsBack && !meet(offsets) {
				return nil
			}
			for k, f := range offsets {
				short[k] = short[k] || !isLong(f)
			}
		}
		r.Keys, r.Wide = append(r.Keys, key), append(r.Wide, offsets != nil)
		for k := range accesses {
			if r.Offsets[k] = append(r.Offsets[k], number{}.form()); offsets != nil {
				r.Offsets[k][axis] = offsets[k]
			}
		}
	}
	if told != 1<<dims-1 || !slices.Contains(short, false) {
		return nil
	}
	return r
}

// cannotRepeat reports whether an index must not be evaluated twice, as a region's is.
func cannotRepeat(index *ir.Expr) bool { return index.AllEffects()&(ir.Impure|ir.Gets|ir.Loops) != 0 }

// isRare reports whether only the threads with one index have a form.
func isRare(f *ir.Form) bool {
	return f.Any(func(part *ir.Form) bool { return part.Op == ir.EqualTo && reached(part.C).Op == ir.Nowhere })
}

// along returns the key of one axis, the offsets from it unless there are none, and which
// of the thread's indices follows from an element's, or -1.
func along(forms []*ir.Form) (key *ir.Form, offsets []*ir.Form, tells int) {
	var all []linear
	for _, f := range forms {
		l, isLinear := linearOf(f)
		if all = append(all, l); !isLinear || !l.sameKey(all[0]) {
			return number{}.form(), forms, -1
		}
	}
	first, spread := all[0], spreadOf(all)
	if tells = first.axis(); tells >= 0 && !fit(all, spread, first.key[tells]) {
		tells = -1
	}
	if spread == 0 {
		return first.keyForm(first.lo), nil, tells
	}
	for _, l := range all {
		if offsets = append(offsets, l.lo.form()); !l.lo.equal(l.hi) {
			offsets[len(offsets)-1] = &ir.Form{Op: ir.Between, A: l.lo.form(), B: l.hi.form()}
		}
	}
	return first.keyForm(number{}), offsets, tells
}

// spreadOf returns how far some offsets lie apart, or -1 if that is no constant.
func spreadOf(all []linear) int64 {
	lo, hi := all[0].lo.n, all[0].lo.n
	for _, l := range all {
		if !l.lo.alike(all[0].lo) || !l.hi.alike(all[0].lo) {
			return -1
		}
		lo, hi = min(lo, l.lo.n, l.hi.n), max(hi, l.lo.n, l.hi.n)
	}
	return hi - lo
}

// fit reports whether some offsets lie less far apart than the keys of two threads do.
func fit(all []linear, spread int64, apart number) bool {
	if apart.shared == nil {
		return 0 <= spread && spread < max(apart.n, -apart.n)
	}
	return !slices.ContainsFunc(all, func(l linear) bool {
		return l.lo.shared != nil || l.lo.n < 0 || !l.hi.alike(apart) || l.hi.n >= apart.n
	})
}

// Differ reports whether two accesses by one thread are never of the same element.
func Differ(a, b []*ir.Form) bool {
	for axis := range min(len(a), len(b)) {
		p, isLinear := linearOf(a[axis])
		q, both := linearOf(b[axis])
		if isLinear && both && p.sameKey(q) && (p.hi.alike(q.lo) && p.hi.n < q.lo.n || q.hi.alike(p.lo) && q.hi.n < p.lo.n) {
			return true
		}
	}
	return false
}

// Avoids reports whether a read is never of an element that an update is of, by any thread.
// It looks for the threads' distance on each axis: along a wavefront, there is none that suits all.
func Avoids(read, update []*ir.Form) bool {
	distances := make(map[int]int64)
	for axis := range min(len(read), len(update)) {
		p, isLinear := linearOf(read[axis])
		q, both := linearOf(update[axis])
		thread := p.axis()
		if !isLinear || !both || !p.sameKey(q) || spreadOf([]linear{p}) != 0 || spreadOf([]linear{q}) != 0 || !p.lo.alike(q.lo) || thread < 0 || p.key[thread].shared != nil {
			continue
		}
		gap, apart := p.lo.n-q.lo.n, p.key[thread].n
		if other, known := distances[thread]; gap%apart != 0 || known && other != gap/apart {
			return true
		}
		distances[thread] = gap / apart
	}
	return false
}

// OfOtherColour reports whether a read at some offsets from the thread is of an element whose own thread has another colour.
func OfOtherColour(c *ir.Colour, offsets []*ir.Expr) bool {
	l, isLinear := linearOf(c.Of)
	var change number
	for axis, offset := range offsets {
		change = change.plus(l.key[axis].times(numberOf(offset)))
	}
	return isLinear && l.lo.equal(l.hi) && change.shared == nil && change.n%c.Colours != 0
}

// MayAvoid reports whether a read may miss all that any thread updates, as the pivot row of an
// elimination does. A neighbour's element does not, unless the domain is too small to matter.
func MayAvoid(read, update []*ir.Form) bool {
	for axis := range min(len(read), len(update)) {
		p, isLinear := linearOf(read[axis])
		q, both := linearOf(update[axis])
		if thread := p.axis(); isLinear && both && (!p.sameKey(q) || !p.lo.alike(q.lo) || thread < 0 && p.lo.n != q.lo.n ||
			thread >= 0 && !p.key[thread].is(1) && !p.key[thread].is(-1)) {
			return true
		}
	}
	return false
}
