package interval

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFindAgreesWithASearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var set Set[int]
	var all []*Entry[int]
	for range 20_000 {
		start := uintptr(random.IntN(2000))
		end := start + 1 + uintptr(random.IntN(1<<random.IntN(7)))
		overlaps := func(e *Entry[int]) bool { return e.start < end && start < e.end }
		found := set.Find(start, end)
		if (found != nil) != slices.ContainsFunc(all, overlaps) || found != nil && (!overlaps(found) || !slices.Contains(all, found)) {
			t.Fatalf("[%d, %d) finds %+v", start, end, found)
		}
		if i := random.IntN(200); i < len(all) {
			set.Remove(all[i])
			all = slices.Delete(all, i, i+1)
		} else {
			all = append(all, new(Entry[int]))
			set.Add(all[len(all)-1], start, end)
		}
	}
}

func height(e *Entry[int]) int {
	if e == nil {
		return 0
	}
	return 1 + max(height(e.left), height(e.right))
}

func TestRangesInOrderMakeAShallowTree(t *testing.T) {
	for _, stride := range []int{0, 8} {
		var set Set[int]
		entries := make([]Entry[int], 1<<16)
		for i := range entries {
			set.Add(&entries[i], uintptr(i*stride), uintptr(i*stride+8))
		}
		if h := height(set.root); h > 3*16 {
			t.Errorf("stride %d: the height is %d", stride, h)
		}
	}
}
