package parfile

import (
	"cmp"
	"fmt"
	"maps"
	"math/cmplx"
	"slices"
	"strings"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// An Edge leaves the vertex whose row it is in.
type Edge struct {
	To     int
	Weight float64 // 1 if the file has none
}

// A Graph has its vertices numbered from 0, in ascending order of their ids.
type Graph struct {
	// Edges has those that leave each vertex, in order of To. Loops are kept,
	// and so are repeated edges, in the file's order.
	Edges *par.Lists[Edge]
	// IDs has what the file calls each vertex.
	IDs *par.Array[uint64]
}

// ReadGraph reads an edge list or a square Matrix Market file, and spreads its
// vertices by a layout such as par.Block. A line of an edge list is one directed
// edge. A matrix has an edge for each entry that [ReadMatrix] would give, and
// its ids count from 1.
func ReadGraph(w *par.World, path string, layout func(w *par.World, n int) par.Domain) (*Graph, error) {
	return together(w, "ReadGraph", path, func(t *team) (*Graph, error) {
		// Without its banner, a matrix's size would pass for an edge.
		f, err := openText(t, strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".mtx"))
		if err != nil {
			return nil, err
		}
		defer f.close()
		domain := func(n int) par.Domain { return layout(w, n) }
		if f.IsMarket {
			return graphOfMatrix(f, domain)
		}
		return graphOfEdges(f, domain)
	})
}

func edgeOf(r record[float64]) Edge { return Edge{int(r.col), r.value} }

func byTarget(a, b Edge) int { return cmp.Compare(a.To, b.To) }

func graphOfMatrix(f *textFile, domain func(n int) par.Domain) (g *Graph, err error) {
	g = new(Graph)
	switch m := f.Market; {
	case m.Rows != m.Cols:
		err = &text.LineError{Line: m.SizeLine, Err: fmt.Errorf("a graph needs a square matrix, but this is %d by %d", m.Rows, m.Cols)}
	case m.Field == text.Complex:
		g.Edges, err = readMarket(f, domain, func(r record[complex128]) Edge { return Edge{int(r.col), cmplx.Abs(r.value)} }, byTarget)
	default:
		g.Edges, err = readMarket(f, domain, edgeOf, byTarget)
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

func graphOfEdges(f *textFile, domain func(n int) par.Domain) (*Graph, error) {
	rounds, _, err := readRecords(f, f.Edges.Parser(), func(c text.Cell) (float64, error) { return c.Value.Re, nil })
	if err != nil {
		return nil, err
	}
	ids, first, n := renumber(f.team, rounds)
	d := domain(n)
	g := &Graph{par.NewLists[Edge](d), par.NewArray[uint64](d)}
	edges, names := listsShare(g.Edges), arrayShare[uint64](g.IDs)
	if err := checkShape(edges.Layout, n); err != nil {
		return nil, err
	}
	names.fill(func(data []uint64) {
		(&mover{team: f.team, layout: names.Layout, width: 8, share: npy.Bytes(data)}).scatter(first, npy.Bytes(ids))
	})
	toOwners(f.team, edges.Layout, rounds, nil)
	fillRows(f.team, edges, rounds, edgeOf, byTarget)
	return g, nil
}

// renumber replaces each id by the number of smaller ones, of n in all. It is a
// sample sort, which leaves this rank with the ids of the vertices from first on.
func renumber(t *team, rounds [][]record[float64]) (ids []uint64, first, n int) {
	vertex := map[uint64]uint64{}
	eachID := func(stage string, change func(id uint64) uint64) {
		for k, records := range rounds {
			t.meter.Show(stage, int64(k), int64(len(rounds)))
			for k := range records {
				r := &records[k]
				r.row, r.col = change(r.row), change(r.col)
			}
		}
	}
	eachID("collecting ids", func(id uint64) uint64 { vertex[id] = 0; return id })
	seen := slices.AppendSeq(make([]uint64, 0, len(vertex)), maps.Keys(vertex))
	slices.Sort(seen)

	cuts := splitters(t, seen)
	asked := exchange(t, pack(t, seen, nil, func(k int) int {
		rank, _ := slices.BinarySearch(cuts, seen[k])
		return rank
	}), nil)
	ids = slices.Clone(asked.values)
	slices.Sort(ids)
	ids = slices.Compact(ids)
	first, n = t.sums(len(ids))
	for k, id := range asked.values {
		place, _ := slices.BinarySearch(ids, id)
		asked.values[k] = uint64(first + place)
	}
	for k, v := range exchange(t, asked, nil).values {
		vertex[seen[k]] = v
	}
	eachID("numbering vertices", func(id uint64) uint64 { return vertex[id] })
	return ids, first, n
}

// splitters returns the last id of each rank but the last, such that the ranks
// get about equal parts of everyone's sorted ids.
func splitters(t *team, sorted []uint64) (cuts []uint64) {
	type sample struct {
		id     uint64
		weight int
	}
	mine := make([]sample, 64)
	for k := range mine {
		if len(sorted) > 0 {
			// The ranks' samples are staggered, so that many ranks get as many different ones.
			mine[k] = sample{sorted[(k*t.size+t.rank)*len(sorted)/(len(mine)*t.size)], len(sorted)}
		}
	}
	samples, total, sum := gather(t, mine...), 0, 0
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.id, b.id) })
	for _, s := range samples {
		total += s.weight
	}
	for _, s := range samples {
		for sum += s.weight; len(cuts) < t.size-1 && sum*t.size >= (len(cuts)+1)*total; {
			cuts = append(cuts, s.id)
		}
	}
	return cuts
}
