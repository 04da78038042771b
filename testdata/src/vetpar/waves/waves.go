// Package waves has wavefronts, apart from the other cases since their check plans the whole package.
package waves

import (
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/testdata/src/vetpar/library/plain"
)

func right(w *par.World, a, b *par.Array2[int], u *par.Array3[float64], best *par.Reducer[int]) {
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) {
		a.Set(i, j, max(a.Get(i-1, j-1)+plain.Score(i, j), a.Get(i, j-1), b.Get(j, i)))
		best.Put(a.Get(i, j))
	})
	par.Wavefront3(u.Domain(), -1, 1, 1, func(i, j, k int) { u.Set(i, j, k, u.Get(i+1, j, k)+u.Get(i, j+1, k-1)) })
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) { a.Set(i, j, a.Get(plain.Before(i), 0)) })
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) { a.Set(i, j, a.Get(j, i)+a.Get(i-1, b.Get(i, j))) })
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) {
		a.Set(i, j, a.Get(b.Get(i, j), i)) //commopt:ignore wavefront it is small
	})
}

func ownRow(a *par.Array2[int]) {
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) {
		x := 0
		for c := range j {
			x += a.Get(i, c)
		}
		a.Set(i, j, x)
	})
}

func throughClosure(a *par.Array2[int]) {
	left := func(j int) int { return plain.Before(j) }
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) { a.Set(i, j, a.Get(left(i), 0)) })
}

func Sweep(a *par.Array2[int], column func(int) int) {
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) { a.Set(i, j, a.Get(column(i), 0)) })
}

func sweep(a *par.Array2[int], column func(int) int) {
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) { a.Set(i, j, a.Get(column(i), 0)) })
}

func sweeps(a *par.Array2[int]) { sweep(a, func(j int) int { return j - 1 }) }

func mirror(a *par.Array2[int], i, j int) int {
	return a.Get(a.Get(i, j), i) // want `cannot order this Get of a`
}

func wrong(w *par.World, a, from *par.Array2[int]) {
	count := 0
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) {
		a.Set(i, j, a.Get(from.Get(i, j), 0)) // want `the wavefront cannot order this Get of a: .* read a copy`
		count++                               // want `captured count`
	})
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) { a.Set(i, j, mirror(a, i, j)) })
	par.Wavefront2(a.Domain(), 1, 1, func(i, j int) {
		a.Set(i, j, plain.Score(i, j))
		w.Sync() // want `a wavefront has no phases: remove the Sync`
	})
}
