package element

import (
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/internal/layout"
)

func TestPiecesFollowEachOther(t *testing.T) {
	data := make([]int32, 4000)
	for k := range data {
		data[k] = int32(k)
	}
	shard := Shard{Type: Plain(4), Data: ItemsOf(data)}
	pick := func(s Selection) []int32 {
		picked := make([]int32, s.N)
		shard.Pick(ItemsOf(picked), &s)
		return picked
	}
	var all Selection
	all.Add(layout.Linear{First: 3, Step: layout.Extent{500, 40, 2}}, layout.Extent{7, 5, 11, 1, 1, 1})
	all.Add(layout.Linear{First: 9}, layout.Once)
	all.Add(layout.Linear{Step: layout.Extent{0, 1, 100}}, layout.Extent{1, 13, 9, 1, 1, 1})
	for _, n := range []int{1, 4, 30, 100, 1000} {
		var joined []int32
		for _, piece := range all.Pieces(n) {
			if joined = append(joined, pick(piece)...); piece.N == 0 || piece.N >= 2*n {
				t.Errorf("a piece of about %d has %d", n, piece.N)
			}
		}
		if !slices.Equal(joined, pick(all)) {
			t.Errorf("pieces of %d have %v", n, joined)
		}
	}
}
