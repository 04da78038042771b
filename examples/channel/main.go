// Channel drives a fluid past a cylinder in a periodic channel, by the lattice
// Boltzmann method (D2Q9, one relaxation time, bounce-back walls). It checks
// that mass is conserved, and that the flow is as symmetric as the channel.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"

	"github.com/commopt/commopt/runtime/par"
)

// A cell holds the density of particles that move in each direction.
type cell [9]float64

var directions = [9]struct {
	dx, dy, opposite int
	weight           float64
}{
	{0, 0, 0, 4.0 / 9},
	{1, 0, 3, 1.0 / 9}, {0, 1, 4, 1.0 / 9}, {-1, 0, 1, 1.0 / 9}, {0, -1, 2, 1.0 / 9},
	{1, 1, 7, 1.0 / 36}, {-1, 1, 8, 1.0 / 36}, {-1, -1, 5, 1.0 / 36}, {1, -1, 6, 1.0 / 36},
}

const (
	relaxation = 0.8
	force      = 1e-5
)

func (c *cell) moments() (density, ux, uy float64) {
	for q, d := range directions {
		density += c[q]
		ux += c[q] * float64(d.dx)
		uy += c[q] * float64(d.dy)
	}
	return density, ux / density, uy / density
}

func equilibrium(density, ux, uy float64) (c cell) {
	for q, d := range directions {
		along := 3 * (float64(d.dx)*ux + float64(d.dy)*uy)
		c[q] = d.weight * density * (1 + along + along*along/2 - 1.5*(ux*ux+uy*uy))
	}
	return c
}

func (c *cell) collide() {
	density, ux, uy := c.moments()
	target := equilibrium(density, ux+relaxation*force/density, uy)
	for q := range c {
		c[q] += (target[q] - c[q]) / relaxation
	}
}

type channel struct {
	length, width int
	cells         *par.Array2[cell]
	solid         *par.Array2[bool]
}

func newChannel(w *par.World, length, width int) *channel {
	grid := par.Block2(w, length, width)
	ch := &channel{length, width, par.NewArray2[cell](grid), par.NewArray2[bool](grid)}
	ch.cells.Fill(equilibrium(1, 0, 0))
	par.For2(grid, func(x, y int) {
		inCylinder := math.Hypot(float64(x-length/4), float64(y)-float64(width-1)/2) < float64(width)/6
		ch.solid.Set(x, y, y == 0 || y == width-1 || inCylinder)
	})
	return ch
}

// update pulls particles in from the neighbours, and lets them collide.
func (ch *channel) update(x, y int) {
	if ch.solid.Get(x, y) {
		return
	}
	var c cell
	for q, d := range directions {
		fromX, fromY := (x-d.dx+ch.length)%ch.length, y-d.dy
		if ch.solid.Get(fromX, fromY) {
			c[q] = ch.cells.Get(x, y)[d.opposite]
		} else {
			c[q] = ch.cells.Get(fromX, fromY)[q]
		}
	}
	c.collide()
	ch.cells.Set(x, y, c)
}

func simulate(w *par.World, width, steps int) error {
	if width < 6 {
		return errors.New("-n has to be at least 6")
	}
	ch := newChannel(w, 3*width, width)
	for step := range steps {
		w.Progress("steps", step, steps)
		par.For2(ch.cells.Domain(), ch.update)
	}

	mass, flux, skew := par.NewSum[float64](w), par.NewSum[float64](w), par.NewMax[float64](w)
	par.For2(ch.cells.Domain(), func(x, y int) {
		here, mirror := ch.cells.Get(x, y), ch.cells.Get(x, width-1-y)
		density, ux, _ := here.moments()
		_, mirrored, _ := mirror.moments()
		if !(density > 0) {
			w.Fail(fmt.Errorf("the flow is unstable: the density is %v", density))
		}
		mass.Put(density)
		flux.Put(density * ux / float64(ch.length))
		skew.Put(math.Abs(ux - mirrored))
	})
	meanDensity, flow, asymmetry := mass.Take()/float64(ch.length*width), flux.Take(), skew.Take()
	w.Printf("after %d steps the flux is %v\n", steps, flow)
	if !(math.Abs(meanDensity-1) < 1e-10 && asymmetry < 1e-10) {
		return fmt.Errorf("the mean density is %v and the asymmetry %v; want 1 and 0", meanDensity, asymmetry)
	}
	return nil
}

func main() {
	width := flag.Int("n", 24, "width of the channel, in cells")
	steps := flag.Int("steps", 50, "time steps")
	flag.Parse()
	par.Main(func(w *par.World) error { return simulate(w, *width, *steps) })
}
