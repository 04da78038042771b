// Nasft runs the Fourier kernel of the NAS Parallel Benchmarks (Bailey et al., report
// RNR-94-007). It solves the heat equation in a periodic box, with gonum's FFT on the
// lines of an array, and checks a sum of samples at each step against the published one.
//
//	commopt run -n 4 ./examples/nasft -class A
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/commopt/commopt/examples/nasft/ft"
	"github.com/commopt/commopt/runtime/par"
)

var (
	name  = flag.String("class", "S", "the size of the problem: S, W or A")
	side  = flag.Int("n", 0, "points per side, in place of the class's; the sums are then not checked")
	timed = flag.Bool("time", false, "print the time of the benchmark on standard error")
)

type field = *par.Array3[complex128]

// transform applies an FFT along each axis in turn.
func transform(u field, fft func(line []complex128)) {
	for axis := range 3 {
		par.ForLines3(u, axis, func(_, _ int, line []complex128) { fft(line) })
	}
}

// solve returns the checksum of u after each step.
func solve(w *par.World, spectrum, u field, steps int) (checksums []complex128) {
	nz, ny, nx := u.Dims()
	par.ForLines3(spectrum, 2, func(z, y int, row []complex128) { ft.Draw(row, z*ny+y) })
	transform(spectrum, ft.Forward)

	sum := par.NewSum[complex128](w)
	for step := 1; step <= steps; step++ {
		w.Progress("steps", step-1, steps)
		dz, dy, dx := ft.Decay(nz, step), ft.Decay(ny, step), ft.Decay(nx, step)
		par.For3(u.Domain(), func(z, y, x int) {
			u.Set(z, y, x, spectrum.Get(z, y, x)*complex(dz[z]*dy[y]*dx[x], 0))
		})
		transform(u, ft.Inverse)
		par.For(par.Block(w, ft.Samples), func(k int) {
			sum.Put(u.Get(5*(k+1)%nz, 3*(k+1)%ny, (k+1)%nx))
		})
		checksums = append(checksums, sum.Take()/complex(float64(nz*ny*nx), 0))
	}
	return checksums
}

func run(w *par.World) error {
	c, err := ft.Choose(*name, *side)
	if err != nil {
		return err
	}
	box := par.Slabs(w, c.NZ, c.NY, c.NX, 0)
	spectrum, u := par.NewArray3[complex128](box), par.NewArray3[complex128](box)
	if *timed {
		solve(w, spectrum, u, 0) // the benchmark leaves a first transform out of its time
	}

	start := w.Clock()
	checksums := solve(w, spectrum, u, ft.Steps)
	if took := w.Clock() - start; *timed && w.Rank() == 0 {
		fmt.Fprintln(os.Stderr, "seconds", took.Seconds())
	}

	for step, sum := range checksums {
		w.Printf("step %d: checksum %.12e\n", step+1, sum)
	}
	if c.Checksums == nil {
		return nil
	}
	if err := c.Verify(checksums); err != nil {
		return err
	}
	w.Printf("class %s verified\n", *name)
	return nil
}

func main() {
	flag.Parse()
	par.Main(run)
}
