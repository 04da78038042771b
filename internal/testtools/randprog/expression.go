package randprog

import (
	"fmt"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// A term is an expression of type int or float64 that needs no parentheses.
type term struct {
	text string
	kind kind
	span *span
}

func isInteger(elem string) bool { return strings.HasPrefix(elem, "int") }

func kindOf(elem string) kind {
	if isInteger(elem) {
		return integer
	}
	return float
}

func typeOf(k kind) string {
	if k == integer {
		return "int"
	}
	return "float64"
}

func convert(to, from, text string) string {
	if to == from {
		return text
	}
	return to + "(" + text + ")"
}

// expression returns an operand. Floats never turn into integers, since Go
// leaves the result open for large ones.
func (s *scope) expression(k kind, depth int) string {
	text := map[kind]string{integer: "2", float: "0.3"}[k]
	s.part(func() {
		v := s.pick(ofKind(k))
		a := s.pickArray(func(v *variable) bool { return k == float || v.elem != "float64" && v.elem != "float32" })
		sub := func() string { return s.expression(k, depth-1) }
		s.oneOf(
			option{1, func() {}},
			option{dice.When(v != nil, 5), func() { text = s.ref(v) }},
			option{dice.When(k == float, 1), func() { text = "float64(" + s.expression(integer, depth-1) + ")" }},
			option{dice.When(depth > 0 && a != nil, 14), func() { text = s.readAs(k, a) }},
			option{dice.When(depth > 1, 12), func() { text = fmt.Sprintf("(%s %s %s)", sub(), s.Word("+", "+", "-"), sub()) }},
			option{dice.When(depth > 1, 3), func() { text = fmt.Sprintf("(%s*%s + %s)", sub(), s.expression(k, 0), sub()) }},
			option{dice.When(depth > 1 && !s.shadowed("min max"), 1), func() { text = fmt.Sprintf("%s(%s, %s)", s.Word("min", "max"), sub(), sub()) }},
			option{dice.When(depth > 0 && s.style > plain && s.depth < 3, 6), func() { text = s.helperCall(k) }},
			option{dice.When(depth > 0 && k == integer && !s.shadowed("len"), 3), func() {
				if l := s.pick(ofKind(lists)); l != nil {
					text = fmt.Sprintf(s.Word("len(%s.Row(%s))", "%s.RowLen(%s)", "%s.RowLen(%s)"), s.ref(l), s.indices(l, nil, 50))
				}
			}},
		)
	})
	return text
}

// condition avoids the shapes that go vet calls redundant or suspect.
func (s *scope) condition(depth int) string {
	text := ""
	s.part(func() {
		s.oneOf(
			option{3, func() { text = fmt.Sprintf("%s%%3 != %d", s.expression(integer, depth), s.Between(0, 2)) }},
			option{2, func() { text = fmt.Sprintf("%s < %d", s.base(s.Between(0, 2)).text, s.Between(1, 6)) }},
			option{2, func() { text = s.expression(float, depth) + " > 1.5" }},
			option{dice.When(depth > 1, 2), func() {
				text = fmt.Sprintf("%s %s %s <= 3", s.condition(1), s.Word("&&", "||"), s.expression(integer, 1))
			}},
			option{1, func() {}},
		)
	})
	if text == "" {
		text = s.base(0).text + "%2 == 0"
	}
	return text
}

// pickArray favours arrays that have the shape of the block's domain.
func (s *scope) pickArray(fits func(*variable) bool) *variable {
	aligned := s.pick(func(v *variable) bool { return v.kind == array && fits(v) && sameShape(v.shape, s.threads) })
	other := s.pick(func(v *variable) bool { return v.kind == array && fits(v) })
	if s.Percent(65) && aligned != nil {
		return aligned
	}
	return other
}

// read reads an element of a. It may add to guards, if there are any, the tests
// that have to pass first.
func (s *scope) read(a *variable, guards *[]string) term {
	return s.valueOf(a, s.get(a, s.indices(a, guards, 22)))
}

func (s *scope) readAs(k kind, a *variable) string {
	value := s.read(a, nil)
	if a.elem == "kit.Cell" && k == integer && value.kind == float {
		return "int(" + strings.TrimSuffix(value.text, "X") + "K)"
	}
	return convert(typeOf(k), typeOf(value.kind), value.text)
}

// readAt reads along the first axis of a.
func (s *scope) readAt(a *variable, first string) term {
	for axis, e := range a.shape[1:] {
		first += ", " + s.fit(s.base(axis+1), e, nil, false)
	}
	return s.valueOf(a, s.get(a, first))
}

func (s *scope) get(a *variable, at string) string {
	form := "%s.Get(%s)"
	if len(a.shape) == 1 && s.style > plain && s.Percent(15) {
		form = s.Word("kit.Get(%s, %s)", "kit.Wrap(%s).Get(%s)")
	}
	return fmt.Sprintf(form, s.ref(a), at)
}

// valueOf makes a term of one of the container's elements.
func (s *scope) valueOf(container *variable, element string) term {
	switch k := kindOf(container.elem); {
	case container.elem != "kit.Cell":
		return term{convert(typeOf(k), container.elem, element), k, container.span}
	case s.Percent(50):
		return term{text: "int(" + element + ".K)", kind: integer}
	}
	return term{text: element + ".X", kind: float}
}

// element returns a value to store in the container: v, if there is one.
func (s *scope) element(container, v *variable, depth int) string {
	operand := func(k kind) string {
		if v != nil && (v.kind == k || k == float) {
			return convert(typeOf(k), v.typ, s.ref(v))
		}
		return s.expression(k, depth)
	}
	switch k := kindOf(container.elem); {
	case container.span != nil:
		return convert(container.elem, "int", s.safeIndex(extent{n: container.span.hi + 1}))
	case container.elem == "kit.Cell":
		return fmt.Sprintf("kit.Cell{K: int32(%s), X: %s}", operand(integer), operand(float))
	default:
		return convert(container.elem, typeOf(k), operand(k))
	}
}
