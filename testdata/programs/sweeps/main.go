// Sweeps has wavefronts: Gauss-Seidel, transport from each corner of a cube, the folding of a chain, a triangular solve, and recurrences between long lines.
package main

import (
	"flag"

	"github.com/commopt/commopt/runtime/par"
)

var (
	size  = flag.Int("n", 60, "points along a side")
	depth = flag.Int("depth", 5, "points of a long line")
	steps = flag.Int("steps", 8, "sweeps")
)

func gaussSeidel(w *par.World, n int) (change float64) {
	d := par.Block2(w, n, n)
	u, f, largest := par.NewArray2[float64](d), par.NewArray2[float64](d), par.NewMax[float64](w)
	par.For2(d, func(i, j int) { f.Set(i, j, float64(i*j%7)) })
	for range *steps {
		par.Wavefront2(d.Slice(1, n-1, 1, n-1), 1, 1, func(i, j int) {
			v := (u.Get(i-1, j) + u.Get(i+1, j) + u.Get(i, j-1) + u.Get(i, j+1) + f.Get(i, j)) / 4
			largest.Put(v - u.Get(i, j))
			u.Set(i, j, v)
		})
		change = largest.Take()
	}
	return change
}

func transport(w *par.World, n int) float64 {
	d := par.Block3(w, n, n, n)
	flux := par.NewArray3[float64](d)
	for corner := range *steps {
		a, b, c := 1-corner%2*2, 1-corner/2%2*2, 1-corner/4%2*2
		par.Wavefront3(d.Slice(1, n-1, 1, n-1, 1, n-1), a, b, c, func(i, j, k int) {
			flux.Set(i, j, k, (float64((i+j*k)%5)+flux.Get(i, j, k)+flux.Get(i-a, j, k)+flux.Get(i, j-b, k)+flux.Get(i, j, k-c))/4.5)
		})
	}
	return flux.Get(n/2, n/2, n/2)
}

func fold(w *par.World, n int) int {
	pairs := par.NewArray2[int](par.Block2(w, n, n))
	par.Wavefront2(pairs.Domain(), -1, 1, func(i, j int) {
		if j <= i {
			return
		}
		best := pairs.Get(i+1, j-1)
		if (7*i+3*j)%4 == 1 {
			best++
		}
		for k := i; k < j; k++ {
			best = max(best, pairs.Get(i, k)+pairs.Get(k+1, j))
		}
		pairs.Set(i, j, best)
	})
	return pairs.Get(0, n-1)
}

func solve(w *par.World, n int) float64 {
	x := par.NewArray[float64](par.Block(w, n))
	x.Fill(1)
	par.Wavefront2(par.Block2(w, n, n), 1, 1, func(i, j int) {
		if j < i {
			par.Add(x.At(i), -x.Get(j)/float64(1+i+j))
		} else if j == i {
			x.Set(i, x.Get(i)/2)
		}
	})
	return x.Get(n - 1)
}

func recur(w *par.World) int {
	d := par.Slabs(w, 3, 1, *depth, 0)
	a, b, c, e := par.NewArray3[int](d), par.NewArray3[int](d), par.NewArray3[int](d), par.NewArray3[int](d)
	par.Wavefront3(d, 1, 1, 1, func(i, j, k int) {
		last, first := max(i-1, 0), max(i-2, 0)
		a.Set(i, j, k, a.Get(last, j, k)+e.Get(first, j, k)+1)
		b.Set(i, j, k, b.Get(last, j, k)+a.Get(first, j, k)+2)
		c.Set(i, j, k, c.Get(last, j, k)+b.Get(first, j, k)+3)
		e.Set(i, j, k, e.Get(last, j, k)+c.Get(first, j, k)+4)
	})
	return e.Get(2, 0, *depth-1)
}

func main() {
	flag.Parse()
	par.Main(func(w *par.World) error {
		w.Printf("change %v\nflux %v\npairs %d\n", gaussSeidel(w, *size), transport(w, *size/2+2), fold(w, *size))
		w.Printf("solution %v\nrecurrence %d\n", solve(w, *size), recur(w))
		return nil
	})
}
