package randprog

import (
	"fmt"
	"strings"
)

// fluxBlock writes a block whose threads update their neighbours in one array, or in each of a slice, after all their reads.
func (s *scope) fluxBlock() {
	target := s.pickArray(func(a *variable) bool { return a.kind == array && a.span == nil })
	if target == nil {
		return
	}
	members := ""
	if s.Percent(25) {
		members = s.fresh("members")
		s.printf("%s := []%s{%s, %s}[:%d]\n_ = %[1]s", members, target.typ, s.ref(target), s.ref(s.pickArray(target.interchangeable)), s.Between(1, 2))
	}
	s.blockOver(target, func(s *scope) {
		flux := &variable{name: s.fresh("flux"), kind: integer}
		if !isInteger(target.elem) {
			flux.kind = float
		}
		flux.typ = typeOf(flux.kind)
		s.printf("%s := %s", flux.name, s.expression(flux.kind, 2))
		s.keep(s.add(flux))
		ops := [][]string{{"Add"}, {"Add"}, {"Set"}, {"Min"}, {"Set", "Add", "Add", "Min", "Max"}}[s.Between(0, 4)]
		if target.elem == "kit.Cell" || s.shadowed("par") {
			ops = []string{"Set"}
		}
		for range s.Between(1, 4) {
			s.part(func() {
				if members == "" || s.lifting != nil {
					s.spread(target, flux, ops)
					return
				}
				inner, member := s.nested(), *target
				member.name, member.home, member.mutable = s.fresh("member"), inner, false
				inner.spread(&member, flux, ops)
				s.printf("for _, %s := range %s {\n_ = %[1]s\n%[3]s}", member.name, members, inner)
			})
		}
	})
}

// spread updates a neighbour, or in a loop several, with a value that is each thread's own.
func (s *scope) spread(target, flux *variable, ops []string) {
	inner, header := s.nested(), ""
	if s.Percent(30) {
		name, last := s.fresh("c"), s.bounded(func(v *variable) bool { return v.uniform && v.span.lo >= 0 && v.span.hi < maxTrips })
		header = fmt.Sprintf("for %s := -1; %[1]s <= %s; %[1]s++", name, last.text)
		inner.counter = inner.addInteger(name, &span{-1, last.span.hi})
	}
	var guards, at []string
	guarded := &guards
	if s.Percent(40) {
		guarded = nil
	}
	for axis, e := range target.shape {
		index := inner.offset(axis)
		if s.Percent(12) {
			index = inner.strided(axis, e)
		}
		at = append(at, inner.fit(index, e, guarded, false))
	}
	name, value := s.ref(target), s.element(target, flux, 0)
	text := fmt.Sprintf("%s.Set(%s, %s)", name, strings.Join(at, ", "), value)
	if op := s.Word(ops...); op != "Set" {
		text = fmt.Sprintf("par.%s(%s.At(%s), %s)", op, name, strings.Join(at, ", "), value)
	}
	if guards != nil {
		text = fmt.Sprintf("if %s {\n%s\n}", strings.Join(guards, " && "), text)
	}
	s.printf("%s {\n%s\n}", header, text)
}
