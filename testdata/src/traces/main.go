// Traces prints how some jobs fail in helpers. The comments of a job number the lines that
// its report must name, from the innermost call outwards.
package main

import (
	"errors"
	"fmt"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/testdata/src/traces/grid"
)

const n = 12

func at(a *par.Array[int], i int) int {
	return a.Get(i) // halo 1, nested 1, callback 1, gather 1
}

func sides(a *par.Array[int], i, far int) int {
	left := at(a, max(i-1, 0))
	right := at(a, min(i+1, n-1)+far) // nested 2
	return left + right
}

func positive(w *par.World, a *par.Array[int], i, v int) {
	if v < 0 {
		w.Fail(errors.New("negative")) // fail 1
	}
	a.Set(i, v)
}

func counted(a *par.Array[int], i, by int) {
	defer par.Add(a.At(i), 1)
	a.Set(i, n/by) // deferring 1
}

func around(a *par.Array[int], i, far int) int {
	return a.Get(i) +
		a.Get(max(i-1, 0)) +
		a.Get(i+far) + // lines 1
		a.Get(i)
}

func main() {
	try := func(name string, block func(w *par.World, d par.Domain, a *par.Array[int])) {
		err := par.Run(3, func(w *par.World) error {
			d := par.Block(w, n)
			block(w, d, par.NewArray[int](d))
			return nil
		})
		fmt.Printf("%s: %s\n\n", name, err)
	}
	try("halo", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			l := at(a, max(i-1, 0))
			r := at(a, i+1) // halo 2
			a.Set(i, l+r)
		})
	})
	try("nested", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			near := sides(a, i, 0)
			far := sides(a, i, i*i/100) // nested 3
			a.Set(i, near+far)
		})
	})
	try("gather", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			l := at(a, i*i%n)
			r := at(a, i*i) // gather 2
			a.Set(i, l+r)
		})
	})
	try("divide", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			p := grid.Ratio(a, i, i+1)
			q := grid.Ratio(a, i, i-4) // divide 3
			a.Set(i, p+q)
		})
	})
	try("callback", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			grid.Store(a, i, func(j int) int { // callback 4
				return at(a, j*j) // callback 2
			})
		})
	})
	try("fail", func(w *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			positive(w, a, i, i)
			positive(w, a, i, 10-i) // fail 2
		})
	})
	try("deferring", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			counted(a, i, i+1)
			counted(a, i, i-4) // deferring 2
		})
	})
	try("accessor", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		var missing *grid.Scale
		par.For(d, func(i int) {
			missing.Apply(a, i) // accessor 2
		})
	})
	try("lines", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			a.Set(i, around(a, i, 0)+
				around(a, i, 1)) // lines 2
		})
	})
	try("value", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		table := make([]int, n-1)
		par.For(d, func(i int) {
			a.Set(i,
				a.Get(i)+table[i]+ // value 1
					table[0])
		})
	})
	try("test", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			if a.Get(i) == 0 &&
				n/(i-4) > 0 { // test 1
				a.Set(i, 1)
			}
		})
	})
	try("argument", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			a.Set(i, max(a.Get(i),
				a.Get(i)*a.Get(i)+
					a.Get(i*i%n),
				a.Get(i+1))) // argument 1
		})
	})
	try("header", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			for k := 0; k < n/(i+1) &&
				n/(i-4) != k; k++ { // header 1
				a.Set(i, k)
			}
		})
	})
	try("post", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			for k := 0; k < 1; k += n/(i+1) +
				n/(i-4)*(i-4) { // post 1
				a.Set(i, k)
			}
		})
	})
	try("update", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			par.Add(a.At(i+1), // update 1
				n/(i+1))
		})
	})
	try("store", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			a.Set(2*i, // store 1
				n/(i+1))
		})
	})
	// Printing data is no access to it.
	try("printing", func(w *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			if a.Set(i, len(a.String()+d.String())); i == 5 {
				panic(fmt.Sprint(a, d)) // printing 1
			}
		})
	})
}
