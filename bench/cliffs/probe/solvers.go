package main

import "github.com/commopt/commopt/runtime/par"

type entry struct {
	Col int32
	Val float64
}

// colours is a sweep of coloured Gauss-Seidel, which does the same work with any number of colours.
func colours(w *par.World, form string) computation {
	n, colours := 30000, 4
	if form == "five-colours" {
		colours = 5
	}
	d := par.Block(w, n)
	rows, z := par.NewLists[entry](d), vector(d)
	par.For(d, func(i int) {
		for k := range 26 {
			rows.Append(i, entry{int32(par.Random(1).IntN(26*i+k, n)), -1})
		}
	})
	return computation{func(int) {
		for c := range colours {
			par.For(d, func(i int) {
				if i%colours == c {
					s := 0.0
					for _, e := range rows.Row(i) {
						s += e.Val * z.Get(int(e.Col))
					}
					z.Set(i, (1-s)/27)
				}
			})
		}
	}, z.Gather}
}

// krylov has the two operations of GMRES on its basis, which is a slice of vectors.
func krylov(w *par.World, form string) computation {
	n, m := 200000, 20
	d := par.Block(w, n)
	x, h := vector(d), make([]float64, m)
	var basis []*par.Array[float64]
	for j := range m {
		basis, h[j] = append(basis, vector(d)), start(j)
	}
	sums, sum := par.NewSums[float64](w, m), par.NewSum[float64](w)
	dots := func() []float64 { return h }
	switch form {
	case "dots-many-blocks":
		return computation{func(int) {
			for j, v := range basis {
				par.For(d, func(i int) { sum.Put(v.Get(i) * x.Get(i)) })
				h[j] = sum.Take()
			}
		}, dots}
	case "dots-one-block":
		return computation{func(int) {
			par.For(d, func(i int) {
				for j, v := range basis {
					sums.Put(j, v.Get(i)*x.Get(i))
				}
			})
			h = sums.Take()
		}, dots}
	case "axpy-many-blocks":
		return computation{func(int) {
			for j, v := range basis {
				c := h[j]
				par.For(d, func(i int) { x.Set(i, x.Get(i)-c*v.Get(i)) })
			}
		}, x.Gather}
	}
	return computation{func(int) {
		par.For(d, func(i int) {
			s := x.Get(i)
			for j, v := range basis {
				s -= h[j] * v.Get(i)
			}
			x.Set(i, s)
		})
	}, x.Gather}
}
