// Lu solves a dense linear system by Gaussian elimination with partial pivoting.
// The matrix is dealt block-cyclically over a grid of ranks, so that all of them
// keep a part of the corner that is left to eliminate. The solution is checked
// against a copy whose rows lie with the elements of the vectors.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"

	"github.com/commopt/commopt/runtime/par"
)

// A system has n equations. Its last column is their right-hand side.
type system = *par.Array2[float64]

func random(rows, columns par.Domain) system {
	a := par.NewArray2[float64](par.Product(rows, columns))
	par.For2(a.Domain(), func(i, j int) { a.Set(i, j, par.Random(1).Stream(i).Float64(j)-0.5) })
	return a
}

// factor leaves U on and above the diagonal, and the multipliers of L below it.
func factor(w *par.World, a system) error {
	d := a.Domain()
	n, width := d.Dims()
	best := par.NewArgMax[float64](w)
	for k := range n {
		par.For2(d.Slice(k, n, k, k+1), func(i, j int) { best.Put(i, math.Abs(a.Get(i, j))) })
		pivot, size := best.Take()
		if size == 0 {
			return errors.New("the matrix is singular")
		}
		par.For2(d.Slice(k, k+1, 0, width), func(_, j int) {
			upper, lower := a.Get(k, j), a.Get(pivot, j)
			a.Set(k, j, lower)
			a.Set(pivot, j, upper)
		})
		par.For2(d.Slice(k+1, n, k, k+1), func(i, j int) { a.Set(i, j, a.Get(i, j)/a.Get(k, k)) })
		par.For2(d.Slice(k+1, n, k+1, width), func(i, j int) { a.Set(i, j, a.Get(i, j)-a.Get(i, k)*a.Get(k, j)) })
	}
	return nil
}

// substitute solves the triangular system that factor leaves.
func substitute(a system, rows par.Domain) *par.Array[float64] {
	n, x := rows.Len(), par.NewArray[float64](rows)
	par.For(rows, func(i int) { x.Set(i, a.Get(i, n)) })
	for k := n - 1; k >= 0; k-- {
		par.For(rows.Slice(k, k+1), func(i int) { x.Set(i, x.Get(i)/a.Get(k, k)) })
		par.For(rows.Slice(0, k), func(i int) { x.Set(i, x.Get(i)-a.Get(i, k)*x.Get(k)) })
	}
	return x
}

// backwardError returns the largest residual of an equation, relative to its terms.
func backwardError(w *par.World, a system, x *par.Array[float64]) float64 {
	n, worst := x.Len(), par.NewMax[float64](w)
	par.For(x.Domain(), func(i int) {
		residual, size := a.Get(i, n), math.Abs(a.Get(i, n))
		for j := range n {
			term := a.Get(i, j) * x.Get(j)
			residual, size = residual-term, size+math.Abs(term)
		}
		worst.Put(math.Abs(residual) / size)
	})
	return worst.Take()
}

func run(w *par.World, n, block int) error {
	if n < 1 || block < 1 {
		return errors.New("-n and -block have to be positive")
	}
	rows := par.BlockCyclic(w, n, block)
	original := random(rows, par.Cuts(w, n+1)) // with no cuts, a row stays whole
	a := par.NewArray2[float64](par.Product(rows, par.BlockCyclic(w, n+1, block)))
	a.Copy(original)
	if err := factor(w, a); err != nil {
		return err
	}
	x := substitute(a, rows)
	worst := backwardError(w, original, x)
	w.Printf("x[0] is %v; the backward error is %.3g\n", x.Get(0), worst)
	if !(worst < 1e-15*float64(n)) {
		return fmt.Errorf("a backward error of %g is too large", worst)
	}
	return nil
}

func main() {
	n := flag.Int("n", 120, "equations")
	block := flag.Int("block", 32, "rows and columns that are dealt at a time")
	flag.Parse()
	par.Main(func(w *par.World) error { return run(w, *n, *block) })
}
