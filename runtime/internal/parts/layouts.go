package parts

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// linesOf returns the user's axes of a layout that is like l, but does not cut one axis.
func linesOf(l *layout.Layout, along int) []layout.Axis {
	axes, first := slices.Clone(l.Axes[:]), 3-l.Dims
	ranks := axes[along].Ranks
	if ranks == 1 {
		return axes[first:]
	}
	// Its ranks go to the outermost other axis, so that few of them exchange elements and long rows stay whole.
	to := first
	if to == along {
		to++
	}
	if axes[to].N < axes[to].Ranks*ranks {
		return layout.Along(l.Ranks(), l.Size[first:], func(axis int) bool { return first+axis != along })
	}
	axes[along], axes[to] = layout.Axis{N: axes[along].N, Ranks: 1}, layout.Axis{N: axes[to].N, Ranks: axes[to].Ranks * ranks}
	return axes[first:]
}

// tilesOf returns the user's axes of the layout that is nearest to l and cuts no tile, and those of the tiles.
func tilesOf(l *layout.Layout, size layout.Index) (elements, tiles []layout.Axis) {
	for axis := 3 - l.Dims; axis < 3; axis++ {
		a, side := l.Axes[axis], size[axis]
		count := (a.N + side - 1) / side
		if a.Cycle > 0 {
			cycle := max(a.Cycle/side, 1)
			elements = append(elements, layout.Axis{N: a.N, Ranks: a.Ranks, Cycle: cycle * side})
			tiles = append(tiles, layout.Axis{N: count, Ranks: a.Ranks, Cycle: cycle})
			continue
		}
		cuts, starts := make([]int, a.Ranks+1), make([]int, a.Ranks+1)
		for place := range cuts {
			if cuts[place] = (a.Before(place) + side/2) / side; a.Before(place) == a.N {
				cuts[place] = count
			}
			starts[place] = min(cuts[place]*side, a.N)
		}
		elements = append(elements, layout.Deal{N: a.N, Edges: starts}.Over(a.Ranks))
		tiles = append(tiles, layout.Deal{N: count, Edges: cuts}.Over(a.Ranks))
	}
	return elements, tiles
}
