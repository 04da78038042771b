package kernels

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// A grid is a kernel with a thread per element. The thread starts with x, its element
// of u, changes x by a few terms, and ends with an update.
type grid struct {
	*generator
	u              array
	index, extents []string
	long           []int // the axes that are not thin
	edge           edge
	radius         int
	inPlace        bool // u is updated while others read it
	target         array
}

// An edge is how a kernel keeps the indices of neighbours in range.
type edge string

const (
	interior edge = "interior" // the domain leaves out the rim
	skipped  edge = "rim-returns"
	guarded  edge = "guarded"
	wrapped  edge = "wrapped"
	clamped  edge = "clamped"
	mirrored edge = "mirrored"
)

func (g *generator) grid() {
	k := &grid{generator: g, extents: g.shape([]int{1, 1, 2, 2, 2, 3}[g.IntN(6)], true)}
	k.index, k.radius = indexNames[:g.dims], []int{1, 1, 1, 2, 2, 3}[g.IntN(6)]
	for axis := range g.dims {
		if axis != g.thin {
			k.long = append(k.long, axis)
		}
	}
	k.u = g.array("u", k.element(), k.extents...)
	k.edge = []edge{interior, interior, interior, skipped, guarded, guarded, wrapped, wrapped, clamped, clamped, mirrored}[g.IntN(11)]
	shrinks := g.Percent(8)
	k.inPlace = !shrinks && g.Percent(15)
	k.declareTarget()

	var after []string
	g.block(k.extents, k.threads(shrinks), func() {
		if k.edge == skipped {
			k.skipRim()
		}
		g.line("x := %s", g.value(k.u, k.index...))
		for range 1 + g.IntN(2) {
			k.term()
		}
		if g.Percent(35) {
			k.branch()
		}
		if g.Percent(15) {
			k.trap()
		}
		k.update()
		if g.Percent(18) {
			after = g.reduce("x", flat(k.index, k.extents))
		}
	})
	g.body = append(g.body, after...)
	if swaps := g.Percent(70); k.inPlace && g.form != parallel || !k.inPlace && swaps {
		g.line("u, v = v, u")
	}
	g.keep(k.u)
	if !k.inPlace {
		g.keep(k.target)
	}
}

func (k *grid) element() string {
	switch {
	case k.number == "float64" && k.Percent(25):
		k.feature("struct")
		return k.Word("cell", "cell", "[3]float64", "particle")
	case k.number == "float32" && k.Percent(20):
		k.feature("struct")
		return "pair"
	case k.number == "float64" && k.Percent(8):
		k.feature("mixed")
		return "float32"
	case k.isInteger() && k.Percent(25):
		k.feature("mixed")
		return "uint8"
	}
	return k.number
}

func (k *grid) declareTarget() {
	if !k.inPlace {
		k.target = k.array("v", k.u.element, k.extents...)
		return
	}
	// The twin needs a second slice. Each step sets the same elements, so the others stay equal.
	k.feature("one-array")
	if k.target = k.u; k.form != parallel {
		k.target.name = "v"
		k.declare("v := append([]%s(nil), u...)", k.u.element)
	}
}

func (k *grid) threads(shrinks bool) box {
	b := whole(k.extents...)
	for _, axis := range k.long {
		if k.edge == interior {
			b[axis] = [2]string{fmt.Sprint(k.radius), plus(k.extents[axis], -k.radius)}
		}
		if shrinks {
			k.feature("shrinking")
			b[axis][0] = fmt.Sprintf("min(%s, %s)", strings.TrimPrefix(b[axis][0]+"+step", "0+"), b[axis][1])
		}
	}
	return b
}

func (k *grid) skipRim() {
	var outside []string
	for _, axis := range k.long {
		outside = append(outside, fmt.Sprintf("%s < %d || %[1]s >= %[3]s-%[2]d", k.index[axis], k.radius, k.extents[axis]))
	}
	k.line("if %s {\n%s\n}", strings.Join(outside, " || "), k.leave())
}

func (k *grid) longAxis() int { return k.long[k.IntN(len(k.long))] }

// near returns the index of a neighbour, given its offsets by axis, and the condition
// under which it may be used, if there is one.
func (k *grid) near(offsets map[int]string) (index []string, guard string) {
	index = slices.Clone(k.index)
	var conditions []string
	for axis, n := range k.extents {
		offset, ok := offsets[axis]
		if !ok {
			continue
		}
		i := index[axis] + offset
		mayBeLow, mayBeHigh := offset[0] == '-' || !unicode.IsDigit(rune(offset[1])), offset[0] == '+'
		switch byHelper := k.seed%2 == 0; {
		case k.edge == guarded:
			if mayBeLow {
				conditions = append(conditions, i+" >= 0")
			}
			if mayBeHigh {
				conditions = append(conditions, i+" < "+n)
			}
		case k.edge == mirrored:
			i = fmt.Sprintf("mirror(%s, %s)", i, n)
		case k.edge == wrapped && byHelper:
			i = fmt.Sprintf("wrap(%s, %s)", i, n)
		case k.edge == wrapped && mayBeLow:
			i = fmt.Sprintf("(%s+%s)%%%[2]s", i, n)
		case k.edge == wrapped:
			i = fmt.Sprintf("(%s)%%%s", i, n)
		case k.edge == clamped && byHelper:
			i = fmt.Sprintf("clamp(%s, %s)", i, n)
		case k.edge == clamped:
			if mayBeLow {
				i = fmt.Sprintf("max(%s, 0)", i)
			}
			if mayBeHigh {
				i = fmt.Sprintf("min(%s, %s-1)", i, n)
			}
		}
		index[axis] = i
	}
	if k.edge != interior {
		k.feature(string(k.edge))
	}
	return index, strings.Join(conditions, " && ")
}

// atNeighbour writes statements about a neighbour, under its guard.
func (k *grid) atNeighbour(offsets map[int]string, write func(index []string)) {
	index, guard := k.near(offsets)
	if guard == "" {
		write(index)
		return
	}
	k.line("if %s {", guard)
	write(index)
	k.line("}")
}

func along(axis, offset int) map[int]string { return map[int]string{axis: fmt.Sprintf("%+d", offset)} }

// other declares a second array for a term to read, now and then of another type.
func (k *grid) other(extents ...string) array {
	element := k.number
	if k.Percent(15) {
		if element = k.Word("float32", "float64", "int32", "uint8"); element != k.number {
			k.feature("mixed")
		}
	}
	return k.array("a", element, extents...)
}

func (k *grid) branch() {
	k.feature("branch")
	x := k.ordered("x")
	k.oneOf(
		option{3, func() { k.line("if %s > %s {\nx = %s\n}", x, k.typical(), k.damped("x")) }},
		option{3, func() {
			axis, speed := k.longAxis(), k.name("speed")
			k.line("if %s := %s; %s > %s {", speed, k.value(k.other(k.extents...), k.index...), k.ordered(speed), k.typical())
			k.atNeighbour(along(axis, -1), func(at []string) { k.line("x -= %s * (x - %s)", speed, k.value(k.u, at...)) })
			k.line("} else {")
			k.atNeighbour(along(axis, 1), func(at []string) { k.line("x -= %s * (%s - x)", speed, k.value(k.u, at...)) })
			k.line("}")
		}},
		option{2, func() {
			k.line("switch %s %% 3 {\ncase 0:\nx *= %s\ncase 1:\nx += %s\ndefault:\nx = -x\n}",
				k.get(k.array("kind", "uint8", k.extents...), k.index...), k.coefficient(), k.typical())
		}},
		option{dice.When(!k.inPlace, 3), func() {
			k.line("if %s {\n%s\n}", k.get(k.array("solid", "bool", k.extents...), k.index...), k.leave())
		}},
		option{2, func() {
			k.line("if %s < %s {", x, k.typical())
			k.set(k.target, k.index, k.get(k.u, k.index...))
			k.line("%s\n}", k.leave())
		}},
		option{2, func() {
			axis := k.longAxis()
			k.line("if %s < %s/3 {\nx *= %s\n}", k.index[axis], k.extents[axis], k.coefficient())
		}},
	)
}

// trap writes what goes wrong if a lane that is masked out runs anyway, or if a
// selection does not follow Go's rules for NaN and -0.
func (k *grid) trap() {
	odd := func() string {
		k.feature("trap-nan")
		return k.get(k.arrayOver(k.domain(k.extents...), "Odd", "odd", k.number, k.extents), k.index...)
	}
	count := func() string { return k.get(k.array("count", "int", k.extents...), k.index...) }
	k.oneOf(
		option{3, func() {
			k.feature("trap-division")
			quotient := k.Word("1000/c", "(i+7)%c")
			k.line("if c := %s; c != 0 {\nx += %s\n}", count(), convert(quotient, "int", k.number))
		}},
		option{3, func() {
			k.feature("trap-index")
			k.line("if c := %s - 3; c >= 0 && c < len(%s) {\nx += %[2]s[c]\n}", count(), k.slice("table", "9"))
		}},
		option{2, func() {
			k.feature("trap-index")
			axis, far := k.longAxis(), k.parameter("far", 5)
			i := k.index[axis] + "+" + far
			k.line("if %s < %s && %s > %s {\nx -= %s\n}", i, k.extents[axis], k.ordered("x"), k.typical(), k.value(k.u, with(k.index, axis, i)...))
		}},
		option{1, func() {
			k.feature("trap-shift")
			k.line("if c := %s - 4; c >= 0 {\nx += %s\n}", count(), convert("int(1)<<c", "int", k.number))
		}},
		option{dice.When(k.isFloat(), 8), func() {
			k.line(k.Word(
				"if y := %s; y == y && y != 0 {\nx /= y\n}",
				"if y := %s; !(y > 0) {\nx = y\n}",
				"if y := %s; y <= 0 {\nx = -y\n}",
				"if y := %s; y == 0 {\nx = 1 / y\n}",
				"x = min(x*0, %s)",
				"x = max(-(x*0), %s)",
				"if y := %s; y < x {\nx = y\n}",
				"if y := %s; x > 1 {\nx = y\n} else {\nx = -(x * 0)\n}",
			), odd())
		}},
	)
}

func (k *grid) update() {
	v := k.target
	isNumber := composites[v.element] == nil
	combines := isNumber && !k.inPlace
	x := convert("x", k.number, v.element)
	k.oneOf(
		option{dice.When(isNumber, 12), func() { k.set(v, k.index, x) }},
		option{dice.When(!isNumber, 4), func() {
			var parts []string
			for _, p := range composites[v.element][1:] {
				parts = append(parts, k.get(k.u, k.index...)+p.selector+" + "+convert(k.damped("x"), k.number, p.number))
			}
			k.set(v, k.index, fmt.Sprintf("%s{x, %s}", v.element, list(parts)))
		}},
		option{dice.When(!isNumber, 3), func() {
			from := k.u
			if !k.inPlace && k.Percent(50) {
				from = v
			}
			k.line("e := %s\ne%s = x", k.get(from, k.index...), composites[v.element][0].selector)
			k.set(v, k.index, "e")
		}},
		option{dice.When(combines, 2), func() { k.combine("Add", v, k.index, x) }},
		option{dice.When(combines && k.isOrdered(), 1), func() {
			k.feature("min-max")
			k.combine(k.Word("Min", "Max"), v, k.index, x)
		}},
		option{dice.When(combines, 3), func() {
			k.feature("own-writes")
			k.combine("Add", v, k.index, x)
			k.line("if %s > %s {", k.ordered(k.value(v, k.index...)), k.typical())
			k.set(v, k.index, convert(k.damped(k.value(v, k.index...)), k.number, v.element))
			k.line("}")
			k.line("x = %s", k.value(v, k.index...))
			k.combine("Add", v, k.index, x)
		}},
		option{dice.When(combines, 4), func() {
			k.feature("flux")
			for _, axis := range k.long {
				k.atNeighbour(along(axis, 1), func(at []string) {
					flux := k.name("flux")
					k.line("%s := %s", flux, convert(k.damped(k.value(k.u, at...)+" - x"), k.number, v.element))
					k.combine("Add", v, k.index, flux)
					k.combine("Add", v, at, "-"+flux)
				})
			}
		}},
		option{dice.When(combines, 3), func() { k.updateElsewhere(x) }},
	)
}

func (k *grid) updateElsewhere(x string) {
	result := func(extents []string) array {
		a := k.array("out", k.target.element, extents...)
		k.keep(a)
		return a
	}
	axis := k.longAxis()
	i, n := k.index[axis], k.extents[axis]
	k.oneOf(
		option{dice.When(k.dims > 1, 2), func() {
			k.feature("transposed-update")
			k.set(result(reversed(k.extents)), reversed(k.index), x)
		}},
		option{2, func() {
			k.feature("strided-update")
			fine := result(with(k.extents, axis, "2*"+n))
			k.set(fine, with(k.index, axis, "2*"+i), x)
			k.set(fine, with(k.index, axis, "2*"+i+"+1"), "-"+x)
		}},
		option{1, func() {
			k.feature("halved-update")
			k.combine("Add", result(with(k.extents, axis, n+"/2+1")), with(k.index, axis, i+"/2"), x)
		}},
		option{dice.When(k.dims > 1, 1), func() {
			k.feature("flat-update")
			k.set(result([]string{volume(k.extents)}), []string{flat(k.index, k.extents)}, x)
		}},
		option{1, func() {
			k.feature("shifted-update")
			k.atNeighbour(along(axis, k.radius), func(at []string) { k.set(k.target, at, x) })
		}},
	)
}
