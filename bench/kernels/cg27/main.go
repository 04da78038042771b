// Cg27 times conjugate gradients with Jacobi's preconditioner, on the stored
// 27-point matrix of an n×n×n grid. A step is a solve, of so many iterations.
package main

import (
	"flag"
	"math"

	"github.com/commopt/commopt/bench/internal/input"
	"github.com/commopt/commopt/bench/internal/trial"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

var (
	opts       = trial.Flags(100, 3)
	iterations int
)

type (
	entry  = parfile.Entry[float64]
	vector = par.Array[float64]
)

func assemble(w *par.World, n int) *par.Lists[entry] {
	d := par.Block(w, n*n*n)
	rows := par.NewLists[entry](d)
	par.For(d, func(row int) {
		i, j, k := row/n/n, row/n%n, row%n
		for a := max(i-1, 0); a <= min(i+1, n-1); a++ {
			for b := max(j-1, 0); b <= min(j+1, n-1); b++ {
				for c := max(k-1, 0); c <= min(k+1, n-1); c++ {
					e := entry{Col: (a*n+b)*n + c, Value: -1}
					if e.Col == row {
						e.Value = input.Diagonal(row)
					}
					rows.Append(row, e)
				}
			}
		}
	})
	return rows
}

func run(w *par.World) error {
	rows := assemble(w, opts.N)
	d, sum := rows.Domain(), par.NewSum[float64](w)
	newVector := func() *vector { return par.NewArray[float64](d) }
	b, inverse, x, r, z, p, q := newVector(), newVector(), newVector(), newVector(), newVector(), newVector(), newVector()
	multiply := func(y, x *vector) {
		par.For(d, func(i int) {
			total := 0.0
			for _, e := range rows.Row(i) {
				total += e.Value * x.Get(e.Col)
			}
			y.Set(i, total)
		})
	}
	dot := func(x, y *vector) float64 {
		par.For(d, func(i int) { sum.Put(x.Get(i) * y.Get(i)) })
		return sum.Take()
	}
	// precondition sets z from a residual, and returns their product.
	precondition := func(r *vector) float64 {
		par.For(d, func(i int) { z.Set(i, inverse.Get(i)*r.Get(i)) })
		return dot(r, z)
	}
	par.For(d, func(i int) { inverse.Set(i, 1/input.Diagonal(i)) })
	x.Fill(1)
	multiply(b, x)

	var rz float64
	return opts.Run(w.Comm(), trial.Kernel{
		Step: func() {
			x.Fill(0)
			r.Copy(b)
			rz = precondition(r)
			p.Copy(z)
			for range iterations {
				multiply(q, p)
				alpha, before := rz/dot(p, q), rz
				par.For(d, func(i int) {
					x.Set(i, x.Get(i)+alpha*p.Get(i))
					r.Set(i, r.Get(i)-alpha*q.Get(i))
				})
				rz = precondition(r)
				beta := rz / before
				par.For(d, func(i int) { p.Set(i, z.Get(i)+beta*p.Get(i)) })
			}
		},
		Check: func() error {
			multiply(q, x)
			par.For(d, func(i int) { r.Set(i, b.Get(i)-q.Get(i)) })
			first := precondition(b)
			return input.CheckResidual(opts.N, iterations, math.Sqrt(rz/first), math.Sqrt(precondition(r)/first))
		},
	})
}

func main() {
	trial.CountFlag(&iterations, "iterations", 30, "the `number` of iterations in a solve")
	flag.Parse()
	opts.Main(run)
}
