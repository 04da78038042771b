package kernels

import (
	"fmt"
	"slices"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// lines gives each thread a row, a column or a pencil of an array.
func (g *generator) lines() {
	extents := g.shape([]int{2, 2, 2, 3}[g.IntN(4)], true)
	axis := g.IntN(g.dims)
	if g.thin >= 0 {
		axis = g.thin
	}
	if g.Percent(25) && g.thin < 0 {
		axis = g.dims - 1
	}
	if axis == g.dims-1 {
		g.feature("row")
	} else {
		g.feature("column")
	}
	n, across := extents[axis], slices.Delete(slices.Clone(extents), axis, axis+1)
	thread := indexNames[:len(across)]
	at := func(p string) []string { return slices.Insert(slices.Clone(thread), axis, p) }

	domain := ""
	if g.dims == 2 && g.Percent(60) { // each line whole on its thread's rank
		sides := slices.Insert([]string{g.domain(across...)}, axis, "par.Cuts(w, "+n+")")
		domain = g.domainOf("par.Product(" + list(sides) + ")")
	} else {
		domain = g.domain(extents...)
	}
	matrix := func(stem string) array { return g.arrayOver(domain, "Smooth", stem, g.number, extents) }
	u := matrix("u")
	g.keep(u)
	loop := func(head string, body func()) {
		g.line("for %s {", head)
		body()
		g.line("}")
	}
	all := "p := range " + n
	var after []string
	g.block(across, whole(across...), func() {
		g.oneOf(
			option{3, func() { // a recurrence
				g.feature("in-place", "own-writes")
				loop("p := 1; p < "+n+"; p++", func() { g.set(u, at("p"), g.get(u, at("p")...)+" + "+g.damped(g.get(u, at("p-1")...))) })
			}},
			option{3, func() { // down and back, as in a tridiagonal solve
				g.feature("in-place", "own-writes")
				c := matrix("c")
				loop("p := 1; p < "+n+"; p++", func() {
					g.set(u, at("p"), fmt.Sprintf("(%s - %s) / (%s + 2)", g.get(u, at("p")...), g.damped(g.get(u, at("p-1")...)), g.get(c, at("p")...)))
				})
				loop("p := "+n+" - 2; p >= 0; p--", func() { g.combine("Add", u, at("p"), g.damped(g.get(c, at("p")...)+" * "+g.get(u, at("p+1")...))) })
			}},
			option{2, func() { // centring
				g.feature("in-place")
				g.line("var s %s", g.number)
				loop(all, func() { g.line("s += %s", g.get(u, at("p")...)) })
				g.line("s /= %s", convert("2*"+n, "int", g.number))
				loop(all, func() { g.set(u, at("p"), g.get(u, at("p")...)+" - s") })
			}},
			option{1, func() { // reversing
				g.feature("in-place", "anti-diagonal")
				loop("p := range "+n+"/2", func() {
					g.line("a, b := %s, %s", g.get(u, at("p")...), g.get(u, at(n+"-1-p")...))
					g.set(u, at("p"), "b")
					g.set(u, at(n+"-1-p"), "a + 1")
				})
			}},
			option{2, func() { // a filter, into another array
				g.feature("in-place")
				v := matrix("v")
				g.keep(v)
				g.line("var s %s", g.number)
				loop(all, func() {
					g.line("s = %s + %s", g.damped("s"), g.get(u, at("p")...))
					g.set(v, at("p"), "s")
				})
			}},
			option{4, func() { // a product with a vector
				g.feature("contraction")
				out, factor := g.array("out", g.number, across...), ""
				g.keep(out)
				if g.Percent(50) {
					factor = g.get(g.array("a", g.number, n), "p")
				} else {
					g.feature("weights")
					factor = g.slice("weights", n) + "[p]"
				}
				if g.thin < 0 && g.Percent(25) {
					g.feature("triangular")
					all = "p := range min(i+1, " + n + ")"
				}
				g.line("var s %s", g.number)
				loop(all, func() { g.line("s += %s * %s", g.get(u, at("p")...), factor) })
				g.set(out, thread, "s")
				if g.Percent(30) {
					after = g.reduce("s", flat(thread, across))
				}
			}},
		)
	})
	g.body = append(g.body, after...)
}

// tiles gives each thread a small square or segment of an array.
func (g *generator) tiles() {
	g.feature("tile")
	extents := g.shape(1+g.IntN(2), false)
	side := []int{2, 4, 8}[g.IntN(3)]
	b := g.bound("b", side)
	fine := each(extents, func(n string) string { return n + "*" + b })
	u := g.array("u", g.number, fine...)
	g.keep(u)
	var at []string
	for axis := range extents {
		g.work *= side
		at = append(at, indexNames[axis]+"*"+b+"+"+[]string{"p", "q"}[axis])
	}
	overTile := func(body func()) {
		for _, p := range []string{"p", "q"}[:g.dims] {
			g.line("for %s := range %s {", p, b)
		}
		body()
		for range g.dims {
			g.line("}")
		}
	}
	g.block(extents, whole(extents...), func() {
		g.line("var s %s", g.number)
		g.oneOf(
			option{1, func() {
				g.feature("in-place")
				overTile(func() {
					g.line("s = %s + %s", g.damped("s"), g.get(u, at...))
					g.set(u, at, "s")
				})
			}},
			option{1, func() {
				g.feature("in-place", "own-writes")
				overTile(func() {
					g.combine("Add", u, at, g.typical())
					g.line("s += %s", g.get(u, at...))
				})
				overTile(func() { g.set(u, at, g.get(u, at...)+" - "+g.damped("s")) })
			}},
			option{1, func() {
				g.feature("strided")
				out := g.array("out", g.number, extents...)
				g.keep(out)
				overTile(func() { g.line("s += %s", g.get(u, at...)) })
				g.set(out, indexNames[:g.dims], "s")
			}},
		)
	})
}

// product is a matrix product, or something of its shape.
func (g *generator) product() {
	g.feature("contraction")
	extents := g.shape(2, false)
	depth := []int{4, 16, 50}[g.IntN(3)]
	m := g.bound("m", depth)
	g.work = depth / 2
	factor := func(stem string, extents, index []string) string {
		if g.Percent(25) {
			g.feature("transposed")
			extents, index = reversed(extents), reversed(index)
		}
		return g.get(g.array(stem, g.number, extents...), index...)
	}
	a, b := factor("a", []string{"n0", m}, []string{"i", "p"}), factor("b", []string{m, "n1"}, []string{"p", "j"})
	c, own := g.array("c", g.number, extents...), indexNames[:2]
	g.keep(c)
	g.block(extents, whole(extents...), func() {
		fold := func(statement string) {
			g.line("s := %s\nfor p := range %s {\n%s\n}", g.get(c, own...), m, statement)
			g.set(c, own, "s")
		}
		g.oneOf(
			option{4, func() { fold("s += " + a + " * " + b) }},
			option{1, func() { fold("gap := " + a + " - " + b + "\ns += gap * gap") }},
			option{dice.When(g.isOrdered(), 1), func() {
				g.feature("min-max")
				fold("s = min(s, " + a + "+" + b + ")")
			}},
			option{1, func() {
				g.line("for p := range %s {", m)
				g.combine("Add", c, own, a+" * "+b)
				g.line("}")
			}},
		)
	})
}

// elimination updates what is left of a matrix by a row and a column. No domain comes twice.
func (g *generator) elimination() {
	g.feature("shrinking", "broadcast")
	extents := g.shape(2, false)
	u := g.array("u", g.number, extents...)
	g.keep(u)
	g.work = 2
	g.line("for p := 2 * step; p < min(2*step+2, n0-1, n1-1); p++ {")
	g.block(extents, box{{"p+1", "n0"}, {"p+1", "n1"}}, func() {
		own, column, row := indexNames[:2], g.get(u, "i", "p"), g.get(u, "p", "j")
		g.oneOf(
			option{2, func() { g.set(u, own, g.get(u, own...)+" - "+g.damped(column+" * "+row)) }},
			option{1, func() { g.combine("Add", u, own, "-"+g.damped(column+" * "+row)) }},
			option{dice.When(g.isOrdered(), 1), func() {
				g.feature("branch")
				g.line("if via := %s; via < %s {", g.damped(column+" + "+row), g.get(u, own...))
				g.set(u, own, "via")
				g.line("}")
			}},
		)
	})
	g.line("}")
}

// colours relaxes the red elements in place, and then the black ones.
func (g *generator) colours() {
	g.feature("colours", "stencil", "one-array")
	extents := g.shape(1+g.IntN(3), false)
	u, f, own := g.array("u", g.number, extents...), g.array("f", g.number, extents...), indexNames[:g.dims]
	g.keep(u)
	var inside box
	parity, sum := "colour", g.get(f, own...)
	for axis, n := range extents {
		inside = append(inside, [2]string{"1", n + "-1"})
		parity += "+" + own[axis]
		sum += " + " + g.get(u, with(own, axis, own[axis]+"-1")...) + " + " + g.get(u, with(own, axis, own[axis]+"+1")...)
	}
	g.line("for colour := range 2 {")
	g.block(extents, inside, func() {
		g.line("if (%s)%s != 0 {\n%s\n}", parity, g.Word("%2", "&1"), g.leave())
		g.set(u, own, g.damped(sum))
	})
	g.line("}")
}

// wavefront fills anti-diagonals of a table in turn, and keeps the last three.
func (g *generator) wavefront() {
	g.feature("anti-diagonal", "shrinking")
	extents := g.shape(1, false)
	vector := func(stem string) array { return g.array(stem, g.number, extents...) }
	next, last, older, a, b := vector("next"), vector("last"), vector("older"), vector("a"), vector("b")
	g.keep(last)
	g.keep(older)
	g.work = 4
	g.line("for diagonal := n0 + 4*step; diagonal < min(n0+4*step+4, 2*n0-2); diagonal++ {")
	g.block(extents, box{{"diagonal-n0+1", "n0"}}, func() {
		g.line("x := %s + %s*%s", g.get(older, "i-1"), g.get(a, "i"), g.get(b, "diagonal-i"))
		if g.isOrdered() {
			g.feature("min-max")
			g.line("x = max(x, %s-1, %s-1, 0)", g.get(last, "i-1"), g.get(last, "i"))
		} else {
			g.line("x += %s", g.damped(g.get(last, "i-1")+" + "+g.get(last, "i")))
		}
		g.set(next, indexNames[:1], "x")
	})
	g.line("older, last, next = last, next, older\n}")
}
