package randprog

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// indices returns an index of a. own is the chance, in percent, that it is the
// thread's own, as far as that is in range.
func (s *scope) indices(a *variable, guards *[]string, own int) string {
	mine, regular, turn := s.Percent(own), s.Percent(55), 0
	if len(a.shape) > 1 && s.Percent(12) || len(a.shape) < len(s.threads) && s.Percent(50) {
		turn = 1 // a transpose
	}
	var list []string
	for axis, e := range a.shape {
		axis = (axis + turn) % max(len(s.threads), 1)
		index := ""
		s.part(func() {
			switch {
			case mine:
			case regular:
				index = s.fit(s.offset(axis), e, guards, s.risky)
			default:
				index = s.index(e, axis, guards, s.risky)
			}
		})
		if index == "" {
			index = s.fit(s.base(axis), e, nil, false)
		}
		list = append(list, index)
	}
	return strings.Join(list, ", ")
}

// safeIndex is in range on any path.
func (s *scope) safeIndex(e extent) string {
	index := "0"
	s.part(func() { index = s.index(e, 0, nil, false) })
	return index
}

func (s *scope) index(e extent, axis int, guards *[]string, risky bool) string {
	var x term
	irregular := func(format string, values *span, args ...any) {
		x, guards = term{fmt.Sprintf(format, args...), integer, values}, nil // a guard would evaluate it twice
	}
	inner := s.nested()
	deep := s.depth < 4+s.style
	links := s.pickArray(func(v *variable) bool { return isInteger(v.elem) && (v.span != nil || s.depth%2 == 1) })
	lookup := s.pick(ofKind(table))
	s.oneOf(
		option{10, func() { x = s.offset(axis) }},
		option{10, func() { x = s.strided(axis, e) }},
		option{6, func() { x = s.butterfly(axis) }},
		option{12, func() { x = s.uniformBase() }},
		option{10, func() { x = s.bounded(func(v *variable) bool { return v.axis == 0 && !v.uniform }) }},
		option{10, func() { irregular("kit.Mix(%s)", &span{0, 1 << 30}, s.offset(axis).text) }},
		option{4, func() { irregular("%s, %s)", &span{0, e.n - 1}, s.drawn("IntN", axis), s.length(e)) }},
		option{dice.When(deep && links != nil, 20), func() {
			link := inner.valueOf(links, inner.get(links, inner.indices(links, nil, 65)))
			irregular("%s", link.span, link.text)
		}},
		option{dice.When(deep && lookup != nil, 4), func() {
			if risky {
				irregular("kit.Pick(%s, %s)", lookup.span, s.ref(lookup), s.offset(axis).text)
			} else {
				irregular("%s[%s]", lookup.span, s.ref(lookup), inner.safeIndex(lookup.shape[0]))
			}
		}},
		option{dice.When(deep && s.style > plain, 4), func() {
			x = s.offset(axis)
			irregular("%s.Tick(%s)", x.span, s.ref(s.trace), x.text)
		}},
		option{dice.When(deep && s.style > plain, 5), func() { irregular("%s", nil, inner.expression(integer, 1)) }},
	)
	return s.fit(x, e, guards, risky)
}

// bounded returns an integer variable of known span that fits, or a constant.
func (s *scope) bounded(fits func(*variable) bool) term {
	v := s.pick(func(v *variable) bool { return v.kind == integer && v.span != nil && fits(v) })
	if c := s.Between(0, 3); v == nil {
		return constant(c)
	}
	return term{s.ref(v), integer, v.span}
}

func constant(c int) term { return term{fmt.Sprint(c), integer, &span{c, c}} }

// base is the thread's index on an axis, or what comes closest to it.
func (s *scope) base(axis int) term {
	if !s.inBlock() {
		return s.uniformBase()
	}
	return s.bounded(func(v *variable) bool { return v.axis == axis%len(s.threads)+1 })
}

// uniformBase is the same in all threads.
func (s *scope) uniformBase() term {
	return s.bounded(func(v *variable) bool { return v.uniform && v.span.lo < v.span.hi })
}

func (s *scope) offset(axis int) term {
	by := constant(s.Number(0, 1, 1, 1, 1, 2, 3, 7))
	switch counter := s.counter; {
	case counter != nil && s.lookup(counter.name) == counter && s.Percent(75):
		by = term{s.ref(counter), integer, counter.span}
		if counter.span.hi > 2 && counter.span.lo != -counter.span.hi {
			return by // it is an index itself
		}
	case s.Percent(12):
		by = s.uniformBase()
	}
	i := s.base(axis)
	switch {
	case by.text == "0":
		return i
	case s.Percent(50):
		return term{"(" + i.text + " + " + by.text + ")", integer, &span{i.span.lo + by.span.lo, i.span.hi + by.span.hi}}
	}
	return term{"(" + i.text + " - " + by.text + ")", integer, &span{i.span.lo - by.span.hi, i.span.hi - by.span.lo}}
}

func (s *scope) strided(axis int, e extent) (x term) {
	i, by, c := s.base(axis), s.Number(2, 2, 3), s.Between(-1, 1)
	mapped := func(f func(int) int, format string, args ...any) {
		a, b := f(i.span.lo), f(i.span.hi)
		x = term{fmt.Sprintf(format, args...), integer, &span{min(a, b), max(a, b)}}
	}
	s.oneOf(
		option{2, func() { mapped(func(v int) int { return by*v + c }, "(%d*%s%+d)", by, i.text, c) }},
		option{2, func() { mapped(func(v int) int { return v / by }, "(%s / %d)", i.text, by) }},
		option{1, func() { mapped(func(v int) int { return v >> 1 }, "(%s >> 1)", i.text) }},
		option{1, func() { mapped(func(v int) int { return e.n - 1 - v }, "(%s - 1 - %s)", s.length(e), i.text) }},
	)
	return x
}

func (s *scope) butterfly(axis int) term {
	i, bit := s.base(axis), constant(s.Number(1, 2, 4, 8))
	if s.Percent(40) {
		bit = s.uniformBase()
	}
	top := 1<<bits.Len(uint(max(i.span.hi, bit.span.hi))) - 1
	return term{"(" + i.text + " ^ " + bit.text + ")", integer, &span{0, top}}
}

// fit turns x into an index below e: by a guard if guards are taken, by wrapping
// or clamping, or, if it is risky, sometimes not at all.
func (s *scope) fit(x term, e extent, guards *[]string, risky bool) string {
	under, over := x.span == nil || x.span.lo < 0, x.span == nil || x.span.hi >= e.n
	if !under && !over || risky && s.Percent(40) {
		return x.text
	}
	if guards != nil {
		guard := func(test string) {
			if !slices.Contains(*guards, test) {
				*guards = append(*guards, test)
			}
		}
		if under {
			guard(x.text + " >= 0")
		}
		if over {
			guard(x.text + " < " + s.length(e))
		}
		return x.text
	}
	form := ""
	s.oneOf(
		option{dice.When(!under, 12), func() { form = "%s %% %s" }},
		option{dice.When(under && x.span != nil && x.span.lo >= -e.n, 12), func() { form = "(%[1]s + %[2]s) %% %[2]s" }},
		option{dice.When(e.n&(e.n-1) == 0, 3), func() { form = "%s & (%s - 1)" }},
		option{2, func() { form = "(%[1]s%%%[2]s + %[2]s) %% %[2]s" }},
		option{2, func() { form = "kit.Mod(%s, %s)" }},
		option{dice.When(!s.shadowed("min max"), 3), func() { form = "min(max(%s, 0), %s-1)" }},
	)
	return fmt.Sprintf(form, x.text, s.length(e))
}

// length returns one of the ways to say how long e is.
func (s *scope) length(e extent) string {
	a := s.pick(func(v *variable) bool { return v.kind == array && v.used && len(v.shape) == 1 && v.shape[0].n == e.n })
	switch roll := s.Between(0, 9); {
	case roll < 2 && a != nil:
		return s.ref(a) + ".Len()"
	case roll < 8 && e.v != nil:
		return s.ref(e.v)
	case roll == 8:
		return fmt.Sprintf(s.Word("(kit.Unit.Inner.Zero + %d)", "(kit.Unit.Dims[1] * %d)", "(kit.Unit.Len() * %d)"), e.n)
	}
	return fmt.Sprint(e.n)
}
