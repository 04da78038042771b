package randprog

import (
	"fmt"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// blockOfRegions writes a block in which a thread updates its own row, column or tile of an
// array, and reads that and other parts of it in between. Sometimes two threads overlap.
func (s *scope) blockOfRegions() {
	target := s.pickArray(func(a *variable) bool { return a.span == nil })
	if target == nil || s.shadowed("par") {
		return
	}
	axes := s.Perm(len(target.shape))[:s.Between(1, len(target.shape))]
	var threads []extent
	var sizes, names []string
	apart := make([]int, len(target.shape))
	for _, axis := range axes {
		apart[axis] = s.Number(1, 1, 1, 2, 3, -1)
		n := target.shape[axis].n / max(apart[axis], 1)
		threads, sizes, names = append(threads, extent{n: max(n, 1)}), append(sizes, fmt.Sprint(n)), append(names, s.fresh("i"))
	}
	body := s.blockBody(threads)
	body.noSync = s.Percent(80)
	keys := make([]string, len(target.shape))
	for k, axis := range axes {
		body.addInteger(names[k], &span{0, threads[k].n - 1}).axis = k + 1
		if keys[axis] = fmt.Sprint(apart[axis], "*", names[k]); apart[axis] < 0 {
			keys[axis] = fmt.Sprint(s.length(target.shape[axis]), "-1-", names[k])
		} else if apart[axis] == 1 {
			keys[axis] = names[k]
		}
	}
	totals := body.declareTotals()
	for range s.Between(1, 3) {
		body.part(func() { body.overRegion(target, keys, apart, nil) })
		body.part(func() { body.oneOf(option{3, func() {}}, option{1, body.statement}) })
	}
	body.printf("if %s > 2 {\n%s++\n}\n%s.Put(kit.Mix(%[2]s + %[4]s))", body.ref(totals[1]), body.ref(totals[0]), body.ref(body.checksum), body.base(0).text)

	layout := "Block" + dimension(threads)
	if len(threads) == 1 {
		layout = s.Word("Block", "Block", "Cyclic")
	}
	s.printf("par.For%s(par.%s(%s, %s), func(%s int) {\n%s})", dimension(threads), layout, s.ref(s.world), strings.Join(sizes, ", "), strings.Join(names, ", "), body)
}

// overRegion writes loops over the axes after those that have an index already, and accesses inside them.
func (s *scope) overRegion(target *variable, keys []string, apart []int, at []string) {
	if axis := len(at); axis < len(keys) {
		var index string
		counter, trips := s.fresh("c"), s.length(target.shape[axis])
		switch most := target.shape[axis].n; {
		case apart[axis] == 0 && s.Percent(85):
			index = counter
		case apart[axis] == 0:
			s.overRegion(target, keys, apart, append(at, fmt.Sprint(s.Between(0, most-1))))
			return
		case apart[axis] > 1 && s.Percent(60):
			trips, index = fmt.Sprint(apart[axis]), keys[axis]+"+"+counter
			if s.Percent(10) {
				trips, index = fmt.Sprint(apart[axis]+1), fmt.Sprintf("(%s)%%%d", index, most)
			}
		default:
			s.overRegion(target, keys, apart, append(at, fmt.Sprint(keys[axis], "+", s.Between(0, max(apart[axis], 1)-1))))
			return
		}
		inner := s.nested()
		inner.trips, inner.noSync = maxTrips, true
		inner.overRegion(target, keys, apart, append(at, index))
		s.printf("for %s := range %s {\n%s}", counter, trips, inner)
		return
	}
	own := strings.Join(at, ", ")
	read := func(index string) {
		value := s.valueOf(target, s.get(target, index))
		s.fold(value.kind, value.text)
	}
	for range s.Between(1, 3) {
		s.part(func() {
			s.oneOf(
				option{3, func() { read(own) }},
				option{1, func() { read(s.indices(target, nil, 30)) }},
				option{1, func() { // the same place in one row or column, which is some thread's own
					other, axis := append([]string(nil), at...), s.Between(0, len(at)-1)
					other[axis] = s.fit(s.uniformBase(), target.shape[axis], nil, false)
					read(strings.Join(other, ", "))
				}},
				option{dice.When(target.elem != "kit.Cell", 1), func() {
					s.printf("par.%s(%s.At(%s), %s)", s.Word("Add", "Add", "Max"), s.ref(target), own, s.element(target, nil, 0))
				}},
				option{1, func() {
					s.printf("if %s {\n%s.Set(%s, %s)\n}", s.condition(1), s.ref(target), own, s.element(target, nil, 0))
				}},
			)
		})
	}
	s.printf("%s.Set(%s, %s)", s.ref(target), own, s.element(target, nil, s.Number(0, 0, 1)))
}
