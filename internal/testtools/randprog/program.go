package randprog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// program writes the function that every rank runs. It offers itself more data
// than it will use; only what the blocks mention is declared.
func (g *generator) program() {
	s := &scope{generator: g, function: true, setting: setting{trips: 1}}
	s.world = s.add(&variable{name: "w", typ: "*par.World"})
	s.trace = s.add(&variable{name: "t", typ: "*kit.Trace"})
	s.declareData()
	s.declareValues()
	s.steps(g.Between(4, 8))
	g.part(func() {
		s.oneOf(option{76, func() {}}, option{12, func() {
			s.risky = true
			s.anyBlock()
		}}, option{12, func() {
			s.failing = true
			s.anyBlock()
		}})
	})
	for _, v := range s.vars {
		if text := observe(v, v.name, s.trace.name); text != "" {
			s.printIfUsed(v, "%s", text)
		}
	}
	var lanes string
	g.part(func() { lanes = g.lanes() })
	for _, kind := range []struct {
		percent int
		write   func() string
	}{{50, g.chain}, {25, g.sparse}, {25, g.data}, {30, g.lendings}, {35, g.wavefronts}, {20, g.vectors}} {
		g.part(func() {
			if g.Percent(kind.percent) {
				lanes += kind.write()
			}
		})
	}
	fmt.Fprintf(&g.main, "func %s(w *par.World, t *kit.Trace) {\n%s%s}\n\n", g.name, lanes, s)
}

// observe returns the statement that records the whole state of v, if it has any.
func observe(v *variable, name, trace string) string {
	value := map[kind]string{array: "%s.Gather()", lists: "kit.Rows(%s)", reducer: "%s.Take()", sums: "%s.Take()", extremum: "kit.Pair(%s.Take())"}[v.kind]
	if value == "" {
		return ""
	}
	return fmt.Sprintf("%s.Note(%q, %s)", trace, v.name, fmt.Sprintf(value, name))
}

func (s *scope) declareData() {
	var main, other []extent
	s.oneOf(
		option{55, func() {
			main = []extent{s.newExtent(s.Number(1, 2, 3, 5, 8, 11, 16, 16, 23, 32, 37))}
			other = []extent{s.newExtent(s.Number(2*main[0].n, main[0].n+1, (main[0].n+1)/2, 7))}
		}},
		option{33, func() {
			main = []extent{s.newExtent(s.Between(1, 9)), s.newExtent(s.Between(2, 9))}
			if s.Percent(40) {
				main[1] = main[0]
			}
			other = []extent{main[1], main[0]}
			if s.Percent(40) {
				other = []extent{s.newExtent(2 * main[0].n), s.newExtent(main[1].n + 1)}
			}
		}},
		option{12, func() {
			main = []extent{s.newExtent(s.Between(1, 5)), s.newExtent(s.Between(2, 5)), s.newExtent(s.Between(2, 6))}
			other = []extent{main[2], main[0], main[1]}
		}},
	)
	first, second, flat := s.newDomain(main), s.newDomain(other), s.newDomain(main[:1])
	indices := &span{0, main[0].n - 1}

	usual := s.Word("int", "float64", "float64")
	for _, d := range []*variable{first, first, first, flat, second} {
		s.newContainer(array, d, usual, nil)
	}
	s.newContainer(array, first, s.Word("int", "int32", "float32", "kit.Cell"), nil)
	s.newContainer(array, flat, s.Word("int", "float64"), nil)
	s.newContainer(array, first, s.Word("int", "int32"), indices)
	rows := flat
	if len(main) == 1 {
		rows = first
	}
	s.newContainer(lists, rows, s.Word("int", "int32"), indices)
	s.newContainer(lists, flat, s.Word("float64", "kit.Cell"), nil)

	s.checksum = s.newReducer("int", "par.NewSum[int](w)")
	s.newReducer("float64", "par.NewSum[float64](w)")
	s.newReducer("float64", s.Word("par.NewMin[float64](w)", "par.NewMax[float64](w)"))
	s.newReducer("int", s.Word("par.NewMin[int](w)", "par.NewMax[int](w)", "par.NewReducer(w, 0, func(a, b int) int { return a ^ b })"))

	shift := s.addInteger("shift", &span{0, 3})
	shift.mutable = true
	s.printIfUsed(shift, s.Word("shift := %d", "shift := kit.Hidden(%d)"), s.Between(0, 3))
	lookup := s.add(&variable{name: "table", typ: "[]int", kind: table, shape: main[:1], span: indices})
	s.printIfUsed(lookup, "table := kit.Table(%d, %[1]d)", main[0].n)
}

func (s *scope) newExtent(n int) extent {
	v := s.addInteger(s.fresh("n"), &span{n, n})
	s.printIfUsed(v, s.Word("%s := %d", "%s := %d", "const %s = %d"), v.name, n)
	return extent{n, v}
}

// dimension is the suffix that par gives to names for this many axes.
func dimension(shape []extent) string { return []string{1: "", 2: "2", 3: "3"}[len(shape)] }

func (s *scope) newDomain(shape []extent) *variable {
	d := s.add(&variable{name: s.fresh("d"), typ: "par.Domain" + dimension(shape), kind: domain, shape: shape})
	var lengths []string
	for _, e := range shape {
		lengths, d.needs = append(lengths, e.v.name), append(d.needs, e.v)
	}
	s.printIfUsed(d, "%s := %s", d.name, s.layout("w", shape, lengths))
	return d
}

// layout returns a new domain of a shape, given the text of a world and of each length.
func (s *scope) layout(w string, shape []extent, lengths []string) string {
	if len(shape) == 1 && s.Percent(15) {
		return s.byOwner(w, lengths[0])
	} else if len(shape) == 1 {
		return s.lineLayout(w, shape[0], lengths[0])
	} else if len(shape) == 3 && s.Percent(50) {
		return fmt.Sprintf("par.%s(%s, %s, %d)", s.Word("Slabs", "Pencils"), w, strings.Join(lengths, ", "), s.IntN(3))
	} else if len(shape) == 2 && s.Percent(60) {
		return fmt.Sprintf("par.Product(%s, %s)", s.lineLayout(w, shape[0], lengths[0]), s.lineLayout(w, shape[1], lengths[1]))
	}
	return fmt.Sprintf("par.Block%s(%s, %s)", dimension(shape), w, strings.Join(lengths, ", "))
}

// byOwner returns a domain with arbitrary owners, or those of arbitrary points or of a graph.
func (g *generator) byOwner(w, length string) string {
	return fmt.Sprintf(g.Word(
		"par.ByOwner(kit.Filled(par.Cyclic(%s, %s), %d, func(h int) int { return h %% %[1]s.Size() }))",
		"par.ByOwner(kit.Filled(par.Block(%s, %s), %d, func(h int) int { return h %% %[1]s.Size() &^ 1 }))",
		"par.ByCoordinates(kit.Filled(par.Block(%s, %s), %d, kit.Mix), func(h int) [3]float64 { return [3]float64{float64(h %% 7), float64(h %% 3)} })",
		"par.ByAdjacency(kit.FilledLists(par.Block(%s, %s), %d, func(h int) int { return h %% (%[2]s) }), kit.Hidden)",
	), w, length, g.Between(0, 999))
}

func (s *scope) lineLayout(w string, e extent, length string) string {
	layout, args := s.Word("Block", "Block", "Block", "Cyclic", "BlockCyclic", "Cuts", "Cuts"), []string{w, length}
	switch layout {
	case "BlockCyclic":
		args = append(args, fmt.Sprint(s.Between(1, 5)))
	case "Cuts":
		cuts := make([]int, s.Number(0, 1, 2, 3, 6))
		for k := range cuts {
			cuts[k] = s.Between(0, e.n)
		}
		slices.Sort(cuts)
		for _, cut := range cuts {
			args = append(args, fmt.Sprint(cut))
		}
	}
	return fmt.Sprintf("par.%s(%s)", layout, strings.Join(args, ", "))
}

func (s *scope) newContainer(k kind, d *variable, elem string, values *span) {
	container, filled, stem := "Array"+dimension(d.shape), "Filled"+dimension(d.shape), "a"
	if k == lists {
		container, filled, stem = "Lists", "FilledLists", "l"
	}
	v := s.add(&variable{
		name: s.localName(stem), typ: fmt.Sprintf("*par.%s[%s]", container, elem),
		kind: k, shape: d.shape, elem: elem, span: values, needs: []*variable{d},
	})
	value := map[string]string{
		"int": "h%41 - 9", "int32": "int32(h%41 - 9)", "float64": "kit.Real(h)", "float32": "float32(kit.Real(h))",
		"kit.Cell": "kit.Cell{K: int32(h % 41), X: kit.Real(h)}",
	}[elem]
	if values != nil {
		value = convert(elem, "int", fmt.Sprintf("h %% %d", values.hi+1))
	}
	creation := fmt.Sprintf("par.New%s[%s](%s)", container, elem, d.name)
	s.part(func() {
		if s.Percent(90) {
			creation = fmt.Sprintf("kit.%s(%s, %d, func(h int) %s { return %s })", filled, d.name, s.Between(0, 999), elem, value)
		}
	})
	s.printIfUsed(v, "%s := %s", v.name, creation)
}

func (s *scope) newReducer(elem, creation string) *variable {
	r := s.add(&variable{name: s.fresh("r"), typ: "*par.Reducer[" + elem + "]", kind: reducer, elem: elem})
	s.printIfUsed(r, "%s := %s", r.name, creation)
	return r
}

// steps writes statements outside blocks.
func (s *scope) steps(n int) {
	for range n {
		s.part(s.step)
	}
}

func (s *scope) step() {
	s.oneOf(
		option{50, s.block},
		option{9, s.blockOfElements},
		option{4, s.blockOfMembers},
		option{dice.When(s.trips == 1, 6), s.frontier},
		option{dice.When(s.trips == 1, 16), s.timeLoop},
		option{dice.When(s.trips == 1, 8), s.driftingGather},
		option{dice.When(s.depth < 2, 8), s.stage},
		option{dice.When(s.depth == 1, 4), func() {
			inner := s.nested()
			inner.steps(s.Between(1, 2))
			s.printf("if %s {\n%s}", s.condition(1), inner)
		}},
		option{4 + dice.When(s.trips > 1, 14), s.rename},
		option{4 + dice.When(s.trips > 1, 10), func() { s.update(nil) }},
		option{3 + dice.When(s.trips > 1, 6), s.changeCaptured},
		option{5, s.collect},
		option{9, s.collectValues},
		option{3, s.define},
	)
}

// timeLoop repeats blocks, so that what one trip has cached can go stale.
func (s *scope) timeLoop() {
	inner := s.nested()
	inner.trips = s.Between(2, 4)
	step := inner.addInteger(s.fresh("step"), &span{0, inner.trips - 1})
	inner.part(inner.block)
	inner.steps(s.Between(1, 3))
	inner.keep(step)
	s.printf("for %s := range %d {\n%s}", step.name, inner.trips, inner)
}

// driftingGather repeats a read through stored indices, and on some trips changes
// them or what they point at, which a cached schedule has to notice.
func (s *scope) driftingGather() {
	links := s.pick(func(v *variable) bool { return v.span != nil && (v.kind == array || v.kind == lists) })
	if links == nil {
		return
	}
	data := s.pick(func(v *variable) bool { return v.kind == array && v.shape[0].n > links.span.hi })
	inner := s.nested()
	inner.trips = 4
	step := inner.addInteger(s.fresh("step"), &span{0, 3})
	inner.blockOver(links, func(t *scope) {
		sum := t.declareTotals()[1]
		add := func(in *scope, link string) {
			value := in.readAt(data, "int("+link+")")
			in.fold(float, convert("float64", typeOf(value.kind), value.text))
		}
		if own := t.indices(links, nil, 90); links.kind == array {
			add(t, t.get(links, own))
		} else {
			loop, name := t.loopScope(8), t.fresh("e")
			add(loop, name)
			t.printLoop(fmt.Sprintf("_, %s := range %s.Row(%s)", name, t.ref(links), own), loop)
		}
		t.publish(sum)
	})
	for _, target := range []*variable{links, data} {
		inner.part(func() {
			change := inner.nested()
			change.oneOf(
				option{1, func() { change.write(target, nil) }},
				option{2, func() { change.blockOver(target, func(t *scope) { t.write(target, nil) }) }},
				option{dice.When(target.kind == lists, 1), func() { change.printf("%s.Clear()", change.ref(target)) }},
				option{dice.When(target.kind == array, 2), func() { change.overwrite(target) }},
			)
			inner.printf("if %s == %d {\n%s}", inner.ref(step), inner.Between(0, 2), change)
		})
	}
	inner.keep(step)
	s.printf("for %s := range 4 {\n%s}", step.name, inner)
}

// frontier repeats a block of elements, and between trips resets what it may have used.
func (s *scope) frontier() {
	inner := s.nested()
	inner.trips = 3
	inner.part(inner.blockOfElements)
	for range s.Between(1, 2) {
		inner.part(func() {
			if v := inner.pick(func(v *variable) bool { return v.used && (v.kind == array || v.kind == lists) }); v == nil {
				return
			} else if v.kind == array {
				inner.overwrite(v)
			} else {
				inner.printf("%s.Clear()", inner.ref(v))
				inner.blockOver(v, func(t *scope) { t.write(v, nil) })
			}
		})
	}
	s.printf("for range 3 {\n%s}", inner)
}

// rename swaps two arrays, or makes two names for one.
func (s *scope) rename() {
	a := s.pickArray(func(v *variable) bool { return v.span == nil && s.assignable(v) })
	if a == nil {
		return
	}
	b := s.pick(func(v *variable) bool { return v != a && v.interchangeable(a) && s.assignable(v) })
	switch {
	case b == nil:
	case s.Percent(65):
		s.printf("%s, %s = %[2]s, %[1]s", s.ref(a), s.ref(b))
	default:
		s.printf("if %s {\n%s = %s\n}", s.condition(1), s.ref(a), s.ref(b))
	}
}

// assignable reports whether v is a variable of this function.
func (s *scope) assignable(v *variable) bool {
	for ; s != v.home; s = s.parent {
		if s.function {
			return false
		}
	}
	return true
}

// changeCaptured changes something that indices are computed from.
func (s *scope) changeCaptured() {
	if shift := s.pick(s.writable); shift != nil && s.Percent(50) {
		s.printf(s.Word("%s = (%[1]s + 1) %% %d", "func(p *int) { *p = (*p + 1) %% %[2]d }(&%[1]s)"), s.ref(shift), shift.span.hi+1)
	} else if t := s.pick(ofKind(table)); t != nil {
		s.printf("%s[%s] = %s", s.ref(t), s.safeIndex(t.shape[0]), s.safeIndex(t.shape[0]))
	}
}

// collect makes a collective call that reads or resets a whole container.
func (s *scope) collect() {
	v := s.pick(func(v *variable) bool { return slices.Contains([]kind{array, lists, reducer}, v.kind) })
	name, change := s.ref(v), s.Percent(50)
	switch {
	case change && v.kind == lists:
		if s.Percent(70) {
			s.printf("%s.Clear()", name)
		} else {
			s.printf("%s.Copy(kit.Copied(par.NewLists[%s](par.Cyclic(%s, %[1]s.Len())), %[1]s))", name, v.elem, s.ref(s.world))
		}
	case change && v.kind == array && len(v.shape) == 1 && v.span == nil && isInteger(v.elem):
		s.printf("%s.Note(\"scan\", par.Scan(%s))", s.ref(s.trace), name)
	case change && v.kind == reducer:
		taken := s.add(&variable{name: s.fresh("taken"), typ: v.elem, kind: kindOf(v.elem)})
		s.printf("%s := %s.Take()\n%s.Note(%[1]q, %[1]s)", taken.name, name, s.ref(s.trace))
	default:
		s.printf("%s", observe(v, name, s.ref(s.trace)))
	}
}
