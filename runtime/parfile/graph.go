package parfile

import (
	"cmp"
	"math/cmplx"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/edgelist"
	"github.com/commopt/commopt/runtime/parfile/internal/market"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// An Edge leaves the vertex whose row it is in.
type Edge struct {
	To     int
	Weight float64 // 1 if the file has none
}

// A Graph has its vertices numbered from 0, in ascending order of their ids, or of the bytes of their names.
type Graph struct {
	// Edges has those that leave each vertex, in order of To. Loops are kept,
	// and so are repeated edges, in the file's order.
	Edges *par.Lists[Edge]
	// IDs has the number that the file has for each vertex. If the file has names, it counts from 0.
	IDs *par.Array[uint64]
	// Names has the name of each vertex, or is nil if the file has numbers.
	Names *par.Lists[byte]
	// Left is 0, unless the file says that the graph is bipartite. It is then the number of
	// vertices on the side of the first column, which come before the others.
	Left int
}

// Name returns what the file calls a vertex: its name, or its id in digits. It is
// collective. In a block, read g.Names or g.IDs.
func (g *Graph) Name(v int) string {
	if g.Names != nil {
		return string(g.Names.Row(v))
	}
	return strconv.FormatUint(g.IDs.Get(v), 10)
}

// ReadGraph reads an edge list or a square Matrix Market file, and spreads its
// vertices by a layout such as par.Block. A line of an edge list is one directed
// edge, or one in each direction under KONECT's "% sym" and "% bip". A matrix has an edge
// for each entry that [ReadMatrix] would give, and its ids count from 1.
//
// The header or the order tells which columns are the ends and the weight. If
// they leave a doubt, the error lists the columns for [WithEndpoints] and [WithWeight].
func ReadGraph(w *par.World, path string, layout func(w *par.World, n int) par.Domain, options ...Option) (*Graph, error) {
	c := choicesOf(options)
	return together(w, c.describe("ReadGraph"), path, func(t *team) (*Graph, error) {
		f, err := openText(t, c.Hints)
		if err != nil {
			return nil, err
		}
		defer f.close()
		domain := func(n int) par.Domain { return layout(w, n) }
		// Without its banner, a matrix's size would pass for an edge.
		if market.Is(f.sample) || extension(path) == ".mtx" {
			return graphOfMatrix(f, c.Weight != edgelist.NoWeight, domain)
		}
		return graphOfEdges(f, c.Choice, domain)
	})
}

// extension returns the end of a file's name in lower case, without any ".gz".
func extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

func edgeOf(r record[float64]) Edge { return Edge{int(r.col), r.value} }

func byTarget(a, b Edge) int { return cmp.Compare(a.To, b.To) }

func unweightedEdge[V any](r record[V]) Edge { return Edge{int(r.col), 1} }

func graphOfMatrix(f *textFile, weighted bool, domain func(n int) par.Domain) (*Graph, error) {
	g := new(Graph)
	ofReal, ofComplex := edgeOf, func(r record[complex128]) Edge { return Edge{int(r.col), cmplx.Abs(r.value)} }
	if !weighted {
		ofReal, ofComplex = unweightedEdge, unweightedEdge
	}
	m, err := f.marketHeader()
	switch {
	case err != nil:
	case m.Rows != m.Cols:
		err = text.Errorf(m.SizeLine, "a graph needs a square matrix, but this is %d by %d", m.Rows, m.Cols)
	case m.Field == market.Complex:
		g.Edges, err = readMarket(f, m, domain, ofComplex, byTarget)
	default:
		g.Edges, err = readMarket(f, m, domain, ofReal, byTarget)
	}
	if err != nil {
		return nil, err
	}
	g.IDs = par.NewArray[uint64](g.Edges.Domain())
	s := arrayShare[uint64](g.IDs)
	s.fill(func(ids []uint64) {
		for _, run := range s.Layout.Runs(nil, f.rank, s.Layout.Whole()) {
			for k := range run.N {
				ids[run.Offset+k] = uint64(run.Flat + k*run.Step + 1)
			}
		}
	})
	return g, nil
}

func graphOfEdges(f *textFile, c edgelist.Choice, domain func(n int) par.Domain) (*Graph, error) {
	list, err := edgelist.New(f.sample, c)
	if err != nil {
		return nil, err
	}
	f.skipTo(list.Start)
	var vertices vertexSet = &idSet{list: list}
	if list.Named {
		vertices = &nameSet{list: list, index: map[string]uint64{}}
	}
	rounds, total, err := readRecords(f, list.Dialect, vertices.parse)
	if err != nil {
		return nil, err
	} else if total == 0 {
		return nil, edgelist.ErrNoEdges
	}
	edge, err := weighing(f, list)
	if err != nil {
		return nil, err
	}
	n, left := vertices.renumber(f.team, rounds)
	d := domain(n)
	g := &Graph{Edges: par.NewLists[Edge](d), IDs: par.NewArray[uint64](d)}
	edges := listsShare(g.Edges)
	if err := checkShape(edges.Layout, n); err != nil {
		return nil, err
	}
	if vertices.store(f.team, g); list.Bipartite {
		g.Left = left
	}
	var mirror func([]record[float64], record[float64]) []record[float64]
	if list.Undirected {
		mirror = expander[float64](&market.Header{Symmetry: market.Symmetric})
	}
	toOwners(f.team, edges.Layout, rounds, mirror)
	fillRows(f.team, edges, rounds, edge, byTarget)
	return g, nil
}

// weighing returns how a record becomes an edge, now that the whole file has shown whether it has weights.
func weighing(f *textFile, list *edgelist.List) (func(record[float64]) Edge, error) {
	var all edgelist.Tally
	for _, tally := range gather(f.team, list.Tally) {
		all.Add(tally)
	}
	weighted, line, err := list.Weighted(all)
	if err = f.earliest(err, line); err != nil || !weighted {
		return unweightedEdge, err
	}
	return edgeOf, f.checkDecimals(&list.Decimals)
}
