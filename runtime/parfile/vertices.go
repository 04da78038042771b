package parfile

import (
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"

	"golang.org/x/text/unicode/norm"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/edgelist"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// A vertexSet is the vertices of an edge list, under their ids or their names.
type vertexSet interface {
	// parse returns an edge whose ends mean something to this set alone.
	parse(s *text.Scanner, ordinal int) (record[float64], error)
	// renumber replaces each end by the number of smaller ones, of n in all. Of those, left are on the first side.
	renumber(t *team, rounds [][]record[float64]) (n, left int)
	// store gives the graph what the file calls its vertices.
	store(t *team, g *Graph)
}

// eachRecord yields the records of all rounds.
func eachRecord(t *team, stage string, rounds [][]record[float64]) iter.Seq[*record[float64]] {
	return func(yield func(*record[float64]) bool) {
		for k, records := range rounds {
			t.meter.Show(stage, int64(k), int64(len(rounds)))
			for k := range records {
				if !yield(&records[k]) {
					return
				}
			}
		}
	}
}

// storeIDs fills g.IDs, from a stretch that each rank has.
func storeIDs(t *team, g *Graph, first int, ids []uint64) {
	s := arrayShare[uint64](g.IDs)
	s.fill(func(data []uint64) {
		(&mover{team: t, layout: s.Layout, width: 8, share: element.BytesIn(data)}).scatter(first, element.BytesIn(ids))
	})
}

// In a bipartite graph, an id on the second side has this bit.
const rightSide = 1 << 63

type idSet struct {
	list *edgelist.List
	ranking[uint64]
}

func (v *idSet) parse(s *text.Scanner, _ int) (record[float64], error) {
	ids, weight, err := v.list.Numbered(s)
	if v.list.Bipartite && err == nil {
		if max(ids[0], ids[1]) >= rightSide {
			err = errors.New("the ids of a bipartite graph have to be below 2^63")
		}
		ids[1] |= rightSide
	}
	return record[float64]{ids[0], ids[1], s.Line, weight}, err
}

func (v *idSet) renumber(t *team, rounds [][]record[float64]) (n, left int) {
	vertex := map[uint64]uint64{}
	for r := range eachRecord(t, "collecting ids", rounds) {
		vertex[r.row], vertex[r.col] = 0, 0
	}
	seen := slices.AppendSeq(make([]uint64, 0, len(vertex)), maps.Keys(vertex))
	slices.Sort(seen)
	for k, number := range v.number(t, seen, func(out parcel[uint64]) parcel[uint64] { return exchange(t, out, nil) }) {
		vertex[seen[k]] = number
	}
	for r := range eachRecord(t, "numbering vertices", rounds) {
		r.row, r.col = vertex[r.row], vertex[r.col]
	}
	return v.n, v.below(t, rightSide)
}

func (v *idSet) store(t *team, g *Graph) {
	for k := 0; k < len(v.keys) && v.list.Bipartite; k++ {
		v.keys[k] &^= rightSide
	}
	storeIDs(t, g, v.first, v.keys)
}

// A nameSet keeps each name after a byte for its side.
type nameSet struct {
	list  *edgelist.List
	index map[string]uint64 // in the order in which this rank met them
	key   []byte
	ranking[string]
}

func (v *nameSet) parse(s *text.Scanner, _ int) (record[float64], error) {
	names, weight, err := v.list.ByName(s)
	var ends [2]uint64
	for end, name := range names {
		if v.key = appendComposed(append(v.key[:0], 0), name); v.list.Bipartite {
			v.key[0] = byte(end)
		}
		var known bool
		if ends[end], known = v.index[string(v.key)]; !known {
			ends[end] = uint64(len(v.index))
			v.index[string(v.key)] = ends[end]
		}
	}
	return record[float64]{ends[0], ends[1], s.Line, weight}, err
}

// appendComposed makes a letter and its accent one, since keyboards and systems differ in that.
func appendComposed(key, name []byte) []byte {
	if norm.NFC.QuickSpan(name) == len(name) {
		return append(key, name...) // without the allocation of Append
	}
	return norm.NFC.Append(key, name...)
}

func (v *nameSet) renumber(t *team, rounds [][]record[float64]) (n, left int) {
	seen := slices.AppendSeq(make([]string, 0, len(v.index)), maps.Keys(v.index))
	slices.Sort(seen)
	vertex := make([]uint64, len(seen))
	for k, number := range v.number(t, seen, func(out parcel[string]) parcel[string] { return exchangeStrings(t, out) }) {
		vertex[v.index[seen[k]]] = number
	}
	v.index = nil
	for r := range eachRecord(t, "numbering vertices", rounds) {
		r.row, r.col = vertex[r.row], vertex[r.col]
	}
	return v.n, v.below(t, "\x01")
}

func (v *nameSet) store(t *team, g *Graph) {
	numbers := make([]uint64, len(v.keys))
	for k := range numbers {
		numbers[k] = uint64(v.first + k)
	}
	storeIDs(t, g, v.first, numbers)

	g.Names = par.NewLists[byte](g.Edges.Domain())
	s := listsShare(g.Names)
	owner := func(k int) int { return s.Layout.Axes[2].Owner(v.first + k) }
	vertices, names := exchange(t, pack(t, numbers, nil, owner), nil).values, exchangeStrings(t, pack(t, v.keys, nil, owner)).values
	s.fill(func(rows [][]byte) {
		for k, vertex := range vertices {
			rows[s.Layout.Position(0, 0, int(vertex))-s.Layout.Base] = []byte(names[k][1:])
		}
	})
}
