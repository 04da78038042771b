// Failures prints how some jobs fail. A comment marks the line that each must name.
package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/commopt/commopt/runtime/par"
)

const n = 12

func neighbour(a *par.Array[int], i int) int {
	j := i + 1
	return a.Get(j) // halo: thread 11
}

func check(j int) {
	if j >= n {
		panic("no such vertex") // check: thread 4
	}
}

var errVertex = errors.New("no such vertex")

func checked(w *par.World, j int) int {
	if j >= n {
		w.Fail(errVertex) // inspected: thread 4
	}
	return j
}

// escape never returns for 4.
func escape(j int) int {
	for j == 4 {
		j = j * j % n
	}
	return j
}

func descend(j int) int {
	if j == 4 {
		return descend(j * j % n)
	}
	return j
}

func main() {
	try := func(name string, block func(w *par.World, d par.Domain, a *par.Array[int])) {
		err := par.Run(3, func(w *par.World) error {
			d := par.Block(w, n)
			block(w, d, par.NewArray[int](d))
			return nil
		})
		first, _, _ := strings.Cut(fmt.Sprint(err), "\n")
		fmt.Printf("%s: %s\n", name, first)
	}
	zero, table := 0, []int{0, 1, 2, 3, 99, 5, 6, 7, 8, 9, 10, 11}

	try("halo", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) { a.Set(i, neighbour(a, i)) })
	})
	try("gather", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			_ = a.Get(table[i]) // gather: thread 4
		})
	})
	try("index", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			j := n / (i - 7) // index: thread 7
			a.Set(i, a.Get(j*j%n))
		})
	})
	try("element", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		l := par.NewLists[int](d)
		l.SetRow(5, table)
		par.ForEach(l, func(i, j int) {
			a.Set(i, a.Get(j)) // element: element 4 of row 5
		})
	})
	// The inspector meets the bad index first, and must let the thread fail in its own way.
	try("check", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			check(table[i])
			a.Set(i, a.Get(table[i]))
		})
	})
	try("fail", func(w *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			if table[i] >= n {
				w.Fail(errVertex) // fail: thread 4
			}
			a.Set(i, a.Get(table[i]))
		})
	})
	try("inspected", func(w *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) { a.Set(i, a.Get(checked(w, table[i]))) })
	})
	try("short", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			if i == 5 {
				par.Add(a.At(i*n), 1) // short: thread 5
			}
		})
	})
	try("shift", func(w *par.World, d par.Domain, _ *par.Array[int]) {
		by := zero - 1
		par.For(d, func(int) {
			for range 1 << by { // shift: panic
				w.Sync()
			}
		})
	})
	// An inspector has none of the checks that end these loops.
	try("endless", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			sum, trips := 0, 0
			for j := i; j == 4; j = j * j % n {
				if trips++; trips > 1000 {
					panic("no end") // endless: thread 4
				}
				sum += a.Get(j)
			}
			a.Set(i, sum)
		})
	})
	try("value", func(w *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			for k := range table[i] / n << 40 {
				if a.Get(k*k&7) == 0 {
					w.Fail(errVertex) // value: thread 4
				}
			}
		})
	})
	try("bounds", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			var path [8]int
			for j, k := i, 0; j == 9; j, k = j*j%n, k+1 {
				path[k] = a.Get(j) // bounds: thread 9
			}
			a.Set(i, path[0])
		})
	})
	try("pairs", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		points := make([]bool, 1<<17)
		par.For(d.Slice(3, 4), func(i int) {
			for x := range points {
				for y := range points {
					par.Add(a.At(i), a.Get(x*y%n)*table[y]) // pairs: thread 3
				}
			}
		})
	})
	try("doubling", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d.Slice(3, 4), func(i int) {
			text := "x"
			for range 60 {
				if len(text) > 1000 {
					panic("too long") // doubling: thread 3
				}
				text += text
			}
			a.Set(i, a.Get(len(text)%n))
		})
	})
	try("search", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			sum := n / (i - 4) // search: thread 4
			a.Set(i, sum+a.Get(escape(i)))
		})
	})
	try("recursion", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		par.For(d, func(i int) {
			sum := n / (i - 4) // recursion: thread 4
			a.Set(i, sum+a.Get(descend(i)))
		})
	})
	// What no thread reaches does not fail.
	try("guarded", func(_ *par.World, d par.Domain, a *par.Array[int]) {
		var missing *struct{ b *par.Array[int] }
		par.For(d, func(i int) {
			if zero != 0 {
				a.Set(i, a.Get(i+n/zero)+missing.b.Get(table[i+n]))
			}
		})
	})
}
