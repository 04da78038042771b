package randprog

import (
	"fmt"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// localState writes statements whose variables are harder to carry from one loop
// to the next than a number that is set once.
func (s *scope) localState() {
	name := s.fresh("m")
	value := func() string { return s.expression(integer, 1) }
	between := func() { // something that the compiler may cut the block at
		s.part(func() {
			s.oneOf(option{dice.When(!s.noSync && s.trips <= 6, 2), s.sync}, option{2, s.guardedRead}, option{1, func() { s.update(nil) }})
		})
	}
	twice := func(format string) {
		s.printf(format, name, value())
		between()
		s.printf(format, name, value())
	}
	result := name
	s.oneOf(
		option{2, func() {
			s.printf("var %s [2]int", name)
			twice("%[1]s[%[1]s[0]&1] += %[2]s")
			result = fmt.Sprintf("(%s[0] - %[1]s[1])", name)
		}},
		option{2, func() {
			s.printf("var %s struct{ now, before int }", name)
			twice("%[1]s.before, %[1]s.now = %[1]s.now, %[2]s")
			result = fmt.Sprintf("(%s.now - %[1]s.before)", name)
		}},
		option{2, func() {
			s.printf("%s := 0\n%[1]sp := &%[1]s", name)
			twice("*%sp += %s")
		}},
		option{2, func() {
			s.printf("%s := []int{0}\n%[1]salias := %[1]s", name)
			twice("%salias[0] += %s")
			result = name + "[0]"
		}},
		option{2, func() {
			s.printf("%s := 0\n%[1]sadd := func(by int) { %[1]s = 3*%[1]s + by }", name)
			twice("%sadd(%s)")
		}},
		option{2, func() { // a generator whose state is behind a pointer
			s.printf("%s := kit.Random(%s & 7)", name, value())
			for range 2 {
				a := s.pickArray(func(*variable) bool { return true })
				drawn := s.readAt(a, fmt.Sprintf("%s.Below(%s)", name, s.length(a.shape[0])))
				s.fold(drawn.kind, drawn.text)
				between()
			}
			result = "int(" + name + ")"
		}},
		option{1, func() {
			s.printf("%s, %[1]sodd := kit.Halve(%s)", name, value())
			between()
			s.printf("if %sodd {\n%[1]s -= %s\n}", name, value())
		}},
		option{1, func() {
			s.printf("type %sType struct{ n int }\nconst %[1]sScale = 3\nvar %[1]s interface{} = %[1]sType{%s}", name, value())
			between()
			result = fmt.Sprintf("%s.(%[1]sType).n*%[1]sScale", name)
		}},
	)
	s.fold(integer, result)
}

// moveIndex gives a thread's index variable another value in its span.
func (s *scope) moveIndex() {
	if i := s.pick(func(v *variable) bool { return v.axis > 0 && s.assignable(v) }); i != nil {
		s.printf("%s = %d + (%[1]s+1)%%%[3]d", s.ref(i), i.span.lo, i.span.hi-i.span.lo+1)
	}
}

// shadowed reports whether a variable hides any of the names.
func (s *scope) shadowed(names string) bool {
	for name := range strings.FieldsSeq(names) {
		if s.lookup(name) != nil {
			return true
		}
	}
	return false
}
