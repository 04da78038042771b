package main

import (
	"math/rand/v2"

	"github.com/commopt/commopt/examples/graphfile"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

// A graph is spread over the ranks by vertex. Repeated edges count each time.
type graph struct {
	vertices  par.Domain
	in        *par.Lists[int] // the tails of the edges into each vertex
	outDegree *par.Array[int]
	file      *parfile.Graph // with only what it calls the vertices, or nil
}

func newGraph(w *par.World, n int) *graph {
	d := par.Block(w, n)
	return &graph{vertices: d, in: par.NewLists[int](d), outDegree: par.NewArray[int](d)}
}

func (g *graph) link(from, to int) {
	g.in.Append(to, from)
	par.Add(g.outDegree.At(from), 1)
}

// generate makes a graph in which a few vertices draw most of the links.
func generate(w *par.World, n int) *graph {
	g := newGraph(w, n)
	par.For(g.vertices, func(u int) {
		rng := rand.New(rand.NewPCG(uint64(u), 1))
		for range rng.IntN(20) {
			popularity := rng.Float64()
			g.link(u, int(popularity*popularity*float64(n))*7919%n)
		}
	})
	return g
}

// load reads an edge list or a Matrix Market file. All edges count alike.
func load(w *par.World, file string) (*graph, error) {
	read, err := graphfile.Read(w, file)
	if err != nil {
		return nil, err
	}
	g := newGraph(w, read.Edges.Len())
	g.file = &parfile.Graph{IDs: read.IDs, Names: read.Names, Left: read.Left}
	par.For(g.vertices, func(u int) {
		for _, e := range read.Edges.Row(u) {
			g.link(u, e.To)
		}
	})
	return g, nil
}
