// Package graphfile has the flags with which the examples read a graph.
package graphfile

import (
	"flag"
	"math"
	"strconv"
	"strings"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

var (
	from     = flag.String("from", "", "the `column` that edges leave, by name or by number from 1 (parfile.WithEndpoints)")
	to       = flag.String("to", "", "the `column` that edges reach")
	weight   = flag.String("weight", "", "the `column` of the weights, for -least (parfile.WithWeight)")
	least    = flag.Float64("least", math.Inf(-1), "leave out edges that weigh less")
	names    = flag.Bool("names", false, "whether vertices have names, if the file leaves a doubt (parfile.WithNames)")
	header   = flag.Bool("header", false, "whether there is a header, likewise (parfile.WithHeader)")
	comments = flag.Bool("comments", false, "whether lines that start with # are comments, likewise (parfile.WithComments)")
)

// Read reads an edge list or a Matrix Market file.
func Read(w *par.World, file string) (*parfile.Graph, error) {
	options := []parfile.Option{parfile.WithEndpoints(*from, *to), parfile.WithWeight(*weight)}
	sifts := !math.IsInf(*least, -1)
	if !sifts && *weight == "" {
		options = append(options, parfile.WithWeight("none"))
	}
	doubts := map[string]parfile.Option{"names": parfile.WithNames(*names), "header": parfile.WithHeader(*header), "comments": parfile.WithComments(*comments)}
	flag.Visit(func(f *flag.Flag) {
		if option := doubts[f.Name]; option != nil {
			options = append(options, option)
		}
	})
	g, err := parfile.ReadGraph(w, file, par.Block, options...)
	if err == nil && sifts {
		g.Edges = heavy(g.Edges, *least)
	}
	return g, err
}

func heavy(edges *par.Lists[parfile.Edge], least float64) *par.Lists[parfile.Edge] {
	kept := par.NewLists[parfile.Edge](edges.Domain())
	par.For(edges.Domain(), func(u int) {
		for _, e := range edges.Row(u) {
			if e.Weight >= least {
				kept.Append(u, e)
			}
		}
	})
	return kept
}

// Label returns what to print for a vertex, which is its number if there is no file. It is collective.
func Label(g *parfile.Graph, v int) string {
	if g == nil {
		return strconv.Itoa(v)
	}
	name := g.Name(v)
	if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) {
		name = strconv.Quote(name) // so that it cannot pass for another line, or steer the terminal
	}
	switch {
	case g.Left == 0:
		return name
	case v < g.Left:
		return "left:" + name
	}
	return "right:" + name
}
