package randprog

import (
	"fmt"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// maxTrips bounds how often a thread runs any one statement.
const maxTrips = 80

func (s *scope) statements(n int) {
	for range n {
		s.part(s.statement)
	}
}

// body fills an inner scope with a few statements, and returns its text.
func (s *scope) body() string {
	s.statements(s.Between(1, 2))
	return s.String()
}

func (s *scope) statement() {
	nests := s.depth < 2+s.style
	loops := nests && s.trips*4 <= maxTrips
	syncs := !s.noSync && s.trips <= 6
	s.oneOf(
		option{22, s.accumulate},
		option{14, func() { s.update(nil) }},
		option{10, s.define},
		option{10, s.guardedRead},
		option{5, s.put},
		option{8 + dice.When(s.failing, 40), s.useValues},
		option{dice.When(nests, 8), s.branch},
		option{dice.When(loops, 10), s.countedLoop},
		option{dice.When(loops, 7), s.rowLoop},
		option{dice.When(syncs && s.depth == 0, 8) + dice.When(syncs && s.style > plain, 3), s.sync},
		option{dice.When(syncs && loops && s.style > plain, 7), s.syncLoop},
		option{dice.When(s.style > plain, 4), func() { s.printf("if %s {\n%s\n}", s.condition(2), s.leave()) }},
		option{dice.When(s.style > plain && nests, 4), s.switchStatement},
		option{dice.When(s.style > plain && loops, 5), s.chase},
		option{dice.When(s.style > plain && loops, 2), s.search},
		option{dice.When(s.style > plain && len(s.loops) > 0, 14), s.jump},
		option{dice.When(s.style > plain && loops, 3), s.callback},
		option{dice.When(s.style > plain, 7), s.localState},
		option{dice.When(s.style > plain, 2), s.moveIndex},
		option{dice.When(s.style == wild, 2), s.chooseArray},
		option{dice.When(s.style == wild && nests, 2), s.skipAhead},
	)
}

func (s *scope) sync() { s.printf("%s.Sync()", s.ref(s.world)) }

// fold adds a value to one of the function's totals.
func (s *scope) fold(k kind, value string) {
	total := s.pick(func(v *variable) bool { return v.kind == k && s.writable(v) })
	other := s.pick(s.writable)
	switch {
	case other == nil:
		s.printf("_ = %s", value)
	case total == nil && k == integer:
		s.printf("%s += float64(%s)", s.ref(other), value)
	case total == nil:
		s.printf("if %s > 0 {\n%s++\n}", value, s.ref(other))
	case k == integer:
		s.printf(s.Word("%s += %s", "%[1]s = %[1]s*3 + %[2]s", "%s ^= %s"), s.ref(total), value)
	default:
		s.printf(s.Word("%s += %s", "%[1]s = %[1]s*0.75 - %[2]s"), s.ref(total), value)
	}
}

func (s *scope) anyKind() kind { return []kind{integer, float}[s.Between(0, 1)] }

func (s *scope) accumulate() {
	k := s.anyKind()
	s.fold(k, s.expression(k, 2))
}

func (s *scope) define() {
	v := &variable{kind: s.anyKind()}
	var value string
	if s.Percent(50) {
		e := s.pickArray(func(*variable) bool { return true }).shape[0]
		v.kind, v.span, value = integer, &span{0, e.n - 1}, s.safeIndex(e)
	} else {
		value = s.expression(v.kind, 2)
	}
	v.name, v.typ = s.localName("v"), typeOf(v.kind)
	s.printf(s.Word("%s := %s", "%s := %s", "var %s = %s"), v.name, value)
	s.keep(s.add(v))
}

// guardedRead reads at an index that is in range only if a test says so.
func (s *scope) guardedRead() {
	var guards []string
	a := s.pickArray(func(*variable) bool { return true })
	value := s.read(a, &guards)
	inner := s.nested()
	switch {
	case len(guards) == 0:
		s.fold(value.kind, value.text)
	case s.Percent(25):
		inner.fold(integer, "1")
		s.printf("if %s && %s > 2 {\n%s}", strings.Join(guards, " && "), value.text, inner)
	default:
		inner.fold(value.kind, value.text)
		s.printf("if %s {\n%s}", strings.Join(guards, " && "), inner)
	}
}

func (s *scope) put() {
	r := s.pick(ofKind(reducer))
	s.printf("%s.Put(%s)", s.ref(r), s.expression(kindOf(r.elem), 2))
}

// update writes to an array or a list: the value of v, or else something new.
func (s *scope) update(v *variable) {
	target := s.pickArray(func(a *variable) bool {
		return v == nil || a.span == nil && (v.kind == integer || !isInteger(a.elem))
	})
	if l := s.pick(ofKind(lists)); l != nil && v == nil && !s.inRow && s.trips <= 4 && s.Percent(10) {
		target = l
	}
	if target == nil {
		r := s.pick(func(r *variable) bool { return r.kind == reducer && r.elem == v.typ })
		s.printf("%s.Put(%s)", s.ref(r), s.ref(v))
		return
	}
	s.write(target, v)
}

func (s *scope) write(target, v *variable) {
	name, at := s.ref(target), s.indices(target, nil, 65)
	combines := target.kind == array && target.span == nil && target.elem != "kit.Cell" && !s.shadowed("par")
	if combines && s.Percent(40) {
		// The rules do not say whether At or the update finds a bad index, so
		// nothing with an effect may come between them.
		value := s.element(target, v, dice.When(!s.risky, 2))
		s.printf("par.%s(%s.At(%s), %s)", s.Word("Add", "Add", "Add", "Min", "Max"), name, at, value)
		return
	}
	if target.kind == lists && s.Percent(35) {
		s.printf("%s.SetRow(%s, %s)", name, at, s.newRow(target, v))
		return
	}
	method := "Set"
	if target.kind == lists {
		method = "Append"
	} else if len(target.shape) == 1 && s.style > plain && s.Percent(10) {
		name = "kit.Wrap(" + name + ")"
	}
	s.printf("%s.%s(%s, %s)", name, method, at, s.element(target, v, 2))
}

// newRow returns what to replace a row of l by: some elements, or another row.
func (s *scope) newRow(l, v *variable) string {
	if s.Percent(30) {
		return fmt.Sprintf("kit.Head(%s.Row(%s))", s.ref(l), s.indices(l, nil, 40))
	}
	var elements []string
	for range s.Between(0, 3) {
		elements = append(elements, s.element(l, v, 1))
	}
	return fmt.Sprintf("[]%s{%s}", l.elem, strings.Join(elements, ", "))
}

func (s *scope) branch() {
	text := fmt.Sprintf("if %s {\n%s}", s.condition(2), s.nested().body())
	s.part(func() {
		if s.Percent(40) {
			text += fmt.Sprintf(" else {\n%s}", s.nested().body())
		}
	})
	s.printf("%s", text)
}

func (s *scope) switchStatement() {
	if s.Percent(50) {
		s.printf("switch {\ncase %s:\n%scase %s:\n%s}", s.condition(2), s.nested().body(), s.condition(2), s.nested().body())
		return
	}
	s.printf("switch %s & 3 {\ncase 0, 3:\n%s%sdefault:\n%scase 1:\n%s}", s.expression(integer, 1),
		s.nested().body(), s.Word("", "", "fallthrough\n"), s.nested().body(), s.nested().body())
}

func (s *scope) jump() {
	jump := s.Word("break", "continue")
	if label := s.loops[s.Between(0, len(s.loops)-1)]; s.Percent(60) {
		label.use()
		jump += " " + label.name
	}
	s.printf("if %s {\n%s\n}", s.condition(2), jump)
}

func (s *scope) skipAhead() {
	label := s.fresh("skip")
	s.printf("{\nif %s {\ngoto %s\n}\n{\n%s}\n%[2]s:\n}", s.condition(2), label, s.nested().body())
}

// chooseArray lets each thread decide which array a name stands for.
func (s *scope) chooseArray() {
	a := s.pickArray(func(*variable) bool { return true })
	b := s.pick(a.interchangeable)
	chosen := &variable{name: s.fresh("p"), typ: a.typ, kind: array, shape: a.shape, elem: a.elem, span: a.span}
	s.printf("%s := %s\nif %s {\n%[1]s = %[4]s\n}", chosen.name, s.ref(a), s.condition(1), s.ref(b))
	s.add(chosen)
	value := s.read(chosen, nil)
	s.fold(value.kind, value.text)
}
