package collective

import (
	"fmt"
	"math"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/partition"
)

// Dealing begins a collective call that makes a layout by owner from the elements of s. It returns them in
// contiguous shares, with the index of this rank's first. The caller then has each rank call one of the methods.
func Dealing(s *engine.Share, call string) (_ Deal, elements element.Items, first int) {
	if s.Domain().LayoutKey() != s.Domain().World().Dealt(layout.Deal{N: s.Len()}).LayoutKey() {
		s = inBlocks(s)
	}
	return Deal{s, group{s.Collective(call)}, call}, s.Data, s.Base
}

// A Deal is such a call.
type Deal struct {
	home *engine.Share
	group
	call string
}

// ByCoordinates returns the domain that bisects the points of this rank's elements, and all others.
func (d Deal) ByCoordinates(points [][3]float64) engine.Domain {
	for k, p := range points {
		if sum := p[0]*0 + p[1]*0 + p[2]*0; math.IsNaN(sum) {
			panic(fmt.Errorf("par: %s needs finite coordinates, but element %d is at %v", d.call, d.home.Base+k, p))
		}
	}
	return d.ByOwner(partition.Points(d.group, d.home.Bases(), points))
}

// ByAdjacency returns the domain that cuts few edges of a graph, of which this rank has some compressed rows.
func (d Deal) ByAdjacency(rowStarts, neighbours []int) engine.Domain {
	for row := range rowStarts[1:] {
		for _, j := range neighbours[rowStarts[row]:rowStarts[row+1]] {
			if j < 0 || j >= d.home.Len() {
				panic(fmt.Errorf("par: %s needs neighbours from 0 to %d, but row %d has %d", d.call, d.home.Len()-1, d.home.Base+row, j))
			}
		}
	}
	return d.ByOwner(partition.Graph(d.group, d.home.Bases(), rowStarts, neighbours))
}

// ByOwner returns the domain in which the indices of this rank's elements have some owners.
func (d Deal) ByOwner(owners []int32) engine.Domain {
	regular := d.home.Domain()
	if d.Size() == 1 {
		return regular
	}
	given, own := make([][]int, d.Size()), []int(nil)
	for k, owner := range owners {
		given[owner] = append(given[owner], d.home.Base+k)
	}
	// An owner has its indices in the order of their homes, and tells each home where its part starts.
	counts, starts := make([]int, d.Size()), make([][]int, d.Size())
	for home, part := range deliver(d.group, given) {
		if len(part) > 0 {
			starts[home], own = []int{len(own)}, append(own, part...)
		}
	}
	if counts[d.Rank()] = len(own); len(own) > layout.MostListed {
		panic(fmt.Errorf("par: %s gives rank %d more than %d indices", d.call, d.Rank(), layout.MostListed))
	}
	starts = deliver(d.group, starts)
	AllSum(d.Link, counts)

	directory, base := &engine.NewArray[int](regular).Share, 0
	directory.Change(func() {
		for owner, indices := range given {
			for k, index := range indices {
				element.As[int](directory.Data)[index-d.home.Base] = base + starts[owner][0] + k
			}
			base += counts[owner]
		}
	})
	return regular.World().Listed(counts, own, directory)
}
