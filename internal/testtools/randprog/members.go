package randprog

import (
	"fmt"
	"strings"
)

// blockOfMembers writes a block that takes arrays from a slice of run-time length, directly or from structs
// or a map. Its members may differ in layout, and be one another or arrays that the block names.
func (s *scope) blockOfMembers() {
	like := s.pickArray(func(a *variable) bool { return a.span == nil })
	if like == nil || s.shadowed("par") || s.shadowed("len") {
		return
	}
	var members []string
	for range s.Between(1, 4) {
		members = append(members, s.ref(s.pickArray(like.interchangeable)))
	}
	list, path := s.fresh("members"), "%s"
	declaration := fmt.Sprintf("[]%s{%s}", like.typ, strings.Join(members, ", "))
	switch s.Between(0, 3) {
	case 0:
		path, declaration = "%s.a", fmt.Sprintf("[]*struct{ a %s }{{%s}}", like.typ, strings.Join(members, "}, {"))
	case 1:
		byKey, keys := s.fresh("byKey"), make([]string, len(members))
		for k := range members {
			keys[k], members[k] = fmt.Sprint(7*k), fmt.Sprint(7*k, ": ", members[k])
		}
		s.printf("%s := map[int]%s{%s}\n_ = %[1]s", byKey, like.typ, strings.Join(members, ", "))
		path, declaration = byKey+"[%s]", "[]int{"+strings.Join(keys, ", ")+"}"
	}
	s.printf("%s := %s[:%d]\n_ = %[1]s", list, declaration, len(members))
	s.blockOver(like, func(body *scope) {
		totals := body.declareTotals()
		for range body.Between(1, 3) {
			body.part(func() { body.overMembers(like, list, path) })
			body.part(func() { body.oneOf(option{2, func() {}}, option{1, body.statement}) })
		}
		for _, total := range totals {
			if total.used {
				body.publish(total)
			}
		}
	})
}

// overMembers writes a loop over the slice, with accesses to what a path makes of each item.
func (s *scope) overMembers(like *variable, list, path string) {
	if s.lifting != nil || s.shadowed("len") {
		return
	}
	inner, counter, item, member := s.nested(), s.fresh("m"), s.fresh("item"), *like
	inner.trips, inner.noSync = maxTrips, s.noSync || s.Percent(85)
	header := fmt.Sprintf("for _, %s := range %s {\n_ = %[1]s", item, list)
	switch s.Between(0, 2) {
	case 0:
		header, item = fmt.Sprintf("for %s := range %s {\n_ = %[1]s", counter, list), list+"["+counter+"]"
	case 1:
		header = fmt.Sprintf("for %s := 0; %[1]s < len(%s); %[1]s++ {\n%[3]s := %[2]s[len(%[2]s)-1-%[1]s]\n_ = %[3]s", counter, list, item)
	}
	member.name, member.home, member.mutable, member.needs = fmt.Sprintf(path, item), inner, false, nil
	if s.Percent(50) { // other statements, and their helpers, may use it too
		name := s.fresh("member")
		inner.printf("%s := %s\n_ = %[1]s", name, member.name)
		member.name = name
		inner.add(&member)
	}
	for range s.Between(1, 3) {
		inner.part(func() {
			inner.oneOf(
				option{3, func() {
					value := inner.valueOf(&member, inner.get(&member, inner.indices(&member, nil, 50)))
					inner.fold(value.kind, value.text)
				}},
				option{2, func() { inner.write(&member, nil) }},
				option{1, inner.statement},
			)
		})
	}
	s.printf("%s\n%s}", header, inner)
}
