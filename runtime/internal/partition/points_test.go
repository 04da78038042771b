package partition

import (
	"cmp"
	"math"
	"slices"
	"testing"
)

func TestPointsCutGridsIntoBlocks(t *testing.T) {
	mesh, grid := triangles(60), cube(12)
	for _, c := range []struct {
		name  string
		in    input
		size  int
		ideal []int32
		over  float64 // the cut may be this many times the ideal one
	}{
		{"mesh", mesh, 8, mesh.blocks(60, 4, 2, 1), 1},
		{"cube", grid, 8, grid.blocks(12, 2, 2, 2), 1},
		{"mesh on 6", mesh, 6, mesh.blocks(60, 2, 3, 1), 1},
		{"mesh on 7, through its rows", mesh, 7, mesh.blocks(60, 2, 3, 1), 1.2},
	} {
		t.Run(c.name, func(t *testing.T) {
			n := len(c.in.points)
			owners, cost := c.in.byPoints(evenShares(n, c.size))
			checkBalance(t, owners, n, c.size, 0)
			if cut, ideal := c.in.cut(owners), c.in.cut(c.ideal); float64(cut) > c.over*float64(ideal) {
				t.Errorf("the cut is %d, and that of blocks %d", cut, ideal)
			}
			if cost.calls > 36 || cost.bytes > 120_000 {
				t.Errorf("it costs %+v", cost)
			}
		})
	}
}

// On a line the parts have to be intervals, with ties in order of index.
func TestPointsOnALineAreSorted(t *testing.T) {
	random := newRandom()
	sign := func() float64 { return float64(1 - 2*random.IntN(2)) }
	for name, draw := range map[string]func() float64{
		"equal":      func() float64 { return 1.5 },
		"zeros":      func() float64 { return sign() * 0 },
		"huge":       func() float64 { return sign() * math.MaxFloat64 * random.Float64() },
		"tiny":       func() float64 { return sign() * math.SmallestNonzeroFloat64 * float64(random.IntN(3)) },
		"all scales": func() float64 { return math.Ldexp(sign(), random.IntN(2000)-1000) },
		"clusters":   func() float64 { return float64(random.IntN(3)) + 1e-13*random.Float64() },
	} {
		for _, starts := range [][]int{evenShares(1000, 5), {0, 0, 700, 700, 701}, evenShares(3, 7), {0, 0, 0}, {0, 9}} {
			random = newRandom()
			size := len(starts) - 1
			in, order := input{points: make([][3]float64, starts[size])}, make([]int, starts[size])
			for i := range order {
				in.points[i], order[i] = [3]float64{-1e300, draw(), 7}, i
			}
			owners, cost := in.byPoints(starts)
			checkBalance(t, owners, len(order), size, 0)
			slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(in.points[i][1], in.points[j][1]) })
			if !slices.IsSortedFunc(order, func(i, j int) int { return int(owners[i] - owners[j]) }) {
				t.Errorf("%s in the shares %v: the parts overlap", name, starts)
			}
			if cost.calls > 50 {
				t.Errorf("%s in the shares %v: %d calls", name, starts, cost.calls)
			}
		}
	}
}
