package kernels

import (
	"fmt"
	"slices"
	"strings"
)

// prelude is what the kernels of a package share.
const prelude = `
type cell struct{ Rho, Mom, Energy float64 }

type pair struct{ Re, Im float32 }

type particle struct {
	Pos  float64
	Mass float32
	Kind int32
}

func wrap(i, n int) int {
	if i < 0 {
		return i + n
	}
	if i >= n {
		return i - n
	}
	return i
}

func clamp(i, n int) int {
	if i < 0 {
		return 0
	}
	if i >= n {
		return n - 1
	}
	return i
}

func mirror(i, n int) int {
	if i < 0 {
		return -i
	}
	if i >= n {
		return 2*n - 2 - i
	}
	return i
}
`

// A part is a number in an element.
type part struct{ selector, number string }

var composites = map[string][]part{
	"cell":       {{".Rho", "float64"}, {".Mom", "float64"}, {".Energy", "float64"}},
	"[3]float64": {{"[0]", "float64"}, {"[1]", "float64"}, {"[2]", "float64"}},
	"pair":       {{".Re", "float32"}, {".Im", "float32"}},
	"particle":   {{".Pos", "float64"}, {".Mass", "float32"}, {".Kind", "int32"}},
}

// An array is a distributed one in a kernel, and a flat slice in its twin.
type array struct {
	name, element string
	extents       []string
}

var (
	indexNames  = []string{"i", "j", "k"}
	extentNames = []string{"n0", "n1", "n2"}
	suffixes    = []string{1: "", 2: "2", 3: "3"} // of par's names, by dimensions
)

// shape declares the extents of the kernel's main arrays, and chooses their layout.
func (g *generator) shape(dims int, mayBeThin bool) []string {
	g.dims = dims
	g.feature(fmt.Sprint(dims, "-D"))
	if mayBeThin && dims > 1 && g.Percent(15) {
		g.thin = []int{dims - 1, dims - 1, 0}[g.IntN(3)]
		g.feature("thin")
	}
	for axis, n := range extentNames[:dims] {
		if axis == g.thin {
			g.declare("const %s = %d", n, thinExtent)
		} else {
			g.declare("%s := %s", n, g.shared(fmt.Sprintf("t.Size[%d]", axis)))
		}
	}
	if dims < 3 && g.Percent(35) {
		for range dims {
			g.layouts = append(g.layouts, g.Word("Block", "Cyclic", "BlockCyclic", "Cuts"))
		}
		g.feature(slices.DeleteFunc(slices.Clone(g.layouts), func(l string) bool { return l == "Block" })...)
	}
	return extentNames[:dims]
}

// shared makes it evident that all ranks have the same number, as they would from a flag.
func (g *generator) shared(number string) string {
	return g.either("par.Broadcast(w, "+number+")", number)
}

// parameter declares a number that is known only at run time.
func (g *generator) parameter(stem string, value int) string {
	name := g.name(stem)
	g.declare("%s := %s", name, g.shared(fmt.Sprintf("kit.Opaque(%d)", value)))
	return name
}

// bound returns the bound of an inner loop, of either kind.
func (g *generator) bound(stem string, value int) string {
	if g.Percent(50) {
		g.feature("constant-loop")
		return fmt.Sprint(value)
	}
	g.feature("run-time-loop")
	return g.parameter(stem, value)
}

func (g *generator) axisDomain(axis int, n string) string {
	if g.layouts == nil {
		return "par.Block(w, " + n + ")"
	}
	switch layout := g.layouts[axis%len(g.layouts)]; layout {
	case "BlockCyclic":
		return fmt.Sprintf("par.BlockCyclic(w, %s, %d)", n, []int{4, 16, 64}[g.seed%3])
	case "Cuts":
		return fmt.Sprintf("par.Cuts(w, %s, %s/2)", n, operand(n))
	default:
		return fmt.Sprintf("par.%s(w, %s)", layout, n)
	}
}

// domain returns the name of a domain in the kernel's layout.
func (g *generator) domain(extents ...string) string {
	switch {
	case len(extents) == 1:
		return g.domainOf(g.axisDomain(0, extents[0]))
	case len(extents) == 2 && g.layouts != nil:
		return g.domainOf(fmt.Sprintf("par.Product(%s, %s)", g.axisDomain(0, extents[0]), g.axisDomain(1, extents[1])))
	}
	return g.domainOf(fmt.Sprintf("par.Block%d(w, %s)", len(extents), list(extents)))
}

func (g *generator) domainOf(expression string) string {
	if g.domains[expression] == "" {
		g.domains[expression] = g.name("d")
		if g.form == parallel {
			g.declare("%s := %s", g.domains[expression], expression)
		}
	}
	return g.domains[expression]
}

// array declares one that is filled with smooth values.
func (g *generator) array(stem, element string, extents ...string) array {
	return g.arrayOver(g.domain(extents...), "Smooth", stem, element, extents)
}

func (g *generator) arrayOver(domain, filling, stem, element string, extents []string) array {
	a := array{g.name(stem), element, extents}
	values := fmt.Sprintf("kit.%s[%s](%s, %d)", filling, element, volume(extents), g.IntN(1000))
	if suffix := suffixes[len(extents)]; g.form == parallel {
		g.declare("%s := par.NewArray%s[%s](%s)", a.name, suffix, element, domain)
		g.declare("kit.Fill%s(%s, %s)", suffix, a.name, values)
	} else {
		g.declare("%s := %s", a.name, values)
	}
	return a
}

// arrays declares a slice of arrays, and returns its name.
func (g *generator) arrays(stem, count string, extents []string) string {
	name, domain, suffix := g.name(stem), g.domain(extents...), suffixes[len(extents)]
	values := fmt.Sprintf("kit.Smooth[%s](%s, 31*q)", g.number, volume(extents))
	g.declare("%s := make([]%s, %s)", name, g.either(fmt.Sprintf("*par.Array%s[%s]", suffix, g.number), "[]"+g.number), count)
	g.declare("for q := range %s {\n%s\n}", name, g.either(
		fmt.Sprintf("%s[q] = par.NewArray%s[%s](%s)\nkit.Fill%[2]s(%[1]s[q], %[5]s)", name, suffix, g.number, domain, values),
		name+"[q] = "+values))
	g.feature("arrays-from-slice")
	return name
}

// slice declares a Go slice, of which each rank has a copy.
func (g *generator) slice(stem, length string) string {
	name := g.name(stem)
	g.declare("%s := kit.Smooth[%s](%s, %d)", name, g.number, length, g.IntN(1000))
	return name
}

// keep makes an array part of what is compared.
func (g *generator) keep(a array) {
	g.results = append(g.results, fmt.Sprintf("t.Keep(%q, %s)", a.name, g.either(a.name+".Gather()", a.name)))
}

func (g *generator) get(a array, index ...string) string {
	if g.form == parallel {
		return fmt.Sprintf("%s.Get(%s)", a.name, list(index))
	}
	return fmt.Sprintf("%s[%s]", a.name, flat(index, a.extents))
}

// value reads an element, or a part of one, as the kernel's kind of number.
func (g *generator) value(a array, index ...string) string {
	p := part{"", a.element}
	if parts := composites[a.element]; parts != nil {
		p = parts[g.IntN(len(parts))]
	}
	return convert(g.get(a, index...)+p.selector, p.number, g.number)
}

func (g *generator) set(a array, index []string, element string) {
	if g.form == parallel {
		g.line("%s.Set(%s, %s)", a.name, list(index), element)
	} else {
		g.line("%s = %s", g.get(a, index...), element)
	}
}

// combine writes an Add, Min or Max.
func (g *generator) combine(op string, a array, index []string, x string) {
	switch element := g.get(a, index...); {
	case g.form == parallel:
		g.line("par.%s(%s.At(%s), %s)", op, a.name, list(index), x)
	case op == "Add":
		g.line("%s += %s", element, x)
	default:
		g.line("%s = %s(%[1]s, %[3]s)", element, strings.ToLower(op), x)
	}
}

// A box holds the bounds of a block's threads, a pair to an axis.
type box [][2]string

func whole(extents ...string) (b box) {
	for _, n := range extents {
		b = append(b, [2]string{"0", n})
	}
	return b
}

// block writes a block over those indices of a domain that are in b, or the twin's loops.
func (g *generator) block(extents []string, b box, body func()) {
	domain, index := g.domain(extents...), indexNames[:len(b)]
	if !slices.Equal(b, whole(extents...)) {
		var bounds []string
		for _, pair := range b {
			bounds = append(bounds, pair[:]...)
		}
		domain += ".Slice(" + list(bounds) + ")"
		g.feature("sliced")
	}
	if g.form == parallel {
		g.line("par.For%s(%s, func(%s int) {", suffixes[len(b)], domain, list(index))
	} else {
		for axis, i := range index {
			g.line("for %s := %s; %[1]s < %[3]s; %[1]s++ {", i, b[axis][0], b[axis][1])
		}
	}
	body()
	g.line("%s", g.either("})", strings.TrimSpace(strings.Repeat("}\n", len(b)))))
}

// leave ends the thread. It must not be in an inner loop.
func (g *generator) leave() string {
	g.feature("early-return")
	return g.either("return", "continue")
}

func (g *generator) isFloat() bool { return strings.HasPrefix(g.number, "float") }

func (g *generator) isInteger() bool { return strings.HasPrefix(g.number, "int") }

func (g *generator) isOrdered() bool { return g.number != "complex128" }

// ordered returns something of x that can be compared.
func (g *generator) ordered(x string) string {
	if g.isOrdered() {
		return x
	}
	return "real(" + x + ")"
}

// typical returns a constant amid the values of an array.
func (g *generator) typical() string {
	if g.isInteger() {
		return g.Word("4", "7", "11")
	}
	return g.Word("0.75", "1", "1.25")
}

func (g *generator) coefficient() string {
	switch {
	case g.isInteger():
		return g.Word("2", "3", "5")
	case !g.isOrdered() && g.Percent(50):
		return "(0.3 + 0.4i)"
	}
	return g.Word("0.1", "0.25", "0.3", "0.5")
}

// damped returns x made smaller, so that a recurrence stays finite.
func (g *generator) damped(x string) string {
	if g.isInteger() {
		return operand(x) + g.Word("/4", ">>2", "/3")
	}
	return g.Word("0.25*", "0.3*") + operand(x)
}

func convert(x, from, to string) string {
	switch {
	case from == to:
		return x
	case from == "complex128":
		return convert("real("+x+")", "float64", to)
	case to == "complex128":
		return "complex(" + convert(x, from, "float64") + ", 0)"
	}
	return to + "(" + x + ")"
}

func list(items []string) string { return strings.Join(items, ", ") }

// operand puts x in parentheses if it has an operator outside any.
func operand(x string) string {
	depth := 0
	for _, c := range x {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth == 0 && strings.ContainsRune("+-*/%<>&", c):
			return "(" + x + ")"
		}
	}
	return x
}

func volume(extents []string) string {
	return strings.Join(each(extents, operand), "*")
}

// flat returns an index's place in row-major order.
func flat(index, extents []string) string {
	place := index[0]
	for axis := 1; axis < len(index); axis++ {
		place = operand(place) + "*" + operand(extents[axis]) + "+" + index[axis]
	}
	return place
}

func each(items []string, f func(string) string) (mapped []string) {
	for _, item := range items {
		mapped = append(mapped, f(item))
	}
	return mapped
}

// with returns a copy of items that differs along one axis.
func with(items []string, axis int, item string) []string {
	items = slices.Clone(items)
	items[axis] = item
	return items
}

func reversed(items []string) []string {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

func plus(i string, offset int) string {
	if offset == 0 {
		return i
	}
	return fmt.Sprintf("%s%+d", i, offset)
}
