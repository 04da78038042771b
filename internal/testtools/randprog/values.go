package randprog

import (
	"fmt"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// declareValues offers the program what is neither an array nor a plain reducer.
func (s *scope) declareValues() {
	declare := func(k kind, stem, typ, elem, creation string) *variable {
		v := s.add(&variable{name: s.fresh(stem), typ: typ, kind: k, elem: elem})
		s.printIfUsed(v, "%s := %s", v.name, creation)
		return v
	}
	elem, n := s.Word("int", "float64", "float64", "float32"), s.Between(1, 9)
	declare(sums, "sums", "*par.Sums["+elem+"]", elem, fmt.Sprintf("par.NewSums[%s](w, %d)", elem, n)).shape = []extent{{n: n}}
	elem = s.Word("int", "float64")
	declare(extremum, "best", "*par.Extremum["+elem+"]", elem, fmt.Sprintf("par.NewArg%s[%s](w)", s.Word("Min", "Max"), elem))
	declare(scratch, "scratch", "*par.Scratch[int]", "int", "par.NewScratch[int](w)")
	declare(seed, "seed", "par.Random", "", fmt.Sprintf("par.Random(%d)", s.Between(0, 99)))
}

// useValues writes a thread's statement.
func (s *scope) useValues() {
	s.oneOf(
		option{4, func() {
			v := s.pick(ofKind(sums))
			s.printf("%s.Put(%s, %s)", s.ref(v), s.indices(v, nil, 20), s.element(v, nil, 2))
		}},
		option{3, func() {
			v := s.pick(ofKind(extremum))
			s.printf("%s.Put(%s, %s)", s.ref(v), s.offset(0).text, s.expression(kindOf(v.elem), 1))
		}},
		option{2, func() { s.fold(float, s.drawn(s.Word("Float64", "NormFloat64"), 0)+")") }},
		option{dice.When(!s.inScratch, 4), s.useScratch},
		option{1, func() { s.fold(integer, "int("+s.drawn("Uint64", 0)+")>>40)") }},
		option{1 + dice.When(s.failing, 30), s.fail},
	)
}

// fail writes a call of Fail, which no thread reaches unless the block is to fail.
func (s *scope) fail() {
	var test string
	if s.failing {
		test = s.condition(1)
	} else {
		test = fmt.Sprintf("kit.Mix(%s) < 0", s.expression(integer, 1))
	}
	s.printf("if %s {\n%s.Fail(kit.ErrRange)\n}", test, s.ref(s.world))
}

// drawn returns a call of a Random's method, less its last parenthesis.
func (s *scope) drawn(method string, axis int) string {
	random := s.ref(s.pick(ofKind(seed)))
	if s.Percent(40) {
		random += ".Stream(" + s.bounded(func(*variable) bool { return true }).text + ")"
	}
	return fmt.Sprintf("%s.%s(%s", random, method, s.offset(axis).text)
}

// useScratch fills scratch space, and reads it after something that the block may be cut at.
func (s *scope) useScratch() {
	name := s.fresh("m")
	s.inScratch = true
	s.printf("%s := %s.Make(2 + %s&3)", name, s.ref(s.pick(ofKind(scratch))), s.base(0).text)
	for k := range 2 {
		s.printf("%s[%d] += %s", name, k, s.expression(integer, 1))
		s.part(func() {
			s.oneOf(option{4, func() {}}, option{dice.When(!s.noSync && s.trips <= 6, 1), s.sync}, option{2, s.guardedRead})
		})
	}
	s.inScratch = false
	s.fold(integer, fmt.Sprintf("(3*%s[0] + %[1]s[1])", name))
}

// collectValues writes a statement outside blocks.
func (s *scope) collectValues() {
	a, w, trace := s.pick(ofKind(array)), s.ref(s.world), s.ref(s.trace)
	part := func() string {
		text, _ := s.threadsOf(s.domainLike(a), a.shape)
		return text
	}
	s.oneOf(
		option{6, func() { s.overwrite(a) }},
		option{2, func() {
			s.printf("%s.Note(\"part\", %s.GatherSlice(%s))\n%[1]s.Note(\"shapes\", kit.Shape(%[2]s)+kit.Shape(%[3]s))", trace, s.ref(a), part())
		}},
		option{2, func() {
			s.printf("%s.Note(\"on 0\", par.BroadcastSlice(%s, %s.GatherTo(0, %s)))", trace, w, s.ref(a), part())
		}},
		option{1, func() {
			s.printf("%s.Note(\"on the last\", kit.Digest(%s, %s.GatherTo(%[2]s.Size()-1, %[4]s)))", trace, w, s.ref(a), part())
		}},
		option{dice.When(len(a.shape) == 2, 12), func() { s.printf("%s.Note(\"dims\", kit.Pair(%s.Dims()))", trace, part()) }},
		option{2, func() {
			v := s.pick(func(v *variable) bool { return v.kind == sums || v.kind == extremum })
			s.printf("%s", observe(v, s.ref(v), trace))
		}},
		option{4, func() { // a number that blocks may take for the same everywhere
			value := s.Between(0, 3)
			v := s.addInteger(s.fresh("agreed"), &span{0, 3})
			s.printf("%[1]s := %[3]d + 50*%[2]s.Rank()\n%[1]s = par.Broadcast(%[2]s, %[1]s)", v.name, w, value)
			s.part(s.block)
		}},
		option{3, func() {
			s.printf(s.Word("%s.Barrier()", "%s.Clock()", "%s.Signalled()", `%s.Progress("steps", 1, 2)`), w)
		}},
	)
}

// overwrite sets all of an array, outside blocks.
func (s *scope) overwrite(a *variable) {
	from := s.pick(a.interchangeable)
	s.oneOf(
		option{1, func() { s.printf("%s.Fill(%s)", s.ref(a), s.element(a, nil, 1)) }},
		option{1, func() { s.printf("%s.Copy(%s)", s.ref(a), s.ref(from)) }},
		option{2, func() { // by way of another layout
			var lengths []string
			for _, e := range a.shape {
				lengths = append(lengths, s.length(e))
			}
			s.printf("%s.Copy(kit.Copied(par.NewArray%s[%s](%s), %s))", s.ref(a), dimension(a.shape), a.elem, s.layout(s.ref(s.world), a.shape, lengths), s.ref(from))
		}},
	)
}
