package layout

import (
	"cmp"
	"slices"
)

// Grid returns contiguous axes of the given sizes over the squarest grid of
// ranks, turned so that the cuts between shares are small.
func Grid(ranks int, sizes ...int) []Axis {
	axes := make([]Axis, len(sizes))
	for k, p := range bestGrid(ranks, sizes, func([]int) int { return ranks }) {
		axes[k] = Axis{N: sizes[k], Ranks: p}
	}
	return axes
}

// bestGrid is Grid's choice, among the grids that keep most ranks busy.
func bestGrid(ranks int, sizes []int, busy func(grid []int) int) (best []int) {
	var bestSum int
	var bestCut float64
	factorizations(ranks, make([]int, 0, len(sizes)), func(grid []int) {
		sum, cut := 0, 0.0
		for k, p := range grid {
			sum += p * p
			cost := float64(p-1) / float64(max(sizes[k], 1))
			if k == len(grid)-1 {
				cost += cost // a cut across rows is strided in memory
			}
			cut += cost
		}
		if best == nil || cmp.Or(busy(best)-busy(grid), sum-bestSum, cmp.Compare(cut, bestCut)) < 0 {
			best, bestSum, bestCut = slices.Clone(grid), sum, cut
		}
	})
	return best
}

// factorizations fills grid to its capacity in every way whose product is n.
func factorizations(n int, grid []int, yield func([]int)) {
	if len(grid) == cap(grid)-1 {
		yield(append(grid, n))
		return
	}
	for p := n; p >= 1; p-- {
		if n%p == 0 {
			factorizations(n/p, append(grid, p), yield)
		}
	}
}

// Along returns contiguous axes, of which only those are cut for which a test holds.
func Along(ranks int, sizes []int, cut func(axis int) bool) (axes []Axis) {
	var lengths []int
	for axis, n := range sizes {
		if cut(axis) {
			lengths = append(lengths, n)
		}
	}
	cuts := Grid(ranks, lengths...)
	for axis, n := range sizes {
		if axes = append(axes, Axis{N: n, Ranks: 1}); cut(axis) {
			axes[axis], cuts = cuts[0], cuts[1:]
		}
	}
	return axes
}
