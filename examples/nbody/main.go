// Nbody follows a star cluster under softened gravity, summing over all pairs,
// with kick-drift-kick steps. It checks that energy and momentum are conserved.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"

	"github.com/commopt/commopt/runtime/par"
)

const (
	softening = 0.1
	dt        = 0.005
)

type vector struct{ x, y, z float64 }

func (a vector) plus(b vector) vector   { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) times(s float64) vector { return vector{a.x * s, a.y * s, a.z * s} }
func (a vector) squared() float64       { return a.x*a.x + a.y*a.y + a.z*a.z }

func normal(r par.Random) vector { return vector{r.NormFloat64(0), r.NormFloat64(1), r.NormFloat64(2)} }

type star struct {
	at   vector
	mass float64
}

type cluster struct {
	w        *par.World
	stars    *par.Array[star]
	velocity *par.Array[vector]
}

// field returns the acceleration of star i, and the potential where it is.
func (c cluster) field(i int) (acceleration vector, potential float64) {
	me := c.stars.Get(i)
	for j := range c.stars.Len() {
		if j == i {
			continue
		}
		other := c.stars.Get(j)
		apart := other.at.plus(me.at.times(-1))
		inverse := 1 / math.Sqrt(apart.squared()+softening*softening)
		acceleration = acceleration.plus(apart.times(other.mass * inverse * inverse * inverse))
		potential -= other.mass * inverse
	}
	return acceleration, potential
}

func (c cluster) advance(steps int) {
	par.For(c.stars.Domain(), func(i int) {
		me, v := c.stars.Get(i), c.velocity.Get(i)
		a, _ := c.field(i)
		for step := range steps {
			if i == 0 {
				c.w.Progress("steps", step, steps)
			}
			v = v.plus(a.times(dt / 2))
			me.at = me.at.plus(v.times(dt))
			c.stars.Set(i, me)
			c.w.Sync()
			a, _ = c.field(i)
			v = v.plus(a.times(dt / 2))
		}
		c.velocity.Set(i, v)
	})
}

// invariants returns the energy and the momentum.
func (c cluster) invariants() (energy float64, momentum vector) {
	energies, momenta := par.NewSum[float64](c.w), par.NewSums[float64](c.w, 3)
	par.For(c.stars.Domain(), func(i int) {
		mass, v := c.stars.Get(i).mass, c.velocity.Get(i)
		_, potential := c.field(i)
		energies.Put(mass * (v.squared() + potential) / 2)
		momenta.Put(0, mass*v.x)
		momenta.Put(1, mass*v.y)
		momenta.Put(2, mass*v.z)
	})
	p := momenta.Take()
	return energies.Take(), vector{p[0], p[1], p[2]}
}

// innermost returns the star that is nearest to the origin.
func (c cluster) innermost() int {
	nearest := par.NewArgMin[float64](c.w)
	par.For(c.stars.Domain(), func(i int) { nearest.Put(i, c.stars.Get(i).at.squared()) })
	i, _ := nearest.Take()
	return i
}

func simulate(w *par.World, n, steps int) error {
	if n < 2 {
		return errors.New("-n has to be at least 2")
	}
	d := par.Block(w, n)
	c := cluster{w, par.NewArray[star](d), par.NewArray[vector](d)}
	par.For(d, func(i int) {
		own := par.Random(7).Stream(i)
		c.stars.Set(i, star{normal(own.Stream(0)), (0.5 + own.Float64(0)) / float64(n)})
		c.velocity.Set(i, normal(own.Stream(1)).times(0.2))
	})

	energy0, momentum0 := c.invariants()
	c.advance(steps)
	energy, momentum := c.invariants()
	i, drift := c.innermost(), math.Sqrt(momentum.plus(momentum0.times(-1)).squared())
	w.Printf("energy %v, then %v\nstar %d is innermost, at %v\n", energy0, energy, i, c.stars.Get(i).at)
	if !(math.Abs(energy-energy0) < 1e-4 && drift < 1e-12) {
		return fmt.Errorf("energy drifted by %v and momentum by %v", energy-energy0, drift)
	}
	return nil
}

func main() {
	n := flag.Int("n", 200, "stars")
	steps := flag.Int("steps", 10, "time steps")
	flag.Parse()
	par.Main(func(w *par.World) error { return simulate(w, *n, *steps) })
}
