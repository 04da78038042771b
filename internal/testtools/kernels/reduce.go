package kernels

import (
	"fmt"

	"github.com/commopt/commopt/internal/testtools/dice"
)

// floatSum is the feature of a kernel whose plain twin rounds a sum differently.
const floatSum = "float-sum"

// reduce puts x into a reducer, and returns the lines that take the result after the
// block. place numbers the threads in their order.
func (g *generator) reduce(x, place string) (after []string) {
	g.feature("reducer")
	x = g.ordered(x)
	number := g.number
	if !g.isOrdered() {
		number = "float64"
	}
	// The twin's variable starts afresh in each step.
	reducer := func(constructor, element, start, put, fold, result string) {
		if g.form == parallel {
			g.declare("total := par.New%s[%s](w)", constructor, element)
			g.line("%s", put)
			result = "total.Take()"
		} else {
			g.body = append([]string{start}, g.body...)
			g.line("%s", fold)
		}
		g.declare("var totals [kit.Steps]%s", element)
		g.results = append(g.results, `t.Keep("totals", totals[:])`)
		after = append(after, "totals[step] = "+result)
	}
	least, greatest := number+"(math.Inf(-1))", number+"(math.Inf(1))"
	if g.isInteger() {
		least, greatest = fmt.Sprintf("%s(math.MinI%s)", number, number[1:]), fmt.Sprintf("%s(math.MaxI%s)", number, number[1:])
	}
	g.oneOf(
		option{dice.When(g.isInteger(), 4), func() {
			reducer("Sum", number, "var total "+number, "total.Put("+x+")", "total += "+x, "total")
		}},
		option{dice.When(!g.isInteger(), 4), func() {
			g.feature(floatSum)
			term := convert(x+"*"+x, number, "float64")
			if g.form == exact {
				reducer("Sum", "float64", "var total kit.ExactSum", "", "total.Add("+term+")", "total.Rounded()")
			} else {
				reducer("Sum", "float64", "var total float64", "total.Put("+term+")", "total += "+term, "total")
			}
		}},
		option{2, func() {
			reducer("Max", number, "total := "+least, "total.Put("+x+")", "total = max(total, "+x+")", "total")
		}},
		option{1, func() {
			reducer("Min", number, "total := "+greatest, "total.Put("+x+")", "total = min(total, "+x+")", "total")
		}},
		option{1, func() {
			g.feature("branch")
			test := fmt.Sprintf("if %s > %s {\n", x, g.typical())
			reducer("Sum", "int", "var total int", test+"total.Put(1)\n}", test+"total++\n}", "total")
		}},
		option{1, func() {
			// The test keeps out NaN and zeros, for which > would not do.
			g.feature("arg-max")
			reducer("ArgMax", number, "at, total := -1, "+least,
				fmt.Sprintf("if %s > 0 {\ntotal.Put(%s, %[1]s)\n}", x, place),
				fmt.Sprintf("if %s > 0 && %[1]s > total {\nat, total = %s, %[1]s\n}", x, place), "")
			g.declare("var places [kit.Steps]int")
			g.results = append(g.results, `t.Keep("places", places[:])`)
			after = []string{"places[step], totals[step] = " + g.either("total.Take()", "at, total")}
		}},
	)
	return after
}
