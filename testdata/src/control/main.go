// Control has the statements that a block is cut around.
package main

import (
	"iter"
	"slices"
	"sort"

	"github.com/commopt/commopt/runtime/par"
)

const n = 13

func around(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for d := -2; d <= 2; d++ {
			if j := i + d; j >= 0 && j < n && !yield(j) {
				return
			}
		}
	}
}

func filter(items iter.Seq[int], keep func(int) bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		for item := range items {
			if keep(item) && !yield(item) {
				return
			}
		}
	}
}

type counter struct{ calls int }

func (c *counter) next() int {
	c.calls += 5
	return c.calls % n
}

func run(w *par.World) error {
	d := par.Block(w, n)
	a, b := par.NewArray[int](d), par.NewArray[int](d)

	// All threads agree on these phases, so the loop runs once per rank.
	par.For(d, func(i int) {
		a.Set(i, i%4+1)
		w.Sync()
		for step := 1; step < n; step *= 2 {
			if i >= step {
				par.Add(a.At(i), a.Get(i-step)) // want `push a,`
			}
			w.Sync()
		}
	})

	// These they do not.
	par.For(d, func(i int) {
		for range i % 3 {
			par.Add(b.At(i), b.Get(max(i-1, 0))+1) // want `push b,`
			w.Sync()
		}
	})

	par.For(d, func(i int) {
		at := sort.Search(n, func(j int) bool { return a.Get(j) >= 2*i }) // want `rounds a,`
		par.Add(b.At(i), 10*at)
	})

	par.For(d, func(i int) {
	search:
		for j := range around(i) {
			switch v := a.Get(j); { // want `push a,`
			case v%5 == 0:
				break search
			case v%2 == 0:
				continue
			case v > 20:
				par.Add(b.At(i), 1000)
				fallthrough
			default:
				par.Add(b.At(i), v)
			}
		}
	})

	par.For(d, func(i int) {
		odd := filter(around(i), func(j int) bool { return a.Get(j)%2 == 1 }) // want `push a,`
		par.Add(b.At(i), len(slices.Collect(odd)))
	})

	// An index with side effects is computed once, and a thread sees its own update.
	par.For(d, func(i int) {
		c := counter{i}
		b.Set(i, -b.Get(i))
		first := b.Get(c.next())                                                        // want `gather b,`
		if slices.ContainsFunc([]int{1, 7}, func(j int) bool { return b.Get(j) < 0 }) { // want `rounds b,`
			return
		}
		a.Set(i, first+c.calls)
	})

	fields := [2]*par.Array[int]{a, b}
	total := par.NewSum[int](w)
	par.For(d.Slice(1, n), func(i int) {
		for q, field := range fields {
			total.Put(field.Get(i-1) << q) // want `push fields\[0\],` `push fields\[1\],`
		}
	})
	par.For(d, func(i int) {
		total.Put(fields[i%2].Get(n - 1 - i)) // want `push fields\[\.\.\.\],`
	})

	// Each thread swaps its own pair.
	par.For(d, func(i int) {
		pair := []*par.Array[int]{a, b}
		if i%3 == 0 {
			pair[0], pair[1] = pair[1], pair[0]
		}
		total.Put(pair[0].Get(i)) // want `rounds pair\[0\],`
	})

	// Writing a thread's own map does not change its row.
	links := par.NewLists[int](d)
	par.For(d, func(i int) { links.Append(i/2, i) }) // want `scatter links`
	for range 2 {
		par.For(d, func(i int) {
			seen := map[int]bool{}
			for _, j := range links.Row(i) {
				seen[a.Get(j)] = true // want `schedule a,`
			}
			total.Put(len(seen))
		})
	}
	w.Printf("%v %v %v\n", a.Gather(), b.Gather(), total.Take())
	return nil
}

func main() { par.Main(run) }
