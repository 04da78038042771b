// Heat3d times a 7-point Jacobi step on an n×n×n cube with fixed faces.
package main

import (
	"flag"
	"math"

	"github.com/commopt/commopt/bench/internal/input"
	"github.com/commopt/commopt/bench/internal/trial"
	"github.com/commopt/commopt/runtime/par"
)

var opts = trial.Flags(160, 10).StepsFlag(5)

func run(w *par.World) error {
	n := opts.N
	x, fadeX := input.Sine(n, 1)
	y, fadeY := input.Sine(n, 2)
	z, fadeZ := input.Sine(n, 3)
	cube := par.Block3(w, n, n, n)
	interior := cube.Slice(1, n-1, 1, n-1, 1, n-1)
	u, v := par.NewArray3[float64](cube), par.NewArray3[float64](cube)
	par.For3(cube, func(i, j, k int) { u.Set(i, j, k, x[i]*y[j]*z[k]) })

	return opts.Run(w.Comm(), trial.Kernel{
		Step: func() {
			par.For3(interior, func(i, j, k int) {
				around := u.Get(i-1, j, k) + u.Get(i+1, j, k) + u.Get(i, j-1, k) + u.Get(i, j+1, k) + u.Get(i, j, k-1) + u.Get(i, j, k+1)
				v.Set(i, j, k, 0.25*u.Get(i, j, k)+0.125*around)
			})
			u, v = v, u
		},
		Check: func() error {
			left := math.Pow((1+fadeX+fadeY+fadeZ)/4, float64(opts.Trials*opts.Steps))
			wrong := par.NewSum[int](w)
			par.For3(cube, func(i, j, k int) {
				if !input.Near(u.Get(i, j, k), left*x[i]*y[j]*z[k]) {
					wrong.Put(1)
				}
			})
			return trial.Wrong(wrong.Take())
		},
	})
}

func main() {
	flag.Parse()
	opts.Main(run)
}
