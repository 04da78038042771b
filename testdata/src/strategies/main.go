// Strategies has a block for each way that data can travel.
package main

import "github.com/commopt/commopt/runtime/par"

const n = 16

var knight = [][2]int{{1, 2}, {2, 1}, {-1, -2}}

func wrap(i int) int {
	if i < 0 {
		return i + n
	}
	return i % n
}

func line(w *par.World, d par.Domain) {
	a, b, next := par.NewArray[int](d), par.NewArray[int](d), par.NewArray[int](d)
	par.For(d, func(i int) {
		a.Set(i, i*i)
		next.Set(i, (5*i+3)%n)
	})
	order := []int{3, 1, 2}
	order[0]--
	for bit := 1; bit < n; bit *= 2 {
		par.For(d, func(i int) {
			a.Set(i, a.Get(wrap(i-1))+a.Get((i+1)%n)-a.Get(i^bit)) // want `arc \d+: push a,`
		})
		par.For(d, func(i int) {
			par.Add(b.At(i), a.Get(bit)) // want `broadcast a,`
		})
		par.For(d, func(i int) {
			par.Add(b.At(i), a.Get(next.Get(next.Get(i)))) // want `schedule next,` `schedule a,`
		})
		par.For(d, func(i int) {
			par.Max(a.At(i), b.Get(i*order[i%3]%n)%1000) // want `gather b,`
		})
	}
	par.For(d, func(i int) {
		for hops, at := 0, i; hops < i; hops++ {
			at = next.Get(at)    // want `rounds next,`
			par.Add(b.At(at), 1) // want `scatter b`
		}
	})

	coarse, rows := par.NewArray[int](par.Block(w, n/2)), par.NewLists[int](d)
	par.For(coarse.Domain(), func(i int) {
		coarse.Set(i, b.Get(2*i)+b.Get(2*i+1)) // want `push b,`
		rows.Append(i*i%n, i)                  // want `scatter rows`
	})
	par.For(coarse.Domain(), func(i int) {
		par.Add(b.At((2*i+1)%n), coarse.Get(i)) // want `scatter b`
	})
	var optional *par.Array[int]
	for range 2 {
		par.For(d.Slice(1, n), func(i int) {
			if optional != nil {
				par.Add(b.At(i), optional.Get(i)-optional.Get(i-1)) // want `push optional,`
			}
		})
		optional = a
	}
	total := par.NewSum[int](w)
	par.For(d, func(i int) {
		for _, j := range rows.Row(i) {
			total.Put(len(rows.Row(j)) * coarse.Get(i/2)) // want `schedule rows,` `push coarse,`
		}
	})
	w.Printf("%v %v %v\n", a.Gather(), b.Gather(), total.Take())
}

func grids(w *par.World) {
	m, faces := par.NewArray2[int](par.Block2(w, n, n)), par.NewArray2[int](par.Block2(w, n+1, n))
	par.For2(faces.Domain(), func(i, j int) {
		faces.Set(i, j, i-3*j)
		// The grid has one row less than its faces.
		if i < n {
			m.Set(i, j, i+j*j)
		}
	})
	par.For2(m.Domain(), func(i, j int) {
		sum := faces.Get(i, j) + m.Get(j, i) // want `push m,`
		for _, move := range knight {
			sum += m.Get(wrap(i+move[0]), wrap(j+move[1]))
		}
		m.Set(i, j, sum)
	})
	par.For2(m.Domain().Slice(0, 1, 0, n), func(_, j int) {
		m.Set(n-1, j, j) // want `scatter m`
	})
	cube := par.NewArray3[int](par.Block3(w, 5, 6, 7))
	par.For3(cube.Domain(), func(i, j, k int) {
		cube.Set(i, j, k, m.Get(i, k)) // want `broadcast m,`
		w.Sync()
		if k >= 2 && i < 4 {
			cube.Set(i, j, k, cube.Get(i, j, k-2)-cube.Get(i+1, j, k)) // want `push cube,`
		}
	})
	w.Printf("%v\n%v\n", m.Gather(), cube.Gather())
}

func main() {
	par.Main(func(w *par.World) error {
		line(w, par.Block(w, n))
		line(w, par.Cyclic(w, n))
		line(w, par.BlockCyclic(w, n, 3))
		grids(w)
		return nil
	})
}
