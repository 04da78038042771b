// Chained runs the time loop that its argument names. The tests count what it sends, and how its blocks ran.
package main

import (
	"flag"
	"os"
	"time"

	"github.com/commopt/commopt/runtime/par"
)

var (
	side  = flag.Int("n", 64, "the side of the grid")
	steps = flag.Int("steps", 48, "")
)

func run(w *par.World) error {
	n := *side
	grid := par.Block2(w, n, n)
	inside := grid.Slice(1, n-1, 1, n-1)
	u, v, total := par.NewArray2[int](grid), par.NewArray2[int](grid), par.NewSum[int](w)
	par.For2(grid, func(i, j int) { u.Set(i, j, i*j%7) })

	// Go would inline this, and then leave its vectors as calls.
	relax := func(to, from *par.Array2[int]) {
		par.For2(inside, func(i, j int) {
			to.Set(i, j, from.Get(i-1, j)+from.Get(i+1, j)-from.Get(i, j-1)+from.Get(i, j+1))
		})
	}
	switch flag.Arg(0) {
	case "plain":
		for step := range *steps {
			relax(v, u)
			par.Add(v.At(n/2, 3), step)
			u, v = v, u
		}
	case "timed":
		for range *steps {
			relax(v, u)
			u, v = v, u
			_ = time.Now()
		}
	case "tested":
		for step := range *steps {
			par.For2(grid, func(i, j int) {
				v.Set(i, j, u.Get((i+1)%n, j)-u.Get((i+n-1)%n, j)+u.Get(i, j))
				total.Put(u.Get(i, j))
			})
			if u, v = v, u; step%24 == 23 {
				w.Printf("%d\n", total.Take())
			}
		}
	case "staggered":
		flux := par.NewArray2[int](par.Block2(w, n+1, n))
		for range *steps / 2 {
			par.For2(flux.Domain().Slice(1, n, 0, n), func(i, j int) { par.Add(flux.At(i, j), u.Get(i, j)-u.Get(i-1, j)) })
			par.For2(grid, func(i, j int) { par.Add(u.At(i, j), flux.Get(i+1, j)-flux.Get(i, j)) })
		}
	case "pipelined":
		face := par.NewArray2[int](par.Block2(w, n+1, n))
		for range *steps {
			par.For2(inside, func(i, j int) {
				v.Set(i, j, u.Get(i-1, j))
				total.Put(u.Get(i, j))
			})
			sum := total.Take()
			par.For2(grid, func(i, j int) { par.Add(face.At(i, j), v.Get(i, j)) })
			par.For2(grid, func(i, j int) { u.Set(i, j, face.Get(i, j)%5) })
			w.Printf("%d %d\n", sum, u.Get(9, 9))
		}
	case "unlike":
		own := make([]int, n)
		for i := range own {
			if grid.Owner(i, 0) == w.Rank() {
				own[i] = i
			}
		}
		for range *steps {
			par.For2(inside, func(i, j int) { v.Set(i, j, u.Get(i-1, j)+u.Get(i+1, j)+own[i]) })
			u, v = v, u
		}
	case "bundled":
		z, members := par.NewArray2[int](grid), []*par.Array2[int]{par.NewArray2[int](grid), par.NewArray2[int](grid)}
		for range *steps {
			par.For2(inside, func(i, j int) {
				sum := u.Get(i-1, j) + u.Get(i+1, j) + v.Get(i-1, j) + v.Get(i+1, j)
				for _, m := range members {
					sum += m.Get(i-1, j) - m.Get(i+1, j)
				}
				z.Set(i, j, sum)
			})
			par.For2(grid, func(i, j int) {
				u.Set(i, j, z.Get(i, j))
				v.Set(i, j, z.Get(i, j)+1)
				for _, m := range members {
					m.Set(i, j, z.Get(i, j)+i)
				}
			})
		}
	case "joined":
		a, b := par.NewArray2[int](grid), par.NewArray2[int](grid)
		for range *steps {
			relax(v, u)
			relax(b, a)
			par.For2(grid, func(i, j int) {
				u.Set(i, j, (b.Get(i, j)+v.Get(i, j))%9)
				a.Set(i, j, v.Get(i, j)%7)
			})
		}
	case "species":
		now, next := []*par.Array2[int]{u}, []*par.Array2[int]{v}
		for range 5 {
			now, next = append(now, par.NewArray2[int](grid)), append(next, par.NewArray2[int](grid))
		}
		for range *steps / 6 {
			for k := range now {
				relax(next[k], now[k])
			}
			now, next = next, now
		}
	case "walled":
		line := par.Block(w, n)
		inflow := par.NewArray[int](line)
		par.For(line, func(j int) { inflow.Set(j, j%5) })
		for range *steps / 2 {
			relax(v, u)
			par.For(line, func(j int) {
				v.Set(0, j, v.Get(1, j)+inflow.Get(j))
				v.Set(n-1, j, v.Get(n-2, j))
				v.Set(j, 0, v.Get(j, 1))
				if out := v.Get(j, n-2); out > 0 {
					v.Set(j, n-1, out)
				}
			})
			u, v = v, u
		}
	case "pointers":
		// Only the owner of a source has it, and only its thread follows the pointer.
		type source struct{ power int16 }
		var own *source
		if grid.Owner(5, 5) == w.Rank() {
			own = new(source)
		}
		for range *steps {
			par.For2(inside, func(i, j int) {
				v.Set(i, j, u.Get(i-1, j)-u.Get(i+1, j))
				if i == 5 && j == 5 {
					v.Set(i, j, int(own.power))
				}
			})
			if u, v = v, u; own != nil {
				own.power++
			}
		}
	case "address":
		var level uint32
		chosen := &level
		for range *steps {
			par.For2(inside, func(i, j int) {
				if chosen == &level {
					v.Set(i, j, u.Get(i-1, j)+1)
				}
			})
			u, v, level = v, u, level+1
		}
	case "older":
		for range *steps / 4 {
			older(inside, u, v)
		}
	case "failing":
		// A tile gets to the first row of the later step before any gets to the last row of the earlier.
		table := []int{0}
		for step := range *steps {
			par.For2(inside, func(i, j int) {
				v.Set(i, j, u.Get(i-1, j)+u.Get(i+1, j))
				if step == 20 && i == n/2-9 && j == 5 || step == 21 && i == 1 || step == 22 && i == n/2 {
					v.Set(i, j, table[step]) // fails
				}
			})
			u, v = v, u
		}
		os.Exit(0)
	case "blaming":
		table := make([]int, *steps-1)
		for step := range *steps {
			weigh(inside, u, v, table, step) // calls
			older(inside, v, u)
		}
	}
	par.For2(grid, func(i, j int) { total.Put(u.Get(i, j) * (i + 3*j)) })
	w.Printf("%d\n", total.Take())
	return nil
}

func weigh(d par.Domain2, u, v *par.Array2[int], table []int, step int) {
	par.For2(d, func(i, j int) { v.Set(i, j, table[step]*u.Get(i-1, j)) })
}

func main() {
	flag.Parse()
	par.Main(run)
}
