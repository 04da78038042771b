package fixes

import (
	"sort"

	"github.com/commopt/commopt/runtime/par"
)

func add(w *par.World, a *par.Array[float64]) (total float64, count int, running int) {
	par.For(a.Domain(), func(i int) {
		total += 2 * a.Get(i) // want `captured total`
		count++               // want `captured count`
		running += running    // want `captured running`
		w.Printf("%d\n", i)   // want `Printf in a block`
	})
	return total, count, running
}

func rows(w *par.World, l *par.Lists[int], a *par.Array[int]) {
	par.For(l.Domain(), func(i int) {
		row := l.Row(i)
		sort.Ints(row) // want `writes to a row`
		a.Set(i, row[0])
	})
	par.For(l.Domain(), func(i int) {
		row := l.Row(i)
		w.Sync()
		a.Set(i, row[0]) // want `has ended`
	})
}

func report(w *par.World, a *par.Array[int], arrays map[string]*par.Array[int]) {
	sum := par.NewReducer(w, 0.0, func(a, b float64) float64 { return a + b }) // want `adds floats`
	if w.Rank() == 0 {
		println(sum.Take(), a.Get(0), a.Get(1)) // want `Take is collective`
	}
	if w.Rank() == 0 {
		k := 3
		println(a.Get(k)) // want `Get is collective`
	}
	for name, array := range arrays {
		println(name, par.Scan(array)) // want `range over a map`
	}
}

func totalOfLines(w *par.World, a *par.Array2[int]) int {
	total := 0
	par.ForLines2(a, 0, func(j int, line []int) {
		total += line[0] // want `captured total`
	})
	return total
}
