package randprog

import (
	"fmt"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
)

func (s *scope) block() {
	s.blockOver(s.pickArray(func(*variable) bool { return true }), (*scope).thread)
}

func (s *scope) anyBlock() {
	s.oneOf(option{3, s.block}, option{2, s.blockOfElements}, option{2, s.blockOfRegions}, option{1, s.fluxBlock}, option{2, s.blockOfMembers})
}

// blockBody returns the scope of a block's function.
func (s *scope) blockBody(threads []extent) *scope {
	body := s.nested()
	body.function, body.sealed = true, true
	body.threads, body.prelude, body.depth, body.trips = threads, s, 0, 1
	body.style = s.Number(plain, plain, plain, rich, rich, rich, rich, wild, wild)
	body.loops, body.leave = nil, func() string { return "return" }
	return body
}

// blockOfElements writes a block with a thread for each element of some lists.
func (s *scope) blockOfElements() {
	l := s.pick(ofKind(lists))
	if l == nil {
		return
	}
	body, index, element := s.blockBody(l.shape), s.fresh("i"), s.fresh("e")
	body.addInteger(index, &span{0, l.shape[0].n - 1}).axis = 1
	value := body.valueOf(l, element)
	v := body.add(&variable{name: s.fresh("v"), typ: typeOf(value.kind), kind: value.kind, span: value.span})
	body.printIfUsed(v, "%s := %s", v.name, value.text)
	body.part(func() {
		if body.Percent(35) { // the next frontier, which may be this one
			body.write(body.pick(ofKind(lists)), nil)
		}
	})
	body.thread()
	// The threads may append, so that in a loop there would be ever more of them.
	s.printf("if kit.Count(%s) < 300 {\npar.ForEach(%[1]s, func(%s int, %s %s) {\n%s})\n}", s.ref(l), index, element, l.elem, body)
}

// blockOver writes a block with a thread for some or all elements of an array or lists.
func (s *scope) blockOver(over *variable, thread func(*scope)) {
	whole := s.domainLike(over)
	threads, spans := s.threadsOf(whole, over.shape)

	body := s.blockBody(over.shape)
	asMethod := body.style > plain && s.Percent(12)
	if asMethod {
		body.lifting, body.prelude = &lifting{uniform: asField}, nil
		body.inLib = s.inLib || s.Percent(40)
	}
	names := []string{"i", "j", "k"}[:len(spans)]
	for axis, name := range names {
		// A number may be shadowed, but thread may count on an array.
		if hidden := s.lookup(name); hidden != nil && (asMethod || hidden.shape != nil) {
			names[axis] = s.fresh(name)
		}
		body.addInteger(names[axis], &spans[axis]).axis = axis + 1
	}
	if len(spans) == 1 && !asMethod {
		s.part(func() { body.readOwnSlot(whole, names[0]) })
	}
	thread(body)

	signature := fmt.Sprintf("(%s int)", strings.Join(names, ", "))
	function := fmt.Sprintf("func%s {\n%s}", signature, body)
	switch {
	case asMethod:
		function = s.declareMethod(body, signature, false) + ".Do"
	case body.style > plain && s.Percent(8):
		name := s.fresh("body")
		s.printf("%s := %s", name, function)
		function = name
	}
	s.printf("par.For%s(%s, %s)", dimension(over.shape), threads, function)
}

// domainLike returns a domain with the shape of a, but maybe another layout.
func (s *scope) domainLike(a *variable) string {
	if d := s.pick(func(v *variable) bool { return v.kind == domain && sameShape(v.shape, a.shape) }); d != nil && s.Percent(40) {
		return s.ref(d)
	}
	return s.ref(a) + ".Domain()"
}

// threadsOf returns all or part of a domain, and the spans of its indices.
func (s *scope) threadsOf(whole string, shape []extent) (text string, spans []span) {
	text = whole
	for _, e := range shape {
		spans = append(spans, span{0, e.n - 1})
	}
	s.part(func() {
		if !s.Percent(40) {
			return
		}
		var bounds []string
		for axis, e := range shape {
			margin := min(s.Number(0, 1, 1, 1, 2, 3), e.n)
			lo, hi := fmt.Sprint(margin), fmt.Sprint(s.length(e), "-", margin)
			spans[axis] = span{margin, max(margin, e.n-margin-1)}
			if s.Percent(20) { // a range that moves, and may be empty
				lo, spans[axis] = s.safeIndex(e), span{0, e.n - 1}
			}
			bounds = append(bounds, lo, hi)
		}
		text += ".Slice(" + strings.Join(bounds, ", ") + ")"
	})
	return text, spans
}

// readOwnSlot takes an index from a captured slice that differs between ranks.
func (s *scope) readOwnSlot(whole, index string) {
	if !s.Percent(6) {
		return
	}
	outer, slots, n := s.parent, s.fresh("slots"), s.threads[0].n
	outer.printf("%s := kit.Owned(%s, %s, %d)", slots, outer.ref(s.world), whole, n)
	slot := s.addInteger(s.fresh("slot"), &span{0, n - 1})
	s.printf("%s := %s[%s]", slot.name, slots, index)
	s.keep(slot)
}

// thread writes the body of a block.
func (s *scope) thread() {
	totals := s.declareTotals()
	if s.style == wild {
		s.part(func() { s.deferred(nil) })
	}
	s.statements(s.Between(0, 2+s.style))
	s.part(func() {
		s.oneOf(option{10, func() {}}, option{1, s.useScratch}, option{1 + dice.When(s.failing, 100), s.fail})
	})
	s.part(func() { s.update(nil) })
	for _, total := range totals {
		if total.used {
			s.publish(total)
		}
	}
}

// declareTotals gives a function an integer and a float to fold what it reads into.
func (s *scope) declareTotals() []*variable {
	acc := s.add(&variable{name: s.fresh("acc"), typ: "int", kind: integer, mutable: true})
	sum := s.add(&variable{name: s.fresh("sum"), typ: "float64", kind: float, mutable: true})
	s.printIfUsed(acc, "%s := 1", acc.name)
	s.printIfUsed(sum, "%s := 0.1", sum.name)
	return []*variable{acc, sum}
}

// publish makes a thread's result show in the program's trace.
func (s *scope) publish(v *variable) {
	if v.kind == integer && s.Percent(50) {
		s.printf("%s.Put(kit.Mix(%s + %s))", s.ref(s.checksum), s.ref(v), s.base(0).text)
		return
	}
	s.update(v)
}

// deferred may defer a function. If that recovers, what follows may panic.
// A function with a result sets it, so that the caller sees the difference.
func (s *scope) deferred(result *variable) {
	if !s.Percent(20) {
		return
	}
	inner := s.closure()
	inner.noSync, inner.risky = true, false
	inner.part(func() { inner.update(nil) })
	if result != nil {
		inner.printf("%s -= 7", result.name)
	}
	if s.Percent(25) {
		s.printf("defer func() {\n%s}()", inner)
		return
	}
	s.printf("defer func() {\nif recover() != nil {\n%s}\n}()", inner)
	s.risky = true
}
