// Kmeans clusters points by Lloyd's algorithm. It checks that no step makes the
// clustering worse.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/commopt/commopt/runtime/par"
)

const dimensions = 4

type point [dimensions]float64

func squaredDistance(a, b point) (sum float64) {
	for d := range a {
		sum += (a[d] - b[d]) * (a[d] - b[d])
	}
	return sum
}

// sample draws point i from one of k overlapping clouds.
func sample(i, k int) (p point) {
	own := rand.New(rand.NewPCG(uint64(i), 1))
	cloud := rand.New(rand.NewPCG(own.Uint64N(uint64(k)), 2))
	for d := range p {
		p[d] = 8*cloud.Float64() + own.NormFloat64()
	}
	return p
}

func nearest(p point, centres *par.Array[point]) (best int, distance float64) {
	distance = math.Inf(1)
	for c := 0; c < centres.Len(); c++ {
		if d := squaredDistance(p, centres.Get(c)); d < distance {
			best, distance = c, d
		}
	}
	return best, distance
}

func cluster(w *par.World, n, k, steps int) error {
	if k < 1 || n < k {
		return errors.New("-k has to be from 1 to -n")
	}
	points, centres := par.NewArray[point](par.Block(w, n)), par.NewArray[point](par.Cyclic(w, k))
	par.For(points.Domain(), func(i int) { points.Set(i, sample(i, k)) })
	par.For(centres.Domain(), func(c int) { centres.Set(c, points.Get(c*(n/k))) })

	cost, previous := par.NewSum[float64](w), math.Inf(1)
	for step := 1; step <= steps; step++ {
		members := par.NewArray[int](centres.Domain())
		sums := par.NewArray2[float64](par.Block2(w, k, dimensions))
		par.For(points.Domain(), func(i int) {
			p := points.Get(i)
			c, distance := nearest(p, centres)
			cost.Put(distance)
			par.Add(members.At(c), 1)
			for d, x := range p {
				par.Add(sums.At(c, d), x)
			}
		})
		par.For(centres.Domain(), func(c int) {
			if count := members.Get(c); count > 0 {
				var mean point
				for d := range mean {
					mean[d] = sums.Get(c, d) / float64(count)
				}
				centres.Set(c, mean)
			}
		})

		mean := cost.Take() / float64(n)
		w.Printf("step %d: mean squared distance %v\n", step, mean)
		if !(mean <= previous*(1+1e-12)) {
			return fmt.Errorf("step %d made the clustering worse", step)
		}
		previous = mean
	}
	return nil
}

func main() {
	n := flag.Int("n", 5000, "points")
	k := flag.Int("k", 7, "clusters")
	steps := flag.Int("steps", 6, "iterations")
	flag.Parse()
	par.Main(func(w *par.World) error { return cluster(w, *n, *k, *steps) })
}
