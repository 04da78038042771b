// Heat2d times a 5-point Jacobi step on an n×n plate with fixed edges.
package main

import (
	"flag"
	"math"

	"github.com/commopt/commopt/bench/internal/input"
	"github.com/commopt/commopt/bench/internal/trial"
	"github.com/commopt/commopt/runtime/par"
)

var opts = trial.Flags(2048, 10).StepsFlag(5)

func run(w *par.World) error {
	n := opts.N
	x, fadeX := input.Sine(n, 1)
	y, fadeY := input.Sine(n, 2)
	plate := par.Block2(w, n, n)
	interior := plate.Slice(1, n-1, 1, n-1)
	u, v := par.NewArray2[float64](plate), par.NewArray2[float64](plate)
	par.For2(plate, func(i, j int) { u.Set(i, j, x[i]*y[j]) })

	return opts.Run(w.Comm(), trial.Kernel{
		Step: func() {
			par.For2(interior, func(i, j int) {
				v.Set(i, j, 0.25*(u.Get(i-1, j)+u.Get(i+1, j)+u.Get(i, j-1)+u.Get(i, j+1)))
			})
			u, v = v, u
		},
		Check: func() error {
			left := math.Pow((fadeX+fadeY)/2, float64(opts.Trials*opts.Steps))
			wrong := par.NewSum[int](w)
			par.For2(plate, func(i, j int) {
				if !input.Near(u.Get(i, j), left*x[i]*y[j]) {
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
