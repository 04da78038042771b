// Cg solves A x = b by conjugate gradients, and prints the relative residual
// |b - A x| / |b|, recomputed from x.
//
//	commopt run -n 4 ./examples/cg [-b B.npy] [-o X.npy] [FILE]
//
// FILE is in Matrix Market's format, and A has to be symmetric, or Hermitian, and
// positive definite. Without it, A is a grid's Laplacian. Without -b, b is A·1.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

var (
	side      = flag.Int("n", 100, "side of the generated grid")
	tolerance = flag.Float64("tolerance", 1e-8, "relative residual to reach")
	steps     = flag.Int("steps", 0, "most iterations; 0 for 1,000 and 100 more per row")
	input     = flag.String("b", "", "read b from this .npy `file`")
	output    = flag.String("o", "", "write x to this .npy `file`")
)

func laplacian(w *par.World, n int) *parfile.Matrix[float64] {
	d := par.Block(w, n*n)
	rows := par.NewLists[parfile.Entry[float64]](d)
	par.For(d, func(i int) {
		for _, j := range [...]int{i - n, i - 1, i, i + 1, i + n} {
			if j == i {
				rows.Append(i, parfile.Entry[float64]{Col: j, Value: 4})
			} else if j >= 0 && j < n*n && (j/n == i/n || j%n == i%n) {
				rows.Append(i, parfile.Entry[float64]{Col: j, Value: -1})
			}
		}
	})
	return &parfile.Matrix[float64]{Rows: rows, Cols: n * n}
}

func rightSide[T scalar](w *par.World, s system[T]) (*par.Array[T], error) {
	if *input != "" {
		b, err := parfile.ReadNPY[T](w, *input, par.Block)
		if err == nil && b.Len() != s.rows.Len() {
			err = fmt.Errorf("%s has %d elements, and the matrix %d rows", *input, b.Len(), s.rows.Len())
		}
		return b, err
	}
	ones, b := s.vector(), s.vector()
	ones.Fill(1)
	s.multiply(b, ones)
	return b, nil
}

func run[T scalar](w *par.World, name string, a *parfile.Matrix[T]) error {
	n, s := a.Rows.Len(), system[T]{a.Rows, par.NewSum[T](w)}
	if n != a.Cols {
		return fmt.Errorf("%s: the matrix is %d by %d, and has to be square", name, n, a.Cols)
	}
	if !s.isHermitian() {
		return fmt.Errorf("%s: the matrix has to be finite and symmetric, or Hermitian", name)
	}
	b, err := rightSide(w, s)
	if err != nil {
		return err
	}
	limit := *steps
	if limit == 0 {
		limit = 1000 + 100*n
	}
	x, iterations, residual, err := s.solve(b, *tolerance, limit)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	w.Printf("iterations %d\nresidual %.6g\n", iterations, residual)
	if *output != "" {
		return parfile.WriteNPY(w, *output, x)
	}
	return nil
}

func runFile(w *par.World, file string) error {
	a, err := parfile.ReadMatrix[float64](w, file, par.Block)
	if errors.Is(err, parfile.ErrComplex) {
		a, err := parfile.ReadMatrix[complex128](w, file, par.Block)
		if err != nil {
			return err
		}
		return run(w, file, a)
	} else if err != nil {
		return err
	}
	return run(w, file, a)
}

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: cg [flags] [FILE]")
		flag.PrintDefaults()
	}
	flag.Parse()
	par.Main(func(w *par.World) error {
		switch {
		case flag.NArg() > 1:
			return errors.New("give at most one file, after the flags")
		case *side < 1 || *steps < 0 || !(*tolerance > 0):
			return errors.New("-n, -steps and -tolerance have to be positive")
		case flag.NArg() == 1:
			return runFile(w, flag.Arg(0))
		}
		return run(w, "the grid", laplacian(w, *side))
	})
}
