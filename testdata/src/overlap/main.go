// Overlap has requests that rise, and what stops them.
package main

import (
	"math"

	"github.com/commopt/commopt/runtime/par"
)

const n = 17

func partner(i int) int { return i * i % n }

func run(w *par.World) error {
	d := par.Block(w, n)
	a, b, c := par.NewArray[float64](d), par.NewArray[float64](d), par.NewArray[float64](d)

	// Over local work, up to the index.
	par.For(d, func(i int) {
		a.Set(i, float64(i))
		w.Sync()
		x := math.Sqrt(float64(i))
		j := partner(i)
		b.Set(i, x+a.Get(j)) // want `gather a, requested at line 23`
	})

	// Over sequential code and an unrelated block, up to the source.
	scale := math.Cbrt(n)
	par.For(d, func(i int) { c.Set(i, scale) })
	par.For(d, func(i int) { par.Add(c.At(i), b.Get(partner(i))) }) // want `gather b, requested at line 19`

	// Up to where a number in the index is set.
	shift := int(c.Get(3))
	w.Printf("%v\n", shift)
	par.For(d, func(i int) { b.Set(i, a.Get((i+shift)%n)) }) // want `push a, requested at line 33`

	// Over a Sync that has nothing to do with it.
	par.For(d.Slice(1, n), func(i int) {
		par.Add(c.At(i), 1)
		w.Sync()
		a.Set(i, b.Get(i-1)+c.Get(i-1)) // want `push b, requested at line 38` `push c, requested at line 40`
	})

	// Through an alias, the request turns out to be early, and is made again.
	slide(d, a, a)
	w.Printf("%v %v %v\n", a.Gather(), b.Gather(), c.Gather())
	return nil
}

func slide(d par.Domain, x, y *par.Array[float64]) {
	par.For(d, func(i int) { par.Add(y.At(i), 100) })
	par.For(d.Slice(1, n), func(i int) { x.Set(i, x.Get(i-1)) }) // want `push x, requested at line 50`
}

func main() { par.Main(run) }
