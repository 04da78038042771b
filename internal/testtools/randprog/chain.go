package randprog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// A stepper writes a time loop of stencils, with all that may come between them, on grids that are large
// enough for tiles and for deep halos. It has data of its own, and none of its threads fails.
type stepper struct {
	*generator
	dims     int
	elem     string
	arrays   []string
	periodic bool
}

var sizeSpellings = []string{"Inner.N", "Dims[1]", "Len()", "Table"}

var axisNames = []string{"i", "j", "k"}

func (g *generator) chain() string {
	s := &stepper{generator: g, dims: g.Number(1, 2, 2, 2, 3), elem: g.Word("float64", "float64", "int"), arrays: []string{"u", "v", "z"}, periodic: g.Percent(30)}
	if g.Percent(25) {
		s.arrays = append(s.arrays, "face", "face")
	}
	var body strings.Builder
	for range g.Between(2, 5) {
		g.part(func() { body.WriteString(s.statement(true)) })
	}
	loop := fmt.Sprintf("for step := range %d {\n%s_ = step\n}\n", g.Between(3, 9), &body)
	if g.Percent(25) {
		loop = fmt.Sprintf("advance := func(step int) {\n%s}\nfor step := range %d {\nadvance(step)\n}\n", &body, g.Between(3, 9))
	}

	suffix, value := dimension(make([]extent, s.dims)), map[string]string{"float64": "kit.Real(h)", "int": "h % 41"}[s.elem]
	text, notes := fmt.Sprintf("{\n%s %d\n", g.Word("n :=", "const n ="), []int{1: g.Between(9, 90), 2: g.Between(7, 26), 3: g.Between(6, 11)}[s.dims]), ""
	declare := func(name, value, note string) {
		if regexp.MustCompile(`\b` + name + `\b`).MatchString(loop) {
			text, notes = text+name+" := "+value+"\n", notes+note
		}
	}
	for salt, name := range []string{"u", "v", "z", "face"} {
		sizes := s.each(func(axis int) string { return map[bool]string{false: "n", true: "n+1"}[name == "face" && axis != 1] })
		declare(name, fmt.Sprintf("kit.Filled%s(par.Block%[1]s(w, %s), %d, func(h int) %s { return %s })", suffix, sizes, salt, s.elem, value),
			fmt.Sprintf("t.Note(%q, %[1]s.Gather())\n", name))
	}
	declare("total", "par.NewSum["+s.elem+"](w)", "t.Note(\"total\", total.Take())\n")
	declare("peak", "par.NewArgMax["+s.elem+"](w)", "t.Note(\"peak\", kit.Pair(peak.Take()))\n")
	declare("inflow", fmt.Sprintf("kit.Filled(par.Block(w, n), 7, func(h int) %s { return %s })", s.elem, value), "")
	declare("gain", s.elem+"(1)", "t.Note(\"gain\", gain)\n")
	declare("size", "kit.NewSize(n)", "_ = size\n")
	declare("radius", "2", "_ = radius\n")
	declare("weights", "[]"+s.elem+"{1, -1, 2}", "_ = weights\n")
	declare("own", "kit.Owned(w, par.Block(w, n), 5)", "")
	return text + loop + notes + "_ = n\n}\n"
}

// each lists something for each axis.
func (s *stepper) each(text func(axis int) string) string {
	parts := make([]string, s.dims)
	for axis := range parts {
		parts[axis] = text(axis)
	}
	return strings.Join(parts, ", ")
}

func (s *stepper) array() string { return s.Word(s.arrays...) }

func (s *stepper) statement(top bool) (text string) {
	write := func(format string, args ...any) func() { return func() { text = fmt.Sprintf(format, args...) + "\n" } }
	point := s.each(func(int) string { return s.Word("0", "n/2", "n/2-1", "n/3", "n-1", "step%n") })
	dice.OneOf(s.Dice, []option{
		{50, func() { text = s.stencil("") }},
		{18, func() { text = s.boundary() }},
		{14, write("u, v = v, u")},
		{6, write("par.Add(%s.At(%s), 1)", s.array(), point)},
		{2, write("%s.Set(%s, 3)", s.array(), point)},
		{1, write("t.Note(\"probe\", %s.Get(%s))", s.array(), point)},
		{4, write(s.Word("gain = %s(1 - step%%3)", "gain = -gain * %s(1)", "weights[step%%3] = %s(step %% 2)"), s.elem)},
		{5, write("size.%s", s.Word("Inner.N = n - step%2", "Dims[1] = n - step%3", "Table = size.Table[:n-step%2]"))},
		{3, write("if w.Rank() == step%%3 {\nkit.Hidden(0)\n}")}, // which ends the chain of one rank
		{6, func() {
			text = s.stencil(s.Word("total.Put(x)\n", "if step%2 == 0 {\ntotal.Put(x)\n}\n", "peak.Put(i, x)\n"))
		}},
		{dice.When(top, 6), func() {
			text = fmt.Sprintf("if step%%%d == 1 {\n%st.Note(\"test\", total.Take())\n}\n", s.Between(2, 4), s.stencil("total.Put(x)\n"))
		}},
		{dice.When(top, 8), func() {
			taken := s.fresh("taken")
			text = fmt.Sprintf("%s%s%s := total.Take()\n%st.Note(\"late\", %[3]s)\n", s.stencil("total.Put(x)\n"), s.statement(false), taken, s.statement(false))
		}},
	})
	return text
}

func (s *stepper) block(domain, body string) string {
	suffix := dimension(make([]extent, s.dims))
	return fmt.Sprintf("par.For%s(%s, func(%s int) {\n%s})\n", suffix, domain, s.each(func(axis int) string { return axisNames[axis] }), body)
}

// stencil writes a sweep whose value x is also given to some statements.
func (s *stepper) stencil(more string) string {
	target, inside := s.array(), s.Percent(55) && !s.periodic
	domain, here := target+".Domain()", s.each(func(axis int) string { return axisNames[axis] })
	if inside {
		domain += ".Slice(" + s.each(func(int) string { return "2, n-2" }) + ")"
	} else if target == "face" {
		domain += ".Slice(" + s.each(func(int) string { return "0, n" }) + ")"
	}
	body := fmt.Sprintf("x := %s.Get(%s)\n", s.array(), here)
	for range s.Between(1, 4) {
		body += s.term(inside)
	}
	if s.Percent(30) { // any length up to n keeps the reads in range
		body = regexp.MustCompile(`\bn\b`).ReplaceAllString(body, "size."+s.Word(sizeSpellings...))
		body = strings.ReplaceAll(body, "size.Table", "len(size.Table)")
	}
	if s.dims == 1 && target != "face" && s.Percent(8) {
		body += "x += " + s.elem + "(own[i])\n" // which only the thread's own rank knows
	}
	update := fmt.Sprintf(s.Word("%s.Set(%s, x/4)\n", "%s.Set(%s, x/4)\n", "%s.Set(%s, %[1]s.Get(%[2]s)/2+x/8)\n", "par.Add(%s.At(%s), x/16)\n"), target, here)
	if s.Percent(15) {
		update = fmt.Sprintf("if (%s+step)%%2 == 0 {\n%s}\n", strings.ReplaceAll(here, ", ", "+"), update)
	}
	return s.block(domain, body+update+more)
}

func (s *stepper) term(inside bool) string {
	moved, by, guard := s.IntN(s.dims), s.Number(-2, -1, -1, 1, 1, 2), ""
	edge := s.Word("min(max(%s%+d, 0), n-1)", "%s%+d")
	if s.periodic {
		edge = "(%s%+d+n)%%n"
	}
	window := inside && s.Percent(12)
	index := s.each(func(axis int) string {
		switch name := axisNames[axis]; {
		case axis == moved && window:
			return name + "+d"
		case axis != moved && !s.Percent(20):
			return name
		case inside:
			return fmt.Sprintf("%s%+d", name, by)
		case edge == "%s%+d":
			guard += fmt.Sprintf(" && %s%+d >= 0 && %[1]s%+[2]d < n", name, by)
		}
		return fmt.Sprintf(edge, axisNames[axis], by)
	})
	text := fmt.Sprintf("x += %s%s.Get(%s)\n", s.Word("", "", "", "", "gain * ", "weights[i%3] * "), s.array(), index)
	if window {
		return "for d := -radius; d <= radius; d++ {\n" + text + "}\n"
	} else if guard != "" {
		return "if " + guard[len(" && "):] + " {\n" + text + "}\n"
	}
	return text
}

var wallsAndSources = [][2]string{{"0", "1"}, {"n-1", "n-2"}, {"0", "n-2"}, {"n-1", "1"}, {"1", "2"}, {"n/2", "n/2-2"}}

// walls sets some sides of some arrays, in a block over a line or a plane.
func (s *stepper) walls() string {
	threads, body := axisNames[:s.dims-1], ""
	for range s.Between(1, 4) {
		a, side, at := s.array(), s.IntN(s.dims), wallsAndSources[s.Number(0, 0, 0, 1, 1, 1, 4, 5)]
		if s.periodic {
			at = wallsAndSources[s.IntN(4)]
		}
		index := func(on string) string { return strings.Join(slices.Insert(slices.Clone(threads), side, on), ", ") }
		from := fmt.Sprintf("%s.Get(%s)", s.Word(a, a, s.array()), index(at[1]))
		body += strings.NewReplacer("TO", index(at[0]), "FROM", from, "ARRAY", a, "LAYER", index("g"), "MIRROR", index("3-g")).Replace(s.Word(
			"ARRAY.Set(TO, FROM)\n", "ARRAY.Set(TO, FROM)\n", "ARRAY.Set(TO, gain)\n", "par.Add(ARRAY.At(TO), FROM/4)\n", "ARRAY.Set(TO, FROM-inflow.Get(i))\n",
			"if x := FROM; x > 2 {\nARRAY.Set(TO, x/2)\n}\n", "if FROM > 20 {\nreturn\n}\n", "if i > 0 {\nARRAY.Set(TO, FROM/2)\n}\n",
			"for g := range 2 {\nARRAY.Set(LAYER, ARRAY.Get(MIRROR))\n}\n", "ARRAY.Set(TO, weights[int(FROM)&1])\n"))
	}
	if s.dims == 3 {
		return "par.For2(par.Block2(w, n, n), func(i, j int) {\n" + body + "})\n"
	}
	return "par.For(" + s.Word("par.Block(w, n)", "par.Block(w, n).Slice(1, n-1)", "par.Cyclic(w, n)") + ", func(i int) {\n" + body + "})\n"
}

// boundary sets one side of an array from elements inside it, in a block over that side, or several.
func (s *stepper) boundary() string {
	if s.dims > 1 && s.Percent(50) {
		return s.walls()
	}
	a, side, at := s.array(), s.IntN(s.dims), wallsAndSources[s.IntN(4)]
	index := func(on string) string {
		return s.each(func(axis int) string { return map[bool]string{true: on, false: axisNames[axis]}[axis == side] })
	}
	bounds := s.each(func(axis int) string {
		return map[bool]string{true: at[0] + ", " + at[0] + "+1", false: "0, n"}[axis == side]
	})
	return s.block(a+".Domain().Slice("+bounds+")", fmt.Sprintf("%s.Set(%s, %[1]s.Get(%[3]s))\n", a, index(s.Word(at[0], axisNames[side], axisNames[side])), index(at[1])))
}
