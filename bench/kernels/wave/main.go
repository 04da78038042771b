// Wave times a leapfrog step of the acoustic wave equation in an n×n×n cube, with
// differences of eighth order and a speed of sound that varies.
package main

import (
	"errors"
	"flag"

	"github.com/commopt/commopt/bench/internal/input"
	"github.com/commopt/commopt/bench/internal/trial"
	"github.com/commopt/commopt/runtime/par"
)

var opts = trial.Flags(180, 3).StepsFlag(48)

func run(w *par.World) error {
	const rim = input.Rim
	n := opts.N
	if n <= 2*rim {
		return errors.New("-n has to be at least 9")
	}
	medium := input.NewMedium(n)
	cube := par.Block3(w, n, n, n)
	interior := cube.Slice(rim, n-rim, rim, n-rim, rim, n-rim)
	u, old, speed2 := par.NewArray3[float64](cube), par.NewArray3[float64](cube), par.NewArray3[float64](cube)
	par.For3(interior, func(i, j, k int) {
		u.Set(i, j, k, medium.Shape(i, j, k))
		old.Set(i, j, k, medium.Shape(i, j, k))
		speed2.Set(i, j, k, medium.Speed2(i, j, k))
	})

	return opts.Run(w.Comm(), trial.Kernel{
		Step: func() {
			par.For3(interior, func(i, j, k int) {
				around := func(d int) float64 {
					return u.Get(i-d, j, k) + u.Get(i+d, j, k) + u.Get(i, j-d, k) + u.Get(i, j+d, k) + u.Get(i, j, k-d) + u.Get(i, j, k+d)
				}
				here := u.Get(i, j, k)
				laplacian := 3*input.W0*here + input.W1*around(1) + input.W2*around(2) + input.W3*around(3) + input.W4*around(4)
				old.Set(i, j, k, 2*here-old.Get(i, j, k)+speed2.Get(i, j, k)*laplacian)
			})
			u, old = old, u
		},
		Check: func() error {
			swing := input.Swing(medium.Stiffness, opts.Trials*opts.Steps)
			wrong := par.NewSum[int](w)
			par.For3(cube, func(i, j, k int) {
				if !input.InPhase(u.Get(i, j, k), swing*medium.Shape(i, j, k)) {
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
