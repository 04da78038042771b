package main

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/commopt/commopt/runtime/par"
)

// diffuse moves every inner point to the mean of its four neighbours.
func diffuse(u *par.Array2[float64], steps int) {
	n, m := u.Dims()
	inside := u.Domain().Slice(1, n-1, 1, m-1)
	for range steps {
		par.For2(inside, func(i, j int) {
			u.Set(i, j, (u.Get(i-1, j)+u.Get(i+1, j)+u.Get(i, j-1)+u.Get(i, j+1))/4)
		})
	}
}

type entry struct {
	col   int
	value float64
}

// multiply sets y to A x, and returns x·y.
func multiply(w *par.World, a *par.Lists[entry], x, y *par.Array[float64]) float64 {
	dot := par.NewSum[float64](w)
	par.For(y.Domain(), func(i int) {
		sum := 0.0
		for _, e := range a.Row(i) {
			sum += e.value * x.Get(e.col)
		}
		y.Set(i, sum)
		dot.Put(x.Get(i) * sum)
	})
	return dot.Take()
}

type particle struct{ x, v float64 }

// push moves the particles around a ring of cells, and adds up their density.
func push(from, to *par.Lists[particle], density *par.Array[float64]) {
	n := density.Len()
	to.Clear()
	density.Fill(0)
	par.ForEach(from, func(_ int, p particle) {
		p.x = math.Mod(p.x+p.v+float64(n), float64(n))
		cell, past := int(p.x), p.x-math.Floor(p.x)
		to.Append(cell, p)
		par.Add(density.At(cell), 1-past)
		par.Add(density.At((cell+1)%n), past)
	})
}

// transform replaces u by its Fourier transform in two dimensions.
func transform(u *par.Array2[complex128]) {
	n, m := u.Dims()
	rows, columns := fourier.NewCmplxFFT(m), fourier.NewCmplxFFT(n)
	par.ForLines2(u, 1, func(_ int, row []complex128) { rows.Coefficients(row, row) })
	par.ForLines2(u, 0, func(_ int, column []complex128) { columns.Coefficients(column, column) })
}

// common returns the length of the longest common subsequence of a and b.
func common(w *par.World, a, b string) int {
	best := par.NewArray2[int](par.Product(par.Block(w, len(a)+1), par.Cuts(w, len(b)+1)))
	par.Wavefront2(best.Domain().Slice(1, len(a)+1, 1, len(b)+1), 1, 1, func(i, j int) {
		if a[i-1] == b[j-1] {
			best.Set(i, j, best.Get(i-1, j-1)+1)
		} else {
			best.Set(i, j, max(best.Get(i-1, j), best.Get(i, j-1)))
		}
	})
	return best.Get(len(a), len(b))
}

// search returns how many edges lie between a start and each vertex, or -1.
func search(w *par.World, edges *par.Lists[int], start int) *par.Array[int] {
	d := edges.Domain()
	depth, found := par.NewArray[int](d), par.NewSum[int](w)
	frontier, next := par.NewLists[bool](d), par.NewLists[bool](d)
	depth.Fill(-1)
	frontier.Append(start, true)
	for level := 0; level == 0 || found.Take() > 0; level++ {
		par.ForEach(frontier, func(u int, _ bool) {
			if depth.Get(u) < 0 {
				depth.Set(u, level)
				found.Put(1)
				for _, v := range edges.Row(u) {
					next.SetRow(v, []bool{true})
				}
			}
		})
		frontier, next = next, frontier
		next.Clear()
	}
	return depth
}
