// Triangles counts the triangles of a graph. Directions, weights, loops and
// repeated edges make no difference.
//
//	commopt run -n 4 ./examples/triangles [FILE]
//
// FILE is an edge list or a Matrix Market file. Without it, a graph is generated.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/commopt/commopt/examples/graphfile"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

var size = flag.Int("n", 20000, "vertices of the generated graph")

// ring links each vertex to the next three. From 10 vertices up, that makes three triangles for each.
func ring(w *par.World, n int) *par.Lists[parfile.Edge] {
	edges := par.NewLists[parfile.Edge](par.Block(w, n))
	par.For(edges.Domain(), func(u int) {
		for step := range 3 {
			edges.Append(u, parfile.Edge{To: (u + step + 1) % n})
		}
	})
	return edges
}

// orient returns each edge once, in the sorted row of whichever end has fewer.
// That keeps the rows short, even a hub's.
func orient(edges *par.Lists[parfile.Edge]) *par.Lists[int] {
	d := edges.Domain()
	degree, mixed, sorted := par.NewArray[int](d), par.NewLists[int](d), par.NewLists[int](d)
	par.For(d, func(u int) {
		for _, e := range edges.Row(u) {
			par.Add(degree.At(u), 1)
			par.Add(degree.At(e.To), 1)
		}
	})
	par.For(d, func(u int) {
		for _, e := range edges.Row(u) {
			mine, theirs := degree.Get(u), degree.Get(e.To)
			if mine < theirs || mine == theirs && u < e.To {
				mixed.Append(u, e.To)
			} else if u != e.To {
				mixed.Append(e.To, u)
			}
		}
	})
	par.For(d, func(u int) {
		row := slices.Clone(mixed.Row(u))
		slices.Sort(row)
		for _, v := range slices.Compact(row) {
			sorted.Append(u, v)
		}
	})
	return sorted
}

// common counts the values that two sorted slices share.
func common(a, b []int) (n int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			n, a, b = n+1, a[1:], b[1:]
		}
	}
	return n
}

func triangles(w *par.World, edges *par.Lists[parfile.Edge]) int {
	next, total := orient(edges), par.NewSum[int](w)
	par.For(next.Domain(), func(u int) {
		mine := next.Row(u)
		for _, v := range mine {
			total.Put(common(mine, next.Row(v)))
		}
	})
	return total.Take()
}

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: triangles [flags] [FILE]")
		flag.PrintDefaults()
	}
	flag.Parse()
	par.Main(func(w *par.World) error {
		if flag.NArg() > 1 {
			return errors.New("give at most one file, after the flags")
		}
		if *size < 1 {
			return errors.New("-n has to be positive")
		}
		if flag.NArg() == 0 {
			w.Printf("triangles %d\n", triangles(w, ring(w, *size)))
			return nil
		}
		g, err := graphfile.Read(w, flag.Arg(0))
		if err != nil {
			return err
		}
		w.Printf("triangles %d\n", triangles(w, g.Edges))
		return nil
	})
}
