package main

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

type scalar interface{ float64 | complex128 }

func conj[T scalar](x T) T {
	if z, ok := any(x).(complex128); ok {
		return any(cmplx.Conj(z)).(T)
	}
	return x
}

func widen[T scalar](x T) complex128 {
	if z, ok := any(x).(complex128); ok {
		return z
	}
	return complex(any(x).(float64), 0)
}

type system[T scalar] struct {
	rows *par.Lists[parfile.Entry[T]]
	sum  *par.Reducer[T]
}

func (s system[T]) vector() *par.Array[T] { return par.NewArray[T](s.rows.Domain()) }

// multiply sets y to A x.
func (s system[T]) multiply(y, x *par.Array[T]) {
	par.For(y.Domain(), func(i int) {
		var sum T
		for _, e := range s.rows.Row(i) {
			sum += e.Value * x.Get(e.Col)
		}
		y.Set(i, sum)
	})
}

func (s system[T]) dot(x, y *par.Array[T]) T {
	par.For(x.Domain(), func(i int) { s.sum.Put(conj(x.Get(i)) * y.Get(i)) })
	return s.sum.Take()
}

func (s system[T]) norm(x *par.Array[T]) float64 { return math.Sqrt(real(widen(s.dot(x, x)))) }

// combine sets z to x + c y.
func combine[T scalar](z, x *par.Array[T], c T, y *par.Array[T]) {
	par.For(z.Domain(), func(i int) { z.Set(i, x.Get(i)+c*y.Get(i)) })
}

// isHermitian compares u·(A v) with (A u)·v for two irregular vectors, which needs no transpose.
func (s system[T]) isHermitian() bool {
	u, v, au, av := s.vector(), s.vector(), s.vector(), s.vector()
	par.For(u.Domain(), func(i int) {
		u.Set(i, noise[T](2*i))
		v.Set(i, noise[T](2*i+1))
	})
	s.multiply(au, u)
	s.multiply(av, v)
	return cmplx.Abs(widen(s.dot(u, av)-s.dot(au, v))) <= 1e-9*s.norm(u)*s.norm(av)
}

// noise returns a number between -1 and 1.
func noise[T scalar](i int) T {
	x := 2*par.Random(1).Float64(i) - 1
	if z, ok := any(complex(x, 0)).(T); ok {
		return z
	}
	return any(x).(T)
}

// solve starts afresh from x whenever the residual that it has been updating
// says that it is done, and the true one does not.
func (s system[T]) solve(b *par.Array[T], tolerance float64, limit int) (x *par.Array[T], steps int, residual float64, err error) {
	x, size := s.vector(), s.norm(b)
	if size == 0 {
		return x, 0, 0, nil
	}
	r, p, ap := s.vector(), s.vector(), s.vector()
	for best := math.Inf(1); ; best = residual {
		s.multiply(ap, x)
		combine(r, b, -1, ap)
		if residual = s.norm(r) / size; residual <= tolerance {
			return x, steps, residual, nil
		} else if steps == limit || !(residual < best) {
			return nil, 0, 0, fmt.Errorf("the residual is still %.3g after %d iterations", residual, steps)
		}
		p.Copy(r)
		for rr := s.dot(r, r); steps < limit; {
			s.multiply(ap, p)
			curvature := s.dot(p, ap)
			if !(real(widen(curvature)) > 0) {
				return nil, 0, 0, errors.New("the matrix is not positive definite")
			}
			alpha, before := rr/curvature, rr
			combine(x, x, alpha, p)
			combine(r, r, -alpha, ap)
			rr = s.dot(r, r)
			if steps++; math.Sqrt(real(widen(rr)))/size <= tolerance {
				break
			}
			combine(p, r, rr/before, p)
		}
	}
}
