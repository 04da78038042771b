package lookup

import (
	"slices"
	"testing"
)

func TestRecentDropsTheHalfThatWasUsedLongestAgo(t *testing.T) {
	var dropped []int
	c := Recent[int, int]{Limit: 4, Evict: func(v int) { dropped = append(dropped, v) }}
	for _, key := range []int{1, 2, 3, 4, 1, 5} {
		c.Get(key, func() int { return key })
	}
	if !slices.Equal(dropped, []int{2, 3}) {
		t.Errorf("dropped %v, want [2 3]", dropped)
	}
}
