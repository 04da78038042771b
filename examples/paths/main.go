// Paths finds the shortest routes from one town of a road network to all others,
// by relaxing the roads out of the towns whose distance has just improved. It
// checks the result by the triangle inequality, and by walking every route home.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/commopt/commopt/runtime/par"
)

const unreached = math.MaxInt

type road struct{ to, length int }

type network struct{ roads *par.Lists[road] }

func (net network) connect(a, b, length int) {
	net.roads.Append(a, road{b, length})
	net.roads.Append(b, road{a, length})
}

// build joins the towns in a ring, and adds a few long roads.
func build(towns par.Domain) network {
	net, n := network{par.NewLists[road](towns)}, towns.Len()
	par.For(towns, func(a int) {
		rng := rand.New(rand.NewPCG(uint64(a), 3))
		net.connect(a, (a+1)%n, 1+rng.IntN(9))
		if rng.IntN(3) == 0 {
			net.connect(a, rng.IntN(n), 10+rng.IntN(40))
		}
	})
	return net
}

func (net network) distances(w *par.World, home int) (distance *par.Array[int], rounds int) {
	towns := net.roads.Domain()
	distance, announced := par.NewArray[int](towns), par.NewArray[int](towns)
	par.For(towns, func(a int) {
		distance.Set(a, unreached)
		announced.Set(a, unreached)
	})
	distance.Set(home, 0)

	for frontier := par.NewSum[int](w); ; rounds++ {
		par.For(towns, func(a int) {
			d := distance.Get(a)
			if d == announced.Get(a) {
				return
			}
			announced.Set(a, d)
			frontier.Put(1)
			for _, r := range net.roads.Row(a) {
				par.Min(distance.At(r.to), d+r.length)
			}
		})
		if frontier.Take() == 0 {
			return distance, rounds
		}
	}
}

func run(w *par.World, n int) error {
	if n < 1 {
		return errors.New("-n has to be positive")
	}
	const home = 0
	towns := par.BlockCyclic(w, n, 32)
	net := build(towns)
	distance, rounds := net.distances(w, home)

	back, wrong := par.NewArray[road](towns), par.NewSum[int](w)
	par.For(towns, func(a int) {
		for _, r := range net.roads.Row(a) {
			switch via := distance.Get(r.to) + r.length; {
			case via < distance.Get(a):
				wrong.Put(1)
			case via == distance.Get(a):
				back.Set(a, r)
			}
		}
	})
	farthest, mostRoads := par.NewMax[int](w), par.NewMax[int](w)
	par.For(towns, func(a int) {
		walked, roads := 0, 0
		for at := a; at != home; roads++ {
			r := back.Get(at)
			at, walked = r.to, walked+r.length
		}
		if walked != distance.Get(a) {
			wrong.Put(1)
		}
		farthest.Put(walked)
		mostRoads.Put(roads)
	})
	w.Printf("%d rounds; the farthest town is %d away; the most roads on a route are %d\n", rounds, farthest.Take(), mostRoads.Take())
	if k := wrong.Take(); k > 0 {
		return fmt.Errorf("%d distances are wrong", k)
	}
	return nil
}

func main() {
	n := flag.Int("n", 3000, "towns")
	flag.Parse()
	par.Main(func(w *par.World) error { return run(w, *n) })
}
