// NAS FT over slices.
package main

import (
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/commopt/commopt/bench/apps/ft/fft"
)

func apply(p *fft.Plan, u []complex128, n int, inverse bool) {
	x := make([]complex128, n)
	for _, s := range [][3]int{{n * n, n, 1}, {n * n, 1, n}, {n, 1, n * n}} {
		for a := range n {
			for b := range n {
				base := a*s[0] + b*s[1]
				for c := range x {
					x[c] = u[base+c*s[2]]
				}
				p.Transform(x, inverse)
				for c, v := range x {
					u[base+c*s[2]] = v
				}
			}
		}
	}
}

func main() {
	size := flag.Int("size", 64, "points per side")
	iters := flag.Int("steps", 1, "time steps; class S has 6")
	flag.Parse()
	n := *size
	u0, u1, decay := make([]complex128, n*n*n), make([]complex128, n*n*n), make([]float64, n*n*n)
	g := fft.LCG(314159265)
	for i := range u0 {
		u0[i], decay[i] = complex(g.Next(), g.Next()), fft.Decay(i/n/n, i/n%n, i%n, n)
	}
	plan, start := fft.NewPlan(n), time.Now()
	apply(plan, u0, n, false)
	for it := range *iters {
		for i := range u0 {
			u0[i] *= complex(decay[i], 0)
			u1[i] = u0[i]
		}
		apply(plan, u1, n, true)
		var s complex128
		for p := 1; p <= 1024; p++ {
			s += u1[(5*p%n*n+3*p%n)*n+p%n]
		}
		s /= complex(float64(n*n*n), 0)
		fmt.Printf("%d %v%s\n", it+1, s, fft.Verdict(n, it, s))
	}
	fmt.Fprintln(os.Stderr, "seconds", time.Since(start).Seconds())
}
