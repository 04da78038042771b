package layout

import "slices"

// Grid returns contiguous axes of the given sizes over the squarest grid of
// ranks, turned so that the cuts between shares are small.
func Grid(ranks int, sizes ...int) []Axis {
	var best []int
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
		if best == nil || sum < bestSum || sum == bestSum && cut < bestCut {
			best, bestSum, bestCut = slices.Clone(grid), sum, cut
		}
	})
	axes := make([]Axis, len(sizes))
	for k, n := range sizes {
		axes[k] = Axis{N: n, Ranks: best[k]}
	}
	return axes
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
