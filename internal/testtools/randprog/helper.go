package randprog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// A route is how a variable gets into a function.
type route int

const (
	captured route = iota
	asParameter
	asField
)

// A lifting lets a function's body be written as if it stood where it is called.
// It notes the variables from there that the body turns out to use.
type lifting struct {
	uniform        route // a thread's own variables are always parameters
	params, fields []*variable
}

func (l *lifting) ref(v *variable) (name string, lifted bool) {
	list, name := &l.params, v.name
	if v.uniform && l.uniform == captured {
		return "", false
	} else if v.uniform && l.uniform == asField {
		list, name = &l.fields, "s."+v.name
	}
	if !slices.Contains(*list, v) {
		*list = append(*list, v)
	}
	return name, true
}

func declarations(vars []*variable, separator string) string {
	var list []string
	for _, v := range vars {
		list = append(list, v.name+" "+v.typ)
	}
	return strings.Join(list, separator)
}

func (s *scope) arguments(vars []*variable) string {
	var list []string
	for _, v := range vars {
		list = append(list, s.ref(v))
	}
	return strings.Join(list, ", ")
}

// closure returns the scope of a function literal without results.
func (s *scope) closure() *scope {
	inner := s.nested()
	inner.function, inner.sealed = true, true
	inner.loops, inner.leave = nil, func() string { return "return" }
	return inner
}

// declare adds to body's package, and returns the qualifier for code in s.
func (s *scope) declare(body *scope, format string, args ...any) (qualifier string) {
	file := &s.main
	if body.inLib {
		file = &s.lib
	}
	fmt.Fprintf(file, format+"\n\n", args...)
	if body.inLib && !s.inLib {
		return "lib."
	}
	return ""
}

// declareMethod makes body the method Do of a new type with unexported fields.
// It returns a variable of that type, or of an interface, declared in s.
func (s *scope) declareMethod(body *scope, signature string, asInterface bool) string {
	typ, fields, name := s.fresh(s.name+"T"), body.lifting.fields, s.fresh("obj")
	var names []string
	for _, v := range fields {
		names = append(names, v.name)
	}
	star, ampersand := "*", "&"
	if s.Percent(30) {
		star, ampersand = "", ""
	}
	qualifier := s.declare(body, "type %[1]s struct {\n%[2]s\n}\n\nfunc %[1]sNew(%[3]s) %[4]s%[1]s { return %[5]s%[1]s{%[6]s} }\n\n"+
		"func (s %[4]s%[1]s) Do%[7]s {\n%[8]s}",
		typ, declarations(fields, "\n"), declarations(fields, ", "), star, ampersand, strings.Join(names, ", "), signature, body)
	value := fmt.Sprintf("%s%sNew(%s)", qualifier, typ, s.arguments(fields))
	if asInterface {
		s.printf("var %s interface{ Do%s } = %s", name, signature, value)
	} else {
		s.printf("%s := %s", name, value)
	}
	return name
}

// stage moves blocks into a function, which may be called again with other
// arrays, or with one array for two of its parameters.
func (s *scope) stage() {
	body := s.closure()
	body.lifting, body.inLib = &lifting{uniform: asParameter}, s.inLib || s.Percent(40)
	body.part(body.block)
	body.steps(s.Between(0, 1))
	name, params := s.fresh(s.name+"Stage"), body.lifting.params
	name = s.declare(body, "func %s(%s) {\n%s}", name, declarations(params, ", "), body) + name
	s.printf("%s(%s)", name, s.arguments(params))
	s.part(func() {
		others := slices.Clone(params)
		for i, v := range others {
			if v.kind == array {
				others[i] = s.pick(v.interchangeable)
			}
		}
		s.printf("%s(%s)", name, s.arguments(others))
	})
}

// A helper is a function that a thread calls with an index, for a result.
type helper struct {
	caller *scope
	kind   kind
	axis   extent
	index  string // the name of its first parameter
	result string
	lifted *lifting
	inLib  bool
}

// helperCall declares a helper in one of the ways that Go has, and calls it.
func (s *scope) helperCall(k kind) string {
	h := &helper{caller: s, kind: k, index: s.fresh("q"), result: s.fresh("res"), inLib: s.inLib}
	h.axis = s.pickArray(func(*variable) bool { return true }).shape[0]
	callee := ""
	s.oneOf(
		option{4, func() { callee = h.function(false) }},
		option{2, func() { callee = h.function(true) }},
		option{dice.When(s.prelude != nil, 5), func() { callee = h.method() }},
		option{dice.When(s.prelude != nil, 4), func() { callee = h.closureBeforeBlock() }},
		option{2, func() { callee = h.literal(h.body()) }},
	)
	inner := s.nested()
	inner.depth += 2
	call := func() string {
		args := inner.safeIndex(h.axis)
		if h.lifted != nil && len(h.lifted.params) > 0 {
			args += ", " + s.arguments(h.lifted.params)
		}
		return callee + "(" + args + ")"
	}
	text := call()
	s.part(func() {
		if !strings.HasPrefix(callee, "func") && s.Percent(25) {
			text = "(" + text + " - " + call() + ")"
		}
	})
	return text
}

func (h *helper) body() *scope {
	s := h.caller.closure()
	s.depth++
	s.trips *= 2
	s.lifting, s.inLib = h.lifted, h.inLib
	if h.lifted != nil {
		s.prelude = nil
	}
	s.counter = s.addInteger(h.index, &span{0, h.axis.n - 1})
	result := s.add(&variable{name: h.result, typ: typeOf(h.kind), kind: h.kind, mutable: true})
	s.leave = func() string { return "return " + h.result + " + 1" }
	if s.style == wild {
		s.part(func() { s.deferred(result) })
	}
	s.part(s.guardedRead)
	s.statements(s.Between(0, 1))
	s.printf("return %s + %s", h.result, s.expression(h.kind, 1))
	return s
}

func (h *helper) signature() string {
	params := h.index + " int"
	if h.lifted != nil && len(h.lifted.params) > 0 {
		params += ", " + declarations(h.lifted.params, ", ")
	}
	return fmt.Sprintf("(%s) (%s %s)", params, h.result, typeOf(h.kind))
}

func (h *helper) literal(body *scope) string {
	return fmt.Sprintf("func%s {\n%s}", h.signature(), body)
}

func (h *helper) function(generic bool) string {
	s := h.caller
	h.lifted, h.inLib = &lifting{uniform: asParameter}, s.inLib || s.Percent(35)
	body, name := h.body(), s.fresh(s.name+"F")
	if !generic {
		return s.declare(body, "func %s%s {\n%s}", name, h.signature(), body) + name
	}
	signature := strings.Replace(h.signature(), h.index+" int", "at N", 1)
	return s.declare(body, "func %s[N ~int | ~int32]%s {\n%s := int(at)\n_ = %[3]s\n%s}", name, signature, h.index, body) + name
}

func (h *helper) method() string {
	s := h.caller
	h.lifted, h.inLib = &lifting{uniform: asField}, s.inLib || s.Percent(50)
	body := h.body()
	return s.prelude.declareMethod(body, h.signature(), s.style == wild && s.Percent(20)) + ".Do"
}

// closureBeforeBlock may give the variable that it declares a second value.
func (h *helper) closureBeforeBlock() string {
	s, name := h.caller, h.caller.fresh("f")
	h.lifted = &lifting{uniform: captured}
	first := h.body()
	var second *scope
	s.part(func() {
		if s.Percent(30) {
			second = h.body()
		}
	})
	s.prelude.printf("%s := %s", name, h.literal(first))
	if second != nil {
		s.prelude.printf("if %s {\n%s = %s\n}", s.prelude.condition(0), name, h.literal(second))
	}
	return name
}
