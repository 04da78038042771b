// Components counts the connected components of a graph, whatever the
// directions of its edges, and the vertices in the largest. If they have names, it names one.
//
//	commopt run -n 4 ./examples/components [FILE]
//
// FILE is an edge list or a Matrix Market file. Without it, a graph is generated.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/commopt/commopt/examples/graphfile"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

var size = flag.Int("n", 20000, "vertices of the generated graph")

// chains links each vertex to the seventh after it, which makes seven long components.
func chains(w *par.World, n int) *par.Lists[parfile.Edge] {
	edges := par.NewLists[parfile.Edge](par.Block(w, n))
	par.For(edges.Domain().Slice(0, max(n-7, 0)), func(u int) { edges.Append(u, parfile.Edge{To: u + 7}) })
	return edges
}

// label returns the least vertex of each one's component. In a round, every tree
// hooks its root to the least root beside it, and pointer jumping flattens the
// result. So a long path takes few rounds.
func label(w *par.World, edges *par.Lists[parfile.Edge]) *par.Array[int] {
	d := edges.Domain()
	root, changes := par.NewArray[int](d), par.NewSum[int](w)
	par.For(d, func(v int) { root.Set(v, v) })
	for {
		hooks := par.NewArray[int](d)
		hooks.Copy(root)
		par.For(d, func(u int) {
			for _, e := range edges.Row(u) {
				if a, b := root.Get(u), root.Get(e.To); a != b {
					par.Min(hooks.At(max(a, b)), min(a, b))
					changes.Put(1)
				}
			}
		})
		if changes.Take() == 0 {
			return root
		}
		root = hooks
		for flat := false; !flat; flat = changes.Take() == 0 {
			par.For(d, func(v int) {
				parent := root.Get(v)
				if above := root.Get(parent); above != parent {
					root.Set(v, above)
					changes.Put(1)
				}
			})
		}
	}
}

// components also returns the first vertex of the largest.
func components(w *par.World, edges *par.Lists[parfile.Edge]) (count, largest, first int) {
	d, root := edges.Domain(), label(w, edges)
	members, roots, most := par.NewArray[int](d), par.NewSum[int](w), par.NewArgMax[int](w)
	par.For(d, func(v int) { par.Add(members.At(root.Get(v)), 1) })
	par.For(d, func(v int) {
		roots.Put(min(members.Get(v), 1))
		most.Put(v, members.Get(v))
	})
	first, largest = most.Take()
	return roots.Take(), max(largest, 0), first
}

func load(w *par.World) (*parfile.Graph, error) {
	switch {
	case flag.NArg() > 1:
		return nil, errors.New("give at most one file, after the flags")
	case *size < 1:
		return nil, errors.New("-n has to be positive")
	case flag.NArg() == 0:
		return &parfile.Graph{Edges: chains(w, *size)}, nil
	}
	return graphfile.Read(w, flag.Arg(0))
}

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: components [flags] [FILE]")
		flag.PrintDefaults()
	}
	flag.Parse()
	par.Main(func(w *par.World) error {
		g, err := load(w)
		if err != nil {
			return err
		}
		count, largest, first := components(w, g.Edges)
		w.Printf("components %d\nlargest %d\n", count, largest)
		if g.Names != nil {
			w.Printf("it holds %s\n", graphfile.Label(g, first))
		}
		return nil
	})
}
