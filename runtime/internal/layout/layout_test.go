package layout

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func randomAxes(rng *rand.Rand) (ranks int, axes []Axis) {
	ranks = 1 + rng.IntN(12)
	if rng.IntN(2) == 0 {
		return ranks, []Axis{{N: rng.IntN(60), Ranks: ranks, Cycle: rng.IntN(6)}}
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
						offset != one.Offset || l.Unflat(one.Flat) != at {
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
		{Axis{7, 3, 0}, []int{0, 0, 0, 1, 1, 2, 2}},
		{Axis{2, 4, 0}, []int{0, 1}},
		{Axis{5, 3, 1}, []int{0, 1, 2, 0, 1}},
		{Axis{7, 2, 2}, []int{0, 0, 1, 1, 0, 0, 1}},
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
