// Lookup follows neutrons as they slow down, and interpolates a cross section at
// every collision from a table that is too large for one rank. The table samples
// a known curve, against which it checks each value.
package main

import (
	"flag"
	"fmt"
	"math"
	"sort"

	"github.com/commopt/commopt/runtime/par"
)

func curve(energy float64) float64 { return 4 + 1/math.Sqrt(energy) }

// A table holds a function at uneven, ascending points.
type table struct{ x, y *par.Array[float64] }

func tabulate(w *par.World, n int, f func(float64) float64) table {
	d := par.Block(w, n)
	t := table{par.NewArray[float64](d), par.NewArray[float64](d)}
	par.For(d, func(k int) {
		x := math.Pow(10, 4*float64(k)/float64(n-1)-2)
		t.x.Set(k, x)
		t.y.Set(k, f(x))
	})
	return t
}

func (t table) at(x float64) (float64, error) {
	k := sort.Search(t.x.Len(), func(k int) bool { return t.x.Get(k) > x })
	if k == 0 || k == t.x.Len() {
		return 0, fmt.Errorf("%v is off the table", x)
	}
	x0, x1 := t.x.Get(k-1), t.x.Get(k)
	return t.y.Get(k-1) + (t.y.Get(k)-t.y.Get(k-1))*(x-x0)/(x1-x0), nil
}

type random uint64

func (r *random) next() float64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return float64(*r>>11) / (1 << 53)
}

func main() {
	n := flag.Int("n", 600, "neutrons")
	points := flag.Int("points", 2000, "entries in the table")
	flag.Parse()

	par.Main(func(w *par.World) error {
		sigma := tabulate(w, *points, curve)
		path, collisions, worst := par.NewSum[float64](w), par.NewSum[int](w), par.NewMax[float64](w)
		par.For(par.Cyclic(w, *n), func(i int) {
			rng := random(i * 7919)
			for energy := 90.0; ; energy *= rng.next() {
				s, err := sigma.at(energy)
				if err != nil {
					break // thermal
				}
				path.Put(-math.Log(1-rng.next()) / s)
				collisions.Put(1)
				worst.Put(math.Abs(s/curve(energy) - 1))
			}
		})
		w.Printf("collisions %d mean path %v\n", collisions.Take(), path.Take()/float64(*n))
		if e := worst.Take(); !(e < 100/float64(*points**points)) {
			return fmt.Errorf("interpolation is off by %v", e)
		}
		return nil
	})
}
