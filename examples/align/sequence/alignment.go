// Package sequence reads or generates sequences of letters, and scores and prints their alignments.
package sequence

import (
	"fmt"
	"slices"
	"strings"
)

// Gap is the cost of a letter that has no partner.
const Gap = 2

// Score returns that of a pair of letters.
func Score(a, b byte) int32 {
	if a == b {
		return 2
	}
	return -3
}

// An Alignment is parts of two sequences, with a '-' where the other has a letter more.
type Alignment struct {
	Score  int32
	Starts [2]int // counted from 0
	Parts  [2][]byte
}

// Trace follows a table of scores back from the end of an alignment, which is after i letters of a and j of b.
func Trace(a, b []byte, i, j int, score func(i, j int) int32) Alignment {
	all := Alignment{Score: score(i, j)}
	for here := all.Score; here > 0; here = score(i, j) {
		x, y := a[i-1], b[j-1]
		switch here {
		case score(i-1, j-1) + Score(x, y):
			i, j = i-1, j-1
		case score(i-1, j) - Gap:
			i, y = i-1, '-'
		default:
			j, x = j-1, '-'
		}
		all.Parts = [2][]byte{append(all.Parts[0], x), append(all.Parts[1], y)}
	}
	slices.Reverse(all.Parts[0])
	slices.Reverse(all.Parts[1])
	all.Starts = [2]int{i, j}
	return all
}

// String returns the alignment in lines of 60 columns. Each starts with the place of its first letter, counted from 1.
func (al Alignment) String() string {
	const width = 60
	var text strings.Builder
	fmt.Fprintf(&text, "score %d, in %d columns\n", al.Score, len(al.Parts[0]))
	i, j := al.Starts[0], al.Starts[1]
	for first := 0; first < len(al.Parts[0]); first += width {
		end := min(first+width, len(al.Parts[0]))
		a, b, marks := string(al.Parts[0][first:end]), string(al.Parts[1][first:end]), make([]byte, end-first)
		for k := range marks {
			if marks[k] = '.'; a[k] == b[k] {
				marks[k] = '|'
			}
		}
		fmt.Fprintf(&text, "\n%9d %s\n%9s %s\n%9d %s\n", i+1, a, "", marks, j+1, b)
		i, j = i+len(a)-strings.Count(a, "-"), j+len(b)-strings.Count(b, "-")
	}
	return text.String()
}
