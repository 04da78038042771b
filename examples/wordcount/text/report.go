package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Count is how often a word comes.
type Count struct {
	Word string
	N    int
}

// Compare puts the commoner word first, and equally common ones in the order of their bytes.
func (c Count) Compare(d Count) int {
	if c.N != d.N {
		return cmp.Compare(d.N, c.N)
	}
	return cmp.Compare(c.Word, d.Word)
}

// Report returns the totals, and a line for each word of a list.
func Report(words, different int, list []Count) string {
	var report strings.Builder
	fmt.Fprintf(&report, "words %d\ndifferent %d\n", words, different)
	for _, c := range slices.SortedFunc(slices.Values(list), Count.Compare) {
		fmt.Fprintf(&report, "%d %s\n", c.N, c.Word)
	}
	return report.String()
}
