// Batched has blocks that are not compiled, and are right all the same.
package main

import (
	"slices"

	"github.com/commopt/commopt/runtime/par"
)

func depth(parent *par.Array[int], v int) int {
	if p := parent.Get(v); p != v {
		return 1 + depth(parent, p)
	}
	return 0
}

type solver struct{ rhs func(i int) int }

func newSolver(a *par.Array[int], n int) solver {
	n = max(n, 1)
	return solver{func(i int) int { return a.Get(i / n) }}
}

func run(w *par.World) error {
	d := par.Block(w, 9)
	a, b := par.NewArray[int](d), par.NewArray[int](d)
	par.For(d, func(i int) { a.Set(i, i/2) })

	par.For(d, func(i int) { b.Set(i, depth(a, i)) }) // want `batched: depth is recursive, and touches distributed data; write it as a loop`

	par.For(d, func(i int) { // want `batched: a thread uses goto`
		if i == 8 {
			goto done
		}
		par.Add(b.At(i), a.Get(i+1))
	done:
	})

	par.For(d, func(i int) { // want `batched: slices.SortFunc is not in view, and calls back code that touches distributed data; write it as a loop, or read the values first`
		order := []int{i, 8 - i}
		slices.SortFunc(order, func(x, y int) int { return b.Get(x) - b.Get(y) })
		a.Set(i, order[0])
	})

	s := newSolver(a, 3)
	par.For(d, func(i int) { par.Add(b.At(i), s.rhs(i)) }) // want `batched: s.rhs touches distributed data, and is a closure from elsewhere`
	w.Printf("%v %v\n", a.Gather(), b.Gather())
	return nil
}

func main() { par.Main(run) }
