// The example nasft over slices, with the same FFT.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/commopt/commopt/examples/nasft/ft"
)

// across transforms the lines of n elements that lie a stride apart. It copies several
// adjacent ones at a time, with gaps between them, to make good use of the cache.
func across(u []complex128, n, stride int, fft func([]complex128)) {
	together, apart := min(16, stride), n+4
	lines := make([]complex128, together*apart)
	for ; len(u) > 0; u = u[n*stride:] {
		for first := 0; first < stride; first += together {
			for k := range n {
				for l, v := range u[first+k*stride:][:together] {
					lines[l*apart+k] = v
				}
			}
			for l := range together {
				fft(lines[l*apart:][:n])
			}
			for k := range n {
				row := u[first+k*stride:][:together]
				for l := range row {
					row[l] = lines[l*apart+k]
				}
			}
		}
	}
}

func transform(c ft.Class, u []complex128, fft func([]complex128)) {
	across(u, c.NZ, c.NY*c.NX, fft)
	across(u, c.NY, c.NX, fft)
	for row := range c.NZ * c.NY {
		fft(u[row*c.NX:][:c.NX])
	}
}

func solve(c ft.Class, spectrum, u []complex128, steps int) (checksums []complex128) {
	nz, ny, nx := c.NZ, c.NY, c.NX
	for row := range nz * ny {
		ft.Draw(spectrum[row*nx:][:nx], row)
	}
	transform(c, spectrum, ft.Forward)
	for step := 1; step <= steps; step++ {
		dz, dy, dx := ft.Decay(nz, step), ft.Decay(ny, step), ft.Decay(nx, step)
		for row := range nz * ny {
			to, from, outer := u[row*nx:][:nx], spectrum[row*nx:][:nx], dz[row/ny]*dy[row%ny]
			for x, v := range from {
				to[x] = v * complex(outer*dx[x], 0)
			}
		}
		transform(c, u, ft.Inverse)
		var sum complex128
		for k := 1; k <= ft.Samples; k++ {
			sum += u[(5*k%nz*ny+3*k%ny)*nx+k%nx]
		}
		checksums = append(checksums, sum/complex(float64(len(u)), 0))
	}
	return checksums
}

func main() {
	name := flag.String("class", "S", "the size of the problem: S, W or A")
	flag.Bool("time", true, "ignored: the time is always printed")
	flag.Parse()
	c, err := ft.Choose(*name, 0)
	if err != nil {
		log.Fatal(err)
	}
	spectrum, u := make([]complex128, c.NZ*c.NY*c.NX), make([]complex128, c.NZ*c.NY*c.NX)
	solve(c, spectrum, u, 0)
	clear(u) // so that its pages too are there before the clock starts

	start := time.Now()
	checksums := solve(c, spectrum, u, ft.Steps)
	fmt.Fprintln(os.Stderr, "seconds", time.Since(start).Seconds())
	for step, sum := range checksums {
		fmt.Printf("step %d: checksum %.12e\n", step+1, sum)
	}
	if err := c.Verify(checksums); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("class %s verified\n", *name)
}
