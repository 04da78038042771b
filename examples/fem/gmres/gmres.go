// Package gmres solves linear systems that need not be symmetric, by restarted GMRES (Saad and Schultz, 1986).
package gmres

import (
	"errors"
	"fmt"
	"math"

	"github.com/commopt/commopt/runtime/par"
)

// A Vector may have any layout.
type Vector = par.Array[float64]

// An Operator sets y to A x.
type Operator func(y, x *Vector)

// Options say when to restart, and when to stop.
type Options struct {
	Restart   int     // iterations in a cycle
	Limit     int     // iterations in all
	Tolerance float64 // for |b - A x| / |b|
}

type solver struct {
	apply Operator
	basis []*Vector
	sum   *par.Reducer[float64]
	sums  *par.Sums[float64]
}

// Solve returns the x for which A x = b, laid out as b is.
func Solve(w *par.World, a Operator, b *Vector, o Options) (x *Vector, iterations int, err error) {
	if o.Restart < 1 {
		return nil, 0, errors.New("gmres: a cycle needs at least one iteration")
	}
	d := b.Domain()
	s := solver{a, make([]*Vector, o.Restart+1), par.NewSum[float64](w), par.NewSums[float64](w, o.Restart)}
	for k := range s.basis {
		s.basis[k] = par.NewArray[float64](d)
	}
	x = par.NewArray[float64](d)
	r, size := s.basis[0], s.norm(b)
	for {
		a(r, x)
		par.For(d, func(i int) { r.Set(i, b.Get(i)-r.Get(i)) })
		residual := s.norm(r)
		if residual <= o.Tolerance*size {
			return x, iterations, nil
		} else if iterations >= o.Limit || math.IsNaN(residual) {
			return nil, iterations, fmt.Errorf("gmres: the residual is still %.3g after %d iterations", residual/size, iterations)
		}
		y := s.cycle(residual, o.Tolerance*size, min(o.Restart, o.Limit-iterations))
		combine(x, 1, y, s.basis[:len(y)])
		iterations += len(y)
	}
}

// cycle extends the basis from a residual of some length, and returns the coefficients of the best correction.
func (s *solver) cycle(length, goal float64, steps int) []float64 {
	fit := leastSquares{side: []float64{length}}
	for k := 0; k < steps && fit.residual() > goal; k++ {
		last, next, known := s.basis[k], s.basis[k+1], s.basis[:k+1]
		scale(last, 1/length)
		s.apply(next, last)
		h := s.project(next, known)
		combine(next, -1, h, known)
		length = s.norm(next)
		fit.add(append(h, length))
	}
	return fit.solve()
}

// project takes all its products in one round of messages, as classical Gram-Schmidt allows.
func (s *solver) project(x *Vector, basis []*Vector) []float64 {
	par.For(x.Domain(), func(i int) {
		for k, v := range basis {
			s.sums.Put(k, x.Get(i)*v.Get(i))
		}
	})
	return s.sums.Take()[:len(basis)]
}

func (s *solver) norm(x *Vector) float64 {
	par.For(x.Domain(), func(i int) { s.sum.Put(x.Get(i) * x.Get(i)) })
	return math.Sqrt(s.sum.Take())
}

func scale(x *Vector, c float64) {
	par.For(x.Domain(), func(i int) { x.Set(i, c*x.Get(i)) })
}

// combine adds to x a multiple of a linear combination.
func combine(x *Vector, c float64, coefficients []float64, basis []*Vector) {
	par.For(x.Domain(), func(i int) {
		sum := 0.0
		for k, v := range basis {
			sum += coefficients[k] * v.Get(i)
		}
		x.Set(i, x.Get(i)+c*sum)
	})
}
