package schedule

import (
	"slices"
	"testing"
)

func TestATreeReachesEachReaderOnce(t *testing.T) {
	readers := []int{0, 2, 3, 5, 6, 7, 8, 10, 11, 12, 15}
	for owner := range 17 {
		tree := newTree(owner, readers)
		reached := tree.children(0)
		for k := 0; k < len(reached); k++ {
			reached = append(reached, tree.children(tree.placeOf(reached[k]))...)
		}
		slices.Sort(reached)
		if want := slices.DeleteFunc(slices.Clone(readers), func(r int) bool { return r == owner }); !slices.Equal(reached, want) {
			t.Errorf("rank %d reaches %v, want %v", owner, reached, want)
		}
	}
}
