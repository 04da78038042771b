package layout

import (
	"slices"
	"testing"
)

func TestOffsetsInDenseAndSparseListings(t *testing.T) {
	const n = 1024
	for _, step := range []int{1, 3, 64, 200, 2 * n} {
		var own []int
		for index := step / 2; index < n; index += step {
			own = append(own, index)
		}
		listing := NewListed(0, []int{len(own), n - len(own)}, own, nil).Listed()
		for index := range n + 1 {
			want, has := slices.BinarySearch(own, index)
			if got, found := listing.Offset(index); got != want || found != has {
				t.Fatalf("step %d: index %d is at %d, %v; want %d, %v", step, index, got, found, want, has)
			}
		}
	}
}
