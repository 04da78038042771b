package main

import (
	"log"
	"slices"

	"github.com/commopt/commopt/bench/internal/input"
	"github.com/commopt/commopt/bench/internal/trial"
)

func wave(n int) trial.Kernel {
	const rim = input.Rim
	if n <= 2*rim {
		log.Fatal("plain: -n has to be at least 9")
	}
	medium := input.NewMedium(n)
	u, speed2 := make([]float64, n*n*n), make([]float64, n*n*n)
	for i := rim; i < n-rim; i++ {
		for j := rim; j < n-rim; j++ {
			for k := rim; k < n-rim; k++ {
				u[(i*n+j)*n+k], speed2[(i*n+j)*n+k] = medium.Shape(i, j, k), medium.Speed2(i, j, k)
			}
		}
	}
	old := slices.Clone(u)
	return trial.Kernel{
		Step: func() {
			for i := rim; i < n-rim; i++ {
				for j := rim; j < n-rim; j++ {
					leap(old, u, speed2, n, (i*n+j)*n+rim)
				}
			}
			u, old = old, u
		},
		Check: func() error {
			swing := input.Swing(medium.Stiffness, opts.Trials*opts.Steps)
			return check(len(u), func(k int) bool { return input.InPhase(u[k], swing*medium.Shape(k/n/n, k/n%n, k%n)) })
		},
	}
}

// leap updates the row whose first cell is at.
func leap(old, u, speed2 []float64, n, at int) {
	out := old[at:][:n-2*input.Rim]
	row := func(offset int) []float64 { return u[at+offset:][:len(out)] }
	here, speed2, plane := row(0), speed2[at:][:len(out)], n*n
	f1, b1, u1, d1, l1, r1 := row(-plane), row(plane), row(-n), row(n), row(-1), row(1)
	f2, b2, u2, d2, l2, r2 := row(-2*plane), row(2*plane), row(-2*n), row(2*n), row(-2), row(2)
	f3, b3, u3, d3, l3, r3 := row(-3*plane), row(3*plane), row(-3*n), row(3*n), row(-3), row(3)
	f4, b4, u4, d4, l4, r4 := row(-4*plane), row(4*plane), row(-4*n), row(4*n), row(-4), row(4)
	for k := range out {
		laplacian := 3*input.W0*here[k] +
			input.W1*(f1[k]+b1[k]+u1[k]+d1[k]+l1[k]+r1[k]) +
			input.W2*(f2[k]+b2[k]+u2[k]+d2[k]+l2[k]+r2[k]) +
			input.W3*(f3[k]+b3[k]+u3[k]+d3[k]+l3[k]+r3[k]) +
			input.W4*(f4[k]+b4[k]+u4[k]+d4[k]+l4[k]+r4[k])
		out[k] = 2*here[k] - out[k] + speed2[k]*laplacian
	}
}

func fdtd(n int) trial.Kernel {
	x, y, stiffness := input.Cavity(n)
	ez, hx, hy := make([]float64, n*n), make([]float64, n*n), make([]float64, n*n)
	for k := range ez {
		ez[k] = x[k/n] * y[k%n]
	}
	return trial.Kernel{
		Step: func() { yee(ez, hx, hy, n) },
		Check: func() error {
			swing := input.Swing(stiffness, opts.Trials*opts.Steps)
			return check(n*n, func(k int) bool { return input.InPhase(ez[k], swing*x[k/n]*y[k%n]) })
		},
	}
}

func yee(ez, hx, hy []float64, n int) {
	const c = input.Courant
	for i := range n - 1 {
		k := i * n
		e := ez[k:][:n-1]
		right, down, x, y := ez[k+1:][:len(e)], ez[k+n:][:len(e)], hx[k:][:len(e)], hy[k:][:len(e)]
		for j, here := range e {
			x[j] -= c * (right[j] - here)
			y[j] += c * (down[j] - here)
		}
	}
	for i := 1; i < n-1; i++ {
		k := i*n + 1
		e := ez[k:][:n-2]
		x, left, y, up := hx[k:][:len(e)], hx[k-1:][:len(e)], hy[k:][:len(e)], hy[k-n:][:len(e)]
		for j := range e {
			e[j] += c * ((y[j] - up[j]) - (x[j] - left[j]))
		}
	}
}
