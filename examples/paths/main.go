// Paths finds the shortest routes from one town of a road network to all others,
// by relaxing the roads out of the towns whose distance has just improved, so that
// a round costs its frontier. It checks the result by the triangle inequality, and
// by walking every route home.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"sort"

	"github.com/commopt/commopt/runtime/par"
)

const unreached = math.MaxInt

type road struct{ to, length int }

type network struct{ roads *par.Lists[road] }

func (net network) connect(a, b, length int) {
	net.roads.Append(a, road{b, length})
	net.roads.Append(b, road{a, length})
}

// build joins the towns in a ring, and adds a few long roads, mostly to the first towns.
func build(towns par.Domain) network {
	net, n := network{par.NewLists[road](towns)}, towns.Len()
	par.For(towns, func(a int) {
		rng := rand.New(rand.NewPCG(uint64(a), 3))
		net.connect(a, (a+1)%n, 1+rng.IntN(9))
		if rng.IntN(3) == 0 {
			net.connect(a, rng.IntN(1+rng.IntN(n)), 10+rng.IntN(40))
		}
	})
	return net
}

// balanced returns a copy in which the ranks have about as many roads each.
func (net network) balanced(w *par.World) network {
	towns := net.roads.Domain()
	roadsBefore := par.NewArray[int](towns)
	par.For(towns, func(a int) { roadsBefore.Set(a, net.roads.RowLen(a)) })
	all, cuts := par.Scan(roadsBefore), make([]int, w.Size()-1)
	for k := range cuts {
		cuts[k] = sort.Search(towns.Len(), func(a int) bool { return roadsBefore.Get(a) >= (k+1)*all/w.Size() })
	}
	moved := par.NewLists[road](par.Cuts(w, towns.Len(), cuts...))
	par.For(towns, func(a int) { moved.SetRow(a, net.roads.Row(a)) })
	return network{moved}
}

func (net network) distances(w *par.World, home int) (*par.Array[int], int) {
	towns := net.roads.Domain()
	distance := par.NewArray[int](towns)
	distance.Fill(unreached)

	// A town is offered the lengths of new routes, and joins the frontier once if any is shorter.
	offers, frontier, size := par.NewLists[int](towns), par.NewLists[struct{}](towns), par.NewSum[int](w)
	offers.Append(home, 0)
	for rounds := 0; ; rounds++ {
		par.ForEach(offers, func(a, length int) {
			if length < distance.Get(a) {
				par.Min(distance.At(a), length)
				frontier.SetRow(a, []struct{}{{}})
			}
		})
		offers.Clear()
		par.ForEach(frontier, func(a int, _ struct{}) {
			size.Put(1)
			here := distance.Get(a)
			for _, r := range net.roads.Row(a) {
				offers.Append(r.to, here+r.length)
			}
		})
		frontier.Clear()
		if size.Take() == 0 {
			return distance, rounds
		}
	}
}

func run(w *par.World, n int, ask bool) error {
	if n < 1 {
		return errors.New("-n has to be positive")
	}
	const home = 0
	net := build(par.Block(w, n)).balanced(w)
	towns := net.roads.Domain()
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
	if ask {
		return answer(w, distance)
	}
	return nil
}

// answer prints the distances of the towns on standard input, which only rank 0 has.
func answer(w *par.World, distance *par.Array[int]) error {
	var towns []int
	for w.Rank() == 0 {
		var town int
		if _, err := fmt.Scan(&town); err == io.EOF {
			break
		} else if err != nil || town < 0 || town >= distance.Len() {
			return fmt.Errorf("word %d of the input is not a town from 0 to %d", len(towns)+1, distance.Len()-1)
		}
		towns = append(towns, town)
	}
	for _, town := range par.BroadcastSlice(w, towns) {
		w.Printf("town %d is %d away\n", town, distance.Get(town))
	}
	return nil
}

func main() {
	n := flag.Int("n", 3000, "towns")
	ask := flag.Bool("ask", false, "print the distances of the towns that standard input lists")
	flag.Parse()
	par.Main(func(w *par.World) error { return run(w, *n, *ask) })
}
