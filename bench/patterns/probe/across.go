package main

import (
	"github.com/commopt/commopt/bench/internal/trial"
	"github.com/commopt/commopt/runtime/par"
)

// fields moves four arrays round a ring, in one block.
func fields(w *par.World, n int) trial.Kernel {
	d := par.Block(w, n)
	a, b, c, e, steps := indices(d), indices(d), indices(d), indices(d), 0
	return trial.Kernel{
		Step: func() {
			par.For(d, func(i int) {
				next := (i + 1) % n
				va, vb, vc, ve := a.Get(next), b.Get(next), c.Get(next), e.Get(next)
				a.Set(i, vb)
				b.Set(i, vc)
				c.Set(i, ve)
				e.Set(i, va)
			})
			steps++
		},
		Check: func() error { return check(w, d, func(i int) bool { return a.Get(i) == float64((i+steps)%n) }) },
	}
}

// pipelined takes a sum, and does local work before it uses that.
func pipelined(w *par.World, n int) trial.Kernel {
	d := par.Block(w, n)
	a, b, sum, wrong := indices(d), indices(d), par.NewSum[float64](w), 0
	return trial.Kernel{
		Step: func() {
			par.For(d, func(i int) { sum.Put(a.Get(i)) })
			total := sum.Take()
			par.For(d, func(i int) { b.Set(i, logistic(i)) })
			if total != float64(n*(n-1)/2) {
				wrong++
			}
		},
		Check: func() error { return trial.Wrong(wrong) },
	}
}
