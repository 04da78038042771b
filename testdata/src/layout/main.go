// Layout has blocks among code that is laid out in every way, for the test of line directives.
package main

import (
	"fmt"

	"github.com/commopt/commopt/runtime/par"
)

const banner = `one
two` /* and
three */

func fill(a *par.Array[int]) { par.For(a.Domain(), func(i int) { a.Set(i, i) }); fmt.Print() }

func all(steps ...func()) int {
	for _, step := range steps {
		step()
	}
	return len(steps)
	// A comment before the brace.
}

func empty() {
	// Only a comment.
}

func main() {
	par.Main(func(w *par.World) error {
		d := par.Block(w, 8)
		a, b := par.NewArray[int](d), par.NewArray[int](d)
		fill(a) /* A comment that
		goes on. */
		count := all(
			func() { par.For(d, func(i int) { b.Set(i, a.Get(7-i)) }) },
			func() { empty() },
		) +
			all(func() { empty() })
		if count == 0 {
			par.For(d, func(i int) { b.Set(i, 0) })
		} else if len(fmt.Sprint(count)) == 1 {
			par.For(
				d,
				func(i int) {
					text := `a
b`
					if v := a.Get(i); v == 1 {
						text += banner
					} else if 8/(v+1) == 2 {
						text = fmt.Sprint(
							text,
							v,
						)
					}
					a.Set(i, len(text))
				},
			)
		}
		switch count {
		case 3:
			defer par.For(d, func(i int) { b.Set(i, 1) })
		default: // nothing
		}
		for range 2 {
			par.For(d,
				func(i int) { b.Set(i, a.Get(i)+1) })
			par.For(d, func(i int) {
				a.Set(i, b.Get(i))
			}) // last
		}
		w.Printf("%v\n", a.Gather())
		return nil /* done */
	})
}
