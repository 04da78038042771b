package randprog

import (
	"fmt"
	"slices"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// loopScope returns the body of a loop of at most so many trips.
func (s *scope) loopScope(trips int) *scope {
	inner := s.nested()
	inner.trips *= max(trips, 1)
	inner.loops = append(slices.Clip(s.loops), &variable{name: s.fresh("loop")})
	return inner
}

func (s *scope) printLoop(header string, inner *scope) {
	label := inner.loops[len(inner.loops)-1]
	s.printIfUsed(label, "%s:", label.name)
	s.printf("for %s {\n%s}", header, inner)
}

func (s *scope) countedLoop() {
	name, header := s.fresh("c"), ""
	var values, centre span
	middle := "0"
	axis := s.pickArray(func(*variable) bool { return true }).shape[0]
	s.oneOf(
		option{5, func() { // a stencil's radius
			values.hi = s.Number(1, 1, 1, 2, 3)
			values.lo = -values.hi
			header = fmt.Sprintf("%s := %d; %[1]s <= %[3]d; %[1]s++", name, values.lo, values.hi)
		}},
		option{dice.When(s.inBlock(), 3), func() { // a window
			i := s.base(s.Between(0, 2))
			middle, centre, values = i.text, *i.span, span{-s.Between(0, 2), s.Between(0, 1)}
			header = fmt.Sprintf("%s := %s%+d; %[1]s < %[2]s%+[4]d; %[1]s++", name, middle, values.lo, values.hi+1)
		}},
		option{3, func() {
			values.hi = s.Between(0, 3)
			header = fmt.Sprintf("%s := range %d", name, values.hi+1)
		}},
		option{1, func() {
			values = span{-2, 1}
			header = fmt.Sprintf("_, %s := range [...]int{1, -2, 0}", name)
		}},
		option{dice.When(s.trips*axis.n <= maxTrips, 3), func() { // all pairs
			values.hi = axis.n - 1
			header = fmt.Sprintf("%s := range %s", name, s.length(axis))
		}},
		option{dice.When(s.style > plain, 3), func() { // trips that differ by thread
			values.hi = 2
			header = fmt.Sprintf("%s := range %s & 3", name, s.expression(integer, 1))
		}},
		option{dice.When(s.style > plain, 2), func() {
			values.hi = 2
			header = fmt.Sprintf("%s := range kit.Upto(3)", name)
		}},
	)
	inner := s.loopScope(values.hi - values.lo + 1)
	if s.Percent(20) {
		inner.printf("if %s == %s {\ncontinue\n}", name, middle)
	}
	inner.useCounter(inner.addInteger(name, &span{centre.lo + values.lo, centre.hi + values.hi}))
	s.printLoop(header, inner)
}

// useCounter writes a loop's body, and makes it likely to index by v.
func (s *scope) useCounter(v *variable) {
	s.counter = v
	s.part(s.guardedRead)
	s.statements(s.Between(0, 2))
	s.keep(v)
}

func (s *scope) rowLoop() {
	l := s.pick(ofKind(lists))
	if l == nil || s.shadowed("len min") {
		return
	}
	row := fmt.Sprintf("%s.Row(%s)", s.ref(l), s.indices(l, nil, 60))
	inner := s.loopScope(8)
	inner.noSync, inner.inRow = true, true // a row lasts for one phase
	name := s.fresh("e")
	header := fmt.Sprintf("_, %s := range %s", name, row)
	if s.inRow || s.Percent(20) { // appends can make rows long
		held := s.fresh("row")
		s.printf("%s := %s", held, row)
		header = fmt.Sprintf("_, %s := range %s[:min(len(%[2]s), 4)]", name, held)
	}
	value := s.valueOf(l, name)
	v := inner.add(&variable{name: s.fresh("v"), typ: typeOf(value.kind), kind: value.kind, span: value.span})
	inner.printf("%s := %s", v.name, value.text)
	if v.span != nil {
		inner.useCounter(v)
	} else {
		inner.fold(v.kind, inner.ref(v))
	}
	s.printLoop(header, inner)
}

// syncLoop takes a phase per trip. Threads may or may not agree on how many.
func (s *scope) syncLoop() {
	trips := fmt.Sprint(s.Between(1, 3))
	s.part(func() {
		s.oneOf(
			option{2, func() {}},
			option{1, func() { trips = s.uniformBase().text + " & 3" }},
			option{2, func() { trips = s.expression(integer, 1) + " & 3" }},
		)
	})
	inner := s.loopScope(3)
	trip := inner.addInteger(s.fresh("trip"), &span{0, 2})
	inner.statements(s.Between(0, 1))
	inner.part(func() { inner.update(nil) })
	inner.sync()
	inner.statements(s.Between(0, 1))
	inner.keep(trip)
	s.printLoop(fmt.Sprintf("%s := range %s", trip.name, trips), inner)
}

// chase follows links until one says to stop.
func (s *scope) chase() {
	a := s.pickArray(func(v *variable) bool { return isInteger(v.elem) })
	if a == nil {
		return
	}
	e, hops := a.shape[0], s.fresh("hops")
	start := s.safeIndex(e)
	at := s.addInteger(s.fresh("at"), &span{0, e.n - 1})
	s.printf("%s := %s", at.name, start)
	link := s.readAt(a, s.ref(at))
	inner := s.loopScope(4)
	inner.printf("%s = %s", at.name, s.fit(link, e, nil, false))
	inner.statements(s.Between(0, 1))
	s.printLoop(fmt.Sprintf("%s := 0; %[1]s < 4 && %s%%5 != 0; %[1]s++", hops, link.text), inner)
	s.fold(integer, at.name)
}

// search is a binary search, which ends whether or not the array is sorted.
func (s *scope) search() {
	a := s.pickArray(func(*variable) bool { return true })
	lo, hi, mid := s.fresh("lo"), s.fresh("hi"), s.fresh("mid")
	probe := s.readAt(a, mid)
	key := s.expression(probe.kind, 0)
	if s.Percent(30) {
		s.fold(integer, fmt.Sprintf("sort.Search(%s, func(%s int) bool { return %s >= %s })", s.length(a.shape[0]), mid, probe.text, key))
		return
	}
	s.printf("%s, %s := 0, %s", lo, hi, s.length(a.shape[0]))
	s.printf("for %[1]s < %[2]s {\nif %[3]s := (%[1]s + %[2]s) / 2; %[4]s < %[5]s {\n%[1]s = %[3]s + 1\n} else {\n%[2]s = %[3]s\n}\n}",
		lo, hi, mid, probe.text, key)
	s.fold(integer, lo)
}

// callback hands the body of a loop to another function.
func (s *scope) callback() {
	inner := s.closure()
	inner.sealed = false // the call is a statement of its own
	inner.trips *= 3
	v := inner.addInteger(s.fresh("c"), &span{0, 2})
	if s.Percent(70) {
		inner.useCounter(v)
		s.printf("kit.Each(3, func(%s int) {\n%s})", v.name, inner)
		return
	}
	inner.sealed, inner.counter = true, v
	found := s.fresh("found")
	s.printf("%s := slices.IndexFunc([]int{2, 0, 1}, func(%s int) bool { return %s })", found, v.name, inner.condition(2))
	s.fold(integer, found)
}
