// Wave integrates the acoustic wave equation in a periodic cube, with leapfrog
// steps and a sixth-order Laplacian. It starts from a standing wave, and checks
// the result against the exact solution. With -frames it saves pictures too.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"

	"github.com/commopt/commopt/runtime/par"
)

// weights are the central differences for a second derivative, by distance.
var weights = [...]float64{-49.0 / 18, 3.0 / 2, -3.0 / 20, 1.0 / 90}

const courant = 0.2

type field = par.Array3[float64]

func laplacian(u *field, n, x, y, z int) float64 {
	wrap := func(i int) int { return (i + n) % n }
	sum := 3 * weights[0] * u.Get(x, y, z)
	for r := 1; r < len(weights); r++ {
		sum += weights[r] * (u.Get(wrap(x-r), y, z) + u.Get(wrap(x+r), y, z) +
			u.Get(x, wrap(y-r), z) + u.Get(x, wrap(y+r), z) +
			u.Get(x, y, wrap(z-r)) + u.Get(x, y, wrap(z+r)))
	}
	return sum
}

func simulate(w *par.World, n, steps int, frames string) error {
	if n < 8 {
		return errors.New("-n has to be at least 8")
	}
	k := 2 * math.Pi / float64(n)
	exact := func(x, y, z, step int) float64 {
		return math.Sin(k*float64(x)) * math.Cos(k*float64(y)) * math.Sin(k*float64(z)+1) *
			math.Cos(math.Sqrt(3)*k*courant*float64(step))
	}

	cube := par.Block3(w, n, n, n)
	previous, current, next := par.NewArray3[float64](cube), par.NewArray3[float64](cube), par.NewArray3[float64](cube)
	par.For3(cube, func(x, y, z int) {
		previous.Set(x, y, z, exact(x, y, z, -1))
		current.Set(x, y, z, exact(x, y, z, 0))
	})

	if err := prepareFrames(w, frames); err != nil {
		return err
	}
	for step := range steps {
		w.Progress("steps", step, steps)
		if err := saveFrame(w, frames, step, current); err != nil {
			return err
		}
		par.For3(cube, func(x, y, z int) {
			next.Set(x, y, z, 2*current.Get(x, y, z)-previous.Get(x, y, z)+courant*courant*laplacian(current, n, x, y, z))
		})
		previous, current, next = current, next, previous
	}

	worst := par.NewMax[float64](w)
	par.For3(cube, func(x, y, z int) { worst.Put(math.Abs(current.Get(x, y, z) - exact(x, y, z, steps))) })
	deviation := worst.Take()
	w.Printf("after %d steps the largest error is %v\n", steps, deviation)

	// Leapfrog gains a phase of about (ω dt)³/24 per step.
	if limit := float64(steps+1) * math.Pow(math.Sqrt(3)*k*courant, 3) / 12; !(deviation < limit) {
		return fmt.Errorf("the error should be below %v", limit)
	}
	return nil
}

func main() {
	n := flag.Int("n", 24, "grid points per side")
	steps := flag.Int("steps", 30, "time steps")
	frames := flag.String("frames", "", "a `folder`, which all ranks see, for a picture of each step")
	flag.Parse()
	par.Main(func(w *par.World) error { return simulate(w, *n, *steps, *frames) })
}
