// Heat lets a hot disc cool on a square plate whose edges are held at zero.
//
// With -checkpoint it saves its state as it goes, and starts from that file if
// there is one. So a run may be killed and resumed on any number of ranks, and
// ends with the same bits. When a scheduler warns it by a signal, it saves at once
// and stops. With -o it leaves the plate in a file for NumPy.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"

	"github.com/commopt/commopt/runtime/checkpoint"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

var (
	n     = flag.Int("n", 200, "grid points per side")
	steps = flag.Int("steps", 1000, "the time step to end at")
	file  = flag.String("checkpoint", "", "the `file` to resume from, and to save to")
	every = flag.Int("every", 100, "steps between saves")
	out   = flag.String("o", "", "write the last step to this .npy `file`")
)

// diffusion is the diffusivity times dt/dx². Steps are stable up to 1/4.
const diffusion = 0.2

type plate = par.Array2[float64]

func ignite(u *plate, n int) {
	par.For2(u.Domain().Slice(1, n-1, 1, n-1), func(i, j int) {
		if x, y := i-n/3, j-n/2; 16*(x*x+y*y) <= n*n {
			u.Set(i, j, 100)
		}
	})
}

func advance(u *plate, n int) {
	par.For2(u.Domain().Slice(1, n-1, 1, n-1), func(i, j int) {
		around := u.Get(i-1, j) + u.Get(i+1, j) + u.Get(i, j-1) + u.Get(i, j+1)
		u.Set(i, j, u.Get(i, j)+diffusion*(around-4*u.Get(i, j)))
	})
}

// report prints a number that any changed bit of u would change too.
func report(w *par.World, u *plate, n, step int) {
	heat, hottest, bits := par.NewSum[float64](w), par.NewMax[float64](w), par.NewSum[uint64](w)
	par.For2(u.Domain(), func(i, j int) {
		heat.Put(u.Get(i, j))
		hottest.Put(u.Get(i, j))
		bits.Put(math.Float64bits(u.Get(i, j)) * (par.Random(1).Uint64(i*n+j) | 1))
	})
	w.Printf("step %d heat %v hottest %v bits %016x\n", step, heat.Take(), hottest.Take(), bits.Take())
}

func simulate(w *par.World) error {
	if *n < 3 || *every < 1 {
		return errors.New("-n has to be at least 3, and -every at least 1")
	}
	u, step := par.NewArray2[float64](par.Block2(w, *n, *n)), 0
	ignite(u, *n)

	state := []checkpoint.Item{checkpoint.Value("step", &step), checkpoint.Array2("u", &u)}
	if *file != "" {
		if err := checkpoint.Restore(w, *file, state...); err == nil {
			w.Printf("resumed at step %d\n", step)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if step > *steps {
		return fmt.Errorf("the run is at step %d, which is past -steps %d", step, *steps)
	}

	for step < *steps {
		w.Progress("steps", step, *steps)
		advance(u, *n)
		if step++; *file == "" {
			continue
		}
		warned := w.Signalled()
		if warned || step%*every == 0 || step == *steps {
			if err := checkpoint.Save(w, *file, state...); err != nil {
				return err
			}
		}
		if warned && step < *steps {
			w.Printf("stopped by a signal at step %d\n", step)
			return nil
		}
	}
	if report(w, u, *n, step); *out != "" {
		return parfile.WriteNPY2(w, *out, u)
	}
	return nil
}

func main() {
	flag.Parse()
	par.Main(simulate)
}
