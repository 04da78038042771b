package main

import (
	"fmt"
	"math"

	"github.com/commopt/commopt/bench/apps/fem/mesh"
	"github.com/commopt/commopt/runtime/par"
)

type Vector = par.Array[float64]

// An Operator sets y = Ax.
type Operator interface{ Apply(y, x *Vector) }

type Matrix struct{ rows *par.Lists[mesh.Entry] }

func (m *Matrix) Apply(y, x *Vector) {
	par.For(y.Domain(), func(i int) {
		s := 0.0
		for _, e := range m.rows.Row(i) {
			s += e.Val * x.Get(int(e.Col))
		}
		y.Set(i, s)
	})
}

type Jacobi struct{ inverse *Vector }

func (j Jacobi) Apply(y, x *Vector) {
	par.For(y.Domain(), func(i int) { y.Set(i, j.inverse.Get(i)*x.Get(i)) })
}

func dot(w *par.World, x, y *Vector) float64 {
	sum := par.NewSum[float64](w)
	par.For(x.Domain(), func(i int) { sum.Put(x.Get(i) * y.Get(i)) })
	return sum.Take()
}

// axpby sets y = ax + by.
func axpby(a float64, x *Vector, b float64, y *Vector) {
	par.For(y.Domain(), func(i int) { y.Set(i, a*x.Get(i)+b*y.Get(i)) })
}

// CG solves Ax = b, starting from zero.
func CG(w *par.World, a, pre Operator, b *Vector, tol float64, limit int) (x *Vector, iters int, err error) {
	vector := func() *Vector { return par.NewArray[float64](b.Domain()) }
	x, r, z, p, q := vector(), vector(), vector(), vector(), vector()
	r.Copy(b)
	goal, old := tol*math.Sqrt(dot(w, b, b)), 1.0
	for it := 1; it <= limit; it++ {
		pre.Apply(z, r)
		rz := dot(w, r, z)
		axpby(1, z, rz/old, p)
		a.Apply(q, p)
		alpha := rz / dot(w, p, q)
		axpby(alpha, p, 1, x)
		axpby(-alpha, q, 1, r)
		if old = rz; math.Sqrt(dot(w, r, r)) < goal {
			return x, it, nil
		}
	}
	return nil, limit, fmt.Errorf("no convergence in %d iterations", limit)
}
