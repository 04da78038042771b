package layout

import (
	"fmt"
	"slices"
	"strings"
)

// Describe returns the size of a box of l, and how l is dealt, in the same words on every rank.
func (l *Layout) Describe(b Box) string {
	size := l.join(l.Size, "x")
	var ranges, rules []string
	var grid Index
	for k := 3 - l.Dims; k < 3; k++ {
		ranges, grid[k] = append(ranges, fmt.Sprintf("%d:%d", b.Lo[k], b.Hi[k])), l.Axes[k].Ranks
		if grid[k] > 1 {
			rules = append(rules, l.Axes[k].rule())
		}
	}
	if b != l.Whole() {
		size = "[" + strings.Join(ranges, ", ") + "] of " + size
	}
	if rules == nil {
		return size + ", on 1 rank"
	}
	if len(slices.Compact(slices.Clone(rules))) == 1 {
		rules = rules[:1]
	}
	return fmt.Sprintf("%s, %s over %s ranks", size, strings.Join(rules, " x "), l.join(grid, "x"))
}

func (a Axis) rule() string {
	switch {
	case a.Listing != nil:
		return "by owner"
	case a.Cycle == 1:
		return "cyclic"
	case a.Cycle > 0:
		return fmt.Sprintf("block-cyclic(%d)", a.Cycle)
	case a.Uneven != nil:
		return "cuts"
	}
	return "block"
}

// Own returns the offset of an index that is in range, if this rank has it. It asks no other rank.
func (l *Layout) Own(i, j, k int) (offset int, own bool) {
	if listing := l.Listed(); listing != nil {
		return listing.Offset(k)
	}
	rank, position := l.Find(i, j, k)
	return position - l.Base, rank == l.Rank
}
