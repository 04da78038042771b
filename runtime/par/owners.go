package par

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/element"
)

// ByOwner returns a domain with the indices of owners, each on the rank that its element names. It is
// collective. No rank holds a table of all the owners, so [Domain.Owner] may have to ask another.
// Copy brings arrays and lists onto the domain.
//
// The domain cannot be part of a [Product], and a rank may own at most 1<<31 - 1 indices. It takes
// about 20 bytes for each index that the rank owns, and up to 10 more for the others that it has
// asked about.
func ByOwner[T Integer](owners *Array[T]) Domain {
	deal, elements, first := collective.Dealing(&owners.store.Share, "ByOwner")
	ranks := make([]int32, elements.N)
	for k, owner := range element.As[T](elements) {
		if ranks[k] = int32(owner); owner < 0 || uint64(owner) >= uint64(deal.Size()) {
			panic(fmt.Errorf("par: ByOwner needs ranks from 0 to %d, but element %d is %d", deal.Size()-1, first+k, owner))
		}
	}
	return Domain(deal.ByOwner(ranks))
}

// ByCoordinates is [ByOwner] for points. Each rank gets about as many, and those lie
// together. at returns where an element of a is; in a plane, leave one coordinate 0.
func ByCoordinates[T any](a *Array[T], at func(T) [3]float64) Domain {
	deal, elements, _ := collective.Dealing(&a.store.Share, "ByCoordinates")
	points := make([][3]float64, elements.N)
	for k, v := range element.As[T](elements) {
		points[k] = at(v)
	}
	return Domain(deal.ByCoordinates(points))
}

// ByAdjacency is [ByOwner] for a graph or a sparse matrix. Each rank gets about as many rows, and few edges
// join those of different ranks. index returns the row that an element of l leads to.
//
// It coarsens the graph, cuts it and refines the cut. That takes much longer than [ByCoordinates],
// and the shares may differ by a few percent.
func ByAdjacency[T any](l *Lists[T], index func(T) int) Domain {
	deal, rows, _ := collective.Dealing(&l.store.Share, "ByAdjacency")
	starts, neighbours := make([]int, 1, rows.N+1), []int(nil)
	for _, row := range element.As[[]T](rows) {
		for _, v := range row {
			neighbours = append(neighbours, index(v))
		}
		starts = append(starts, len(neighbours))
	}
	return Domain(deal.ByAdjacency(starts, neighbours))
}
