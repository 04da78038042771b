package layout

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func randomDeal(rng *rand.Rand, n int) Deal {
	if rng.IntN(2) == 0 {
		return Deal{N: n, Cycle: rng.IntN(6)}
	}
	edges := []int{0, n}
	for range rng.IntN(8) {
		edges = append(edges, rng.IntN(n+1))
	}
	slices.Sort(edges)
	return Deal{N: n, Edges: edges}
}

func randomAxes(rng *rand.Rand) (ranks int, axes []Axis) {
	ranks = 1 + rng.IntN(12)
	switch rng.IntN(3) {
	case 0:
		return ranks, []Axis{randomDeal(rng, rng.IntN(60)).Over(ranks)}
	case 1:
		return ranks, Product(ranks, randomDeal(rng, rng.IntN(12)), randomDeal(rng, rng.IntN(12)))
	}
	return ranks, Grid(ranks, []int{rng.IntN(9), rng.IntN(9), rng.IntN(9)}[rng.IntN(2):]...)
}

func TestSharesTileTheArray(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		ranks, axes := randomAxes(rng)
		viewer := New(rng.IntN(ranks), axes...)
		position := 0
		for rank := range ranks {
			l := New(rank, axes...)
			if l.Base != position {
				t.Fatalf("%v: rank %d starts at %d, want %d", axes, rank, l.Base, position)
			}
			for _, r := range viewer.Runs(nil, rank, l.Whole()) {
				for k := range r.N {
					one := r.Part(k, k+1)
					at := one.First
					holder, offset := viewer.Holder(position)
					if viewer.Position(at[0], at[1], at[2]) != position || holder != rank ||
						offset != one.Offset || l.Unflat(one.Flat) != at || l.RankOrdered() && one.Flat != position {
						t.Fatalf("%v: %v is misplaced", axes, at)
					}
					position++
				}
			}
			if position != l.Base+l.Share() {
				t.Fatalf("%v: rank %d has a share of %d, but runs of %d", axes, rank, l.Share(), position-l.Base)
			}
		}
		if position != viewer.Len() {
			t.Fatalf("%v: the shares hold %d of %d", axes, position, viewer.Len())
		}
	}
}

func TestOwners(t *testing.T) {
	for _, c := range []struct {
		axis Axis
		want []int
	}{
		{Axis{N: 7, Ranks: 3}, []int{0, 0, 0, 1, 1, 2, 2}},
		{Axis{N: 2, Ranks: 4}, []int{0, 1}},
		{Axis{N: 5, Ranks: 3, Cycle: 1}, []int{0, 1, 2, 0, 1}},
		{Axis{N: 7, Ranks: 2, Cycle: 2}, []int{0, 0, 1, 1, 0, 0, 1}},
		{Deal{N: 5, Edges: []int{0, 1, 1, 5}}.Over(3), []int{0, 2, 2, 2, 2}},
		{Deal{N: 5, Edges: []int{0, 4, 5}}.Over(4), []int{0, 0, 0, 0, 2}},
		{Deal{N: 5, Edges: []int{0, 1, 2, 4, 5}}.Over(2), []int{0, 0, 1, 1, 1}},
	} {
		for i, want := range c.want {
			if got := c.axis.Owner(i); got != want {
				t.Errorf("%v: the owner of %d is %d, want %d", c.axis, i, got, want)
			}
		}
	}
}

func TestGridIsSquarest(t *testing.T) {
	for _, c := range []struct {
		ranks       int
		sizes, want []int
	}{
		{2, []int{61, 67}, []int{2, 1}},
		{2, []int{4, 1000}, []int{1, 2}},
		{12, []int{100, 100}, []int{4, 3}},
		{7, []int{100, 100}, []int{7, 1}},
		{12, []int{9, 9, 9}, []int{3, 2, 2}},
		{64, []int{9, 9, 9}, []int{4, 4, 4}},
	} {
		var got []int
		for _, a := range Grid(c.ranks, c.sizes...) {
			got = append(got, a.Ranks)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("Grid(%d, %v) = %v, want %v", c.ranks, c.sizes, got, c.want)
		}
	}
}

func TestFollowStaysInOneShare(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		a := randomDeal(rng, 1+rng.IntN(60)).Over(2 + rng.IntN(3))
		index, nest := Linear{First: rng.IntN(a.N), Step: Extent{1: rng.IntN(25) - 12, 2: rng.IntN(9) - 4}}, Extent{1, 9, 9, 1, 1, 1}
		local := index
		owner := a.Follow(&local, &nest)
		for trip := range nest[1] * nest[2] {
			at := &Extent{1: trip / nest[2], 2: trip % nest[2]}
			if p, want := a.Locate(index.At(at)); p != owner || local.At(at) != want {
				t.Fatalf("%v: %v at %v is not where it is said to be", a, index, at)
			}
		}
	}
}

func TestCoverTakesEachPointOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		whole, taken := Extent{1 + rng.IntN(3), 1 + rng.IntN(4), 1 + rng.IntN(5), 1, 1 + rng.IntN(3), 1}, make(map[Extent]int)
		whole.Cover(Extent{}, func(corner Extent, box *Extent) {
			for dim, n := range box {
				box[dim] = 1 + rng.IntN(n)
			}
			for k := range box[0] * box[1] * box[2] * box[4] {
				at := corner
				for dim, n := range box {
					at[dim], k = at[dim]+k%n, k/n
				}
				taken[at]++
			}
		})
		for at, times := range taken {
			if times != 1 || len(taken) != whole[0]*whole[1]*whole[2]*whole[4] {
				t.Fatalf("%v is taken %d times, among %d points of %v", at, times, len(taken), whole)
			}
		}
	}
}

func TestProductGivesEachPieceItsRanks(t *testing.T) {
	pieces := func(n int) Deal { return Deal{N: 100, Edges: append(make([]int, n), 100)} }
	cyclic := Deal{N: 100, Cycle: 4}
	for _, c := range []struct {
		ranks         int
		rows, columns Deal
		want          [2]int
	}{
		{12, cyclic, cyclic, [2]int{4, 3}},
		{12, cyclic, pieces(1), [2]int{12, 1}},
		{12, pieces(1), cyclic, [2]int{1, 12}},
		{12, pieces(2), cyclic, [2]int{2, 6}},
		{12, pieces(3), pieces(4), [2]int{3, 4}},
		{6, pieces(2), pieces(1), [2]int{6, 1}},
	} {
		if axes := Product(c.ranks, c.rows, c.columns); [2]int{axes[0].Ranks, axes[1].Ranks} != c.want {
			t.Errorf("Product(%d, %v, %v) = %v, want a grid of %v", c.ranks, c.rows, c.columns, axes, c.want)
		}
	}
}

func TestAVectorLiesWithAPartOfEachRow(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		ranks := 1 + rng.IntN(12)
		rows := randomDeal(rng, rng.IntN(60))
		if rows.Cycle == 0 && rows.Edges == nil {
			rows.N -= rows.N % ranks // or the seams may differ
		}
		matrix, vector := New(0, Product(ranks, rows, randomDeal(rng, 24))...), rows.Over(ranks)
		for i := range rows.N {
			if matrix.Coord(vector.Owner(i))[1] != matrix.Axes[1].Owner(i) {
				t.Fatalf("%v on %d ranks: element %d is not on the grid's row that has row %[3]d", rows, ranks, i)
			}
		}
	}
}
