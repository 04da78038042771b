package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/commopt/commopt/runtime/par"
)

// A graph is spread over the ranks by vertex. Repeated edges count each time.
type graph struct {
	vertices  par.Domain
	in        *par.Lists[int] // the tails of the edges into each vertex
	outDegree *par.Array[int]
	ids       []uint64 // what a file calls each vertex
}

func newGraph(w *par.World, n int) *graph {
	d := par.Block(w, n)
	return &graph{vertices: d, in: par.NewLists[int](d), outDegree: par.NewArray[int](d)}
}

func (g *graph) link(from, to int) {
	g.in.Append(to, from)
	par.Add(g.outDegree.At(from), 1)
}

func (g *graph) id(v int) uint64 {
	if g.ids == nil {
		return uint64(v)
	}
	return g.ids[v]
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

// load reads the file twice on every rank: for its ids, and then for its edges,
// a batch at a time, so that a rank only ever keeps its own share of them.
func load(w *par.World, file string) (*graph, error) {
	vertex := map[uint64]int{}
	for edges, err := range readEdges(file) {
		if err != nil {
			return nil, err
		}
		for _, e := range edges {
			vertex[e.from], vertex[e.to] = 0, 0
		}
	}
	if len(vertex) == 0 {
		return nil, fmt.Errorf("%s has no edges", file)
	}

	g := newGraph(w, len(vertex))
	g.ids = slices.Sorted(maps.Keys(vertex))
	for v, id := range g.ids {
		vertex[id] = v
	}
	for edges, err := range readEdges(file) {
		if err != nil {
			return nil, err
		}
		par.For(par.Block(w, len(edges)), func(k int) {
			g.link(vertex[edges[k].from], vertex[edges[k].to])
		})
	}
	return g, nil
}
