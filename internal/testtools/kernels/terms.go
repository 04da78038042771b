package kernels

import (
	"fmt"
	"strings"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// term writes statements that change x by what the thread reads or computes.
func (k *grid) term() {
	k.oneOf(
		option{12, k.star},
		option{dice.When(len(k.long) > 1, 3), k.corners},
		option{5, k.starLoop},
		option{7, k.boxLoop},
		option{2, k.window},
		option{2, k.offsetTable},
		option{dice.When(k.isOrdered(), 4), k.limiter},
		option{5, k.pointwise},
		option{3, k.strided},
		option{3, k.halved},
		option{dice.When(k.dims > 1, 3), k.transposed},
		option{3, k.flattened},
		option{2, k.antiDiagonal},
		option{3, k.separable},
		option{4, k.basis},
		option{3, k.polynomial},
		option{dice.When(k.isFloat(), 2), k.iteration},
		option{dice.When(k.thin >= 0, 15), k.components},
	)
}

// accumulator declares a sum, which the function that it returns adds to x.
func (k *grid) accumulator() (name string, finish func()) {
	name = k.name("s")
	k.line("var %s %s", name, k.number)
	return name, func() { k.line("x += %s", k.damped(name)) }
}

// neighbours adds up elements of u: in one expression, unless they need guards.
func (k *grid) neighbours(all []map[int]string) {
	k.feature("stencil")
	if k.edge == guarded {
		s, finish := k.accumulator()
		for _, offsets := range all {
			k.atNeighbour(offsets, func(at []string) { k.line("%s += %s", s, k.value(k.u, at...)) })
		}
		finish()
		return
	}
	var values []string
	for _, offsets := range all {
		at, _ := k.near(offsets)
		values = append(values, k.value(k.u, at...))
	}
	k.line("x += %s", k.damped(fmt.Sprintf("%s - %d*x", strings.Join(values, " + "), len(values))))
}

func (k *grid) star() {
	var all []map[int]string
	for _, axis := range k.long {
		for r := 1; r <= k.radius; r++ {
			all = append(all, along(axis, -r), along(axis, r))
		}
	}
	k.neighbours(all)
}

func (k *grid) corners() {
	a, b := k.long[0], k.long[len(k.long)-1]
	k.neighbours([]map[int]string{{a: "-1", b: "-1"}, {a: "-1", b: "+1"}, {a: "+1", b: "-1"}, {a: "+1", b: "+1"}})
}

func (k *grid) starLoop() {
	k.feature("stencil", "weights")
	r := k.bound("r", k.radius)
	weights := k.slice("weights", r+"+1")
	s, finish := k.accumulator()
	k.line("for p := 1; p <= %s; p++ {", r)
	for _, axis := range k.long {
		for _, offset := range []string{"-p", "+p"} {
			k.atNeighbour(map[int]string{axis: offset}, func(at []string) { k.line("%s += %s[p] * %s", s, weights, k.value(k.u, at...)) })
		}
	}
	k.line("}")
	finish()
	k.work += k.radius
}

func (k *grid) boxLoop() {
	k.feature("stencil")
	radius := min(k.radius, 4-len(k.long))
	r := k.bound("r", radius)
	s, finish := k.accumulator()
	offsets, trips := map[int]string{}, 1
	var places, widths []string
	for depth, axis := range k.long {
		p := []string{"p", "q", "o"}[depth]
		k.line("for %s := -%s; %[1]s <= %[2]s; %[1]s++ {", p, r)
		offsets[axis], trips = "+"+p, trips*(2*radius+1)
		places, widths = append(places, p+"+"+r), append(widths, "2*"+r+"+1")
	}
	k.atNeighbour(offsets, func(at []string) {
		v := k.value(k.u, at...)
		k.oneOf(
			option{2, func() { k.line("%s += %s", s, v) }},
			option{4, func() {
				k.feature("weights")
				k.line("%s += %s[%s] * %s", s, k.slice("weights", volume(widths)), flat(places, widths), v)
			}},
			option{dice.When(k.isOrdered(), 1), func() {
				k.feature("min-max")
				k.line("%s = max(%[1]s, %s)", s, v)
			}},
			option{1, func() {
				k.feature("branch")
				k.line("if y := %s; %s > %s {\n%s += y\n}", v, k.ordered("y"), k.ordered("x"), s)
			}},
		)
	})
	k.line("%s", strings.TrimSpace(strings.Repeat("}\n", len(k.long))))
	finish()
	k.work += trips / 4
}

// window loops over indices, not offsets, and its bounds keep it in range.
func (k *grid) window() {
	k.feature("clamped-bounds")
	radius := 2 + k.IntN(7)
	axis, r := k.longAxis(), k.bound("r", radius)
	s, finish := k.accumulator()
	k.line("for p := max(%s-%s, 0); p < min(%[1]s+%[2]s+1, %[3]s); p++ {\n%s += %s\n}",
		k.index[axis], r, k.extents[axis], s, k.value(k.u, with(k.index, axis, "p")...))
	finish()
	k.work += radius / 2
}

// offsetTable takes its directions from Go arrays, as a lattice method does.
func (k *grid) offsetTable() {
	k.feature("offset-table")
	offsets := map[int]string{}
	for depth, axis := range k.long {
		table := k.name("d" + k.index[axis])
		k.declare("%s := [...]int{%s}", table, []string{"1, 0, -1, 0, 1", "0, 1, 0, -1, 1", "0, 0, 1, -1, -1"}[depth])
		offsets[axis] = "+" + table + "[p]"
	}
	s, finish := k.accumulator()
	k.line("for p := range 5 {")
	k.atNeighbour(offsets, func(at []string) { k.line("%s += %s", s, k.value(k.u, at...)) })
	k.line("}")
	finish()
}

func (k *grid) limiter() {
	k.feature("stencil", "min-max")
	axis, left, right := k.longAxis(), k.name("left"), k.name("right")
	k.line("var %s, %s %s", left, right, k.number)
	k.atNeighbour(along(axis, -1), func(at []string) { k.line("%s = x - %s", left, k.value(k.u, at...)) })
	k.atNeighbour(along(axis, 1), func(at []string) { k.line("%s = %s - x", right, k.value(k.u, at...)) })
	k.line("x += max(min(%s, %s), 0) + min(max(%[1]s, %[2]s), 0)", left, right)
}

func (k *grid) pointwise() {
	k.feature("pointwise")
	y := k.value(k.other(k.extents...), k.index...)
	call := func(function, argument string) string {
		k.feature("math")
		return convert("math."+function+"("+convert(argument, k.number, "float64")+")", "float64", k.number)
	}
	k.oneOf(
		option{3, func() { k.line("x = %s*x + %s", k.coefficient(), y) }},
		option{2, func() { k.line("x = x * %s / (%s + 2)", k.coefficient(), y) }},
		option{dice.When(k.isFloat(), 3), func() { k.line("x = %s", call("Sqrt", "x*x + "+y)) }},
		option{dice.When(k.isFloat(), 3), func() { k.line("x += %s", call(k.Word("Abs", "Abs", "Floor", "Exp", "Sin"), "-"+y)) }},
		option{dice.When(k.isInteger(), 5), func() { k.line(k.Word("x = (x*31 + %s) %% 1009", "x = (x ^ x>>3 + %s) & 255"), y) }},
		option{2, func() { k.line("x += %s * %s", y, operand(convert(k.index[k.longAxis()]+"%8", "int", k.number))) }},
	)
}

func (k *grid) strided() {
	k.feature("strided")
	fine, first := k.extents, k.index
	for _, axis := range k.long {
		fine, first = with(fine, axis, "2*"+k.extents[axis]), with(first, axis, "2*"+k.index[axis])
	}
	a := k.other(fine...)
	values := []string{k.value(a, first...)}
	for _, axis := range k.long {
		values = append(values, k.value(a, with(first, axis, first[axis]+"+1")...))
	}
	k.line("x += %s", k.damped(strings.Join(values, " + ")))
	k.work += len(k.long)
}

func (k *grid) halved() {
	k.feature("halved")
	coarse, low, high, half := k.extents, k.index, k.index, k.Word("/2", "/2", ">>1")
	for _, axis := range k.long {
		i := k.index[axis]
		coarse, low, high = with(coarse, axis, k.extents[axis]+"/2+1"), with(low, axis, i+half), with(high, axis, "("+i+"+1)"+half)
	}
	a := k.other(coarse...)
	k.line("x += %s", k.damped(k.value(a, low...)+" + "+k.value(a, high...)))
}

func (k *grid) transposed() {
	k.feature("transposed")
	k.line("x += %s", k.value(k.other(reversed(k.extents)...), reversed(k.index)...))
}

// flattened reads a 1-D array that stands for one of more dimensions.
func (k *grid) flattened() {
	k.feature("flat")
	if k.dims > 1 {
		k.line("x += %s", k.value(k.other(volume(k.extents)), flat(k.index, k.extents)))
		return
	}
	width := 2 + k.IntN(7)
	m := k.bound("m", width)
	s, finish := k.accumulator()
	k.line("for p := range %s {\n%s += %s\n}", m, s, k.value(k.other("n0*"+m), k.Word("i*"+m+"+p", "p*n0+i")))
	finish()
	k.work += width / 2
}

func (k *grid) antiDiagonal() {
	k.feature("anti-diagonal")
	if axis := k.longAxis(); k.dims == 1 || k.Percent(30) {
		k.line("x -= %s", k.damped(k.value(k.u, with(k.index, axis, k.extents[axis]+"-1-"+k.index[axis])...)))
		return
	}
	k.line("x += %s", k.value(k.other("n0+n1"), k.Word("i+j", "i-j+n1")))
}

// separable reads a coefficient that depends on one index only.
func (k *grid) separable() {
	axis := k.IntN(k.dims)
	i, n := k.index[axis], k.extents[axis]
	k.oneOf(
		option{1, func() {
			k.feature("weights")
			k.line("x *= %s[%s]", k.slice("metric", n), i)
		}},
		option{1, func() {
			k.feature("broadcast")
			k.line("x *= %s", k.value(k.other(n), i))
		}},
		option{1, func() {
			k.feature("broadcast")
			k.line("x -= %s", k.damped(k.value(k.u, with(k.index, axis, k.Word("0", n+"-1"))...)))
		}},
	)
}

func (k *grid) basis() {
	count := 2 + k.IntN(7)
	m := k.parameter("m", count)
	fields, weights := k.arrays("fields", m, k.extents), k.slice("weights", m)
	field := array{fields + "[q]", k.number, k.extents}
	switch k.IntN(3) {
	case 0:
		k.line("for q := range %s {", m)
	case 1:
		k.line("for q := range %s {", fields)
	default:
		k.line("for q, f := range %s {", fields)
		field.name = "f"
	}
	add := func(at []string) { k.line("x += %s[q] * %s", weights, k.value(field, at...)) }
	if k.Percent(30) {
		k.atNeighbour(along(k.longAxis(), 1), add)
	} else {
		add(k.index)
	}
	k.line("}")
	k.work += count / 2
}

func (k *grid) polynomial() {
	k.feature("weights", "run-time-loop")
	degree := 3 + k.IntN(8)
	y := k.name("y")
	k.line("%s := %s", y, k.value(k.other(k.extents...), k.index...))
	s, finish := k.accumulator()
	k.line("for _, c := range %s {\n%s = %s*%s + c\n}", k.slice("series", fmt.Sprint(degree)), s, k.damped(s), y)
	finish()
	k.work += degree / 3
}

// iteration is a loop whose trips differ between threads.
func (k *grid) iteration() {
	k.feature("data-dependent-loop")
	y, root := k.name("y"), k.name("root")
	k.line("%s, %s := 1+x*x, %s(1)", y, root, k.number)
	k.line("for range 12 {\nchange := 0.5 * (%s/%s - %[2]s)\n%[2]s += change\nif change*change < 1e-6 {\nbreak\n}\n}\nx = %[2]s", y, root)
	k.work += 4
}

// components reads along the thin axis, which holds a vector.
func (k *grid) components() {
	c := k.index[k.thin]
	if k.Percent(50) {
		k.feature("wrapped")
		k.line("x += %s", k.damped(k.value(k.u, with(k.index, k.thin, "("+c+"+1)%3")...)+" - "+k.value(k.u, with(k.index, k.thin, "("+c+"+2)%3")...)))
		return
	}
	k.feature("constant-loop", "weights")
	s, finish := k.accumulator()
	k.line("for p := range 3 {\n%s += %s[3*%s+p] * %s\n}", s, k.slice("rotation", "9"), c, k.value(k.u, with(k.index, k.thin, "p")...))
	finish()
}
