package text

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Separators has those that a file may use. Of two that fit equally well, the
// first is meant, since text often has the later ones in it.
var Separators = []byte{'\t', ';', '|', ',', Blanks}

// A grid is a sample's body as one separator cuts it.
type grid struct {
	Dialect
	rows    []Line
	fault   error // after them
	usual   int   // the commonest number of cells, from 2 up if there is one
	regular int   // rows that have so many
	numeric bool  // most rows start with two numbers
}

// grids tries each separator, unless the dialect has one. The likeliest is first.
func (s Sample) grids(d Dialect) []*grid {
	separators := Separators
	if d.Separator != Own {
		separators = []byte{d.Separator}
	}
	var all []*grid
	for _, d.Separator = range separators {
		g := &grid{Dialect: d}
		g.rows, g.fault = s.Rows(d)
		g.dropRule()
		if g.usual, g.regular = usualWidth(g.rows); g.usual < 2 {
			g.regular = 0
		}
		if first := slices.IndexFunc(g.rows, startsWithNumbers); first >= 0 && first <= maxTitles {
			g.numeric = 2*count(g.rows, startsWithNumbers) > len(g.rows)-first
		}
		all = append(all, g)
	}
	yields := func(g *grid) bool { return slices.ContainsFunc(all, g.yieldsTo) }
	all = slices.DeleteFunc(slices.Clone(all), yields)
	slices.SortStableFunc(all, func(a, b *grid) int { return cmp.Or(one(b.numeric)-one(a.numeric), b.regular-a.regular) })
	return all
}

var rule = regexp.MustCompile(`^[-=+|:\s]*(---|===)[-=+|:\s]*$`)

// dropRule passes over the line of dashes that databases and Markdown put under a header.
func (g *grid) dropRule() {
	if k := slices.IndexFunc(g.rows[:min(len(g.rows), maxTitles)], func(row Line) bool { return rule.Match(row.Text) }); k > 0 {
		g.rows[k-1].After = g.rows[k].After
		g.rows = slices.Delete(g.rows, k, k+1)
	}
}

var decimalComma = regexp.MustCompile(`^\D?\d+,\d+([eE][-+]?\d+)?$`)

// yieldsTo reports whether another separator explains all of g's.
func (g *grid) yieldsTo(other *grid) bool {
	if other == g || other.regular == 0 || other.regular < g.regular || g.regular == 0 {
		return false
	}
	everyCell := func(g *grid, holds func(string) bool) bool {
		return count(g.rows, func(row Line) bool {
			return len(row.Cells) == g.usual && !slices.ContainsFunc(row.Cells, func(cell string) bool { return !holds(cell) })
		}) >= min(g.regular, max(g.regular-1, 1))
	}
	switch {
	case g.Separator == ',':
		return everyCell(other, func(cell string) bool { return !strings.Contains(cell, ",") || decimalComma.MatchString(cell) }) &&
			slices.ContainsFunc(other.rows[len(other.rows)-1].Cells, decimalComma.MatchString)
	case g.Separator == '\t' && other.Separator == Blanks && other.usual != g.usual:
		// Tabs that line columns up, or that have spaces among them.
		return other.usual < g.usual || everyCell(other, IsNumber)
	}
	return false
}

// rivals reports whether nothing tells which of two separators is meant.
func (g *grid) rivals(other *grid) bool {
	return !g.numeric && g.regular > 0 && g.regular == len(g.rows) && other.regular == g.regular && isHard(g.Separator) && isHard(other.Separator)
}

// usualWidth returns the commonest number of cells, and how many rows have it. Among equals, the last rows decide, since titles come first.
func usualWidth(rows []Line) (width, n int) {
	counts := map[int]int{}
	for _, row := range rows {
		counts[len(row.Cells)]++
	}
	for _, row := range slices.Backward(rows) {
		if w := len(row.Cells); w > 1 && (counts[w] > n || width < 2) || width == 0 {
			width, n = w, counts[w]
		}
	}
	return width, n
}

func startsWithNumbers(row Line) bool {
	return len(row.Cells) > 1 && IsNumber(row.Cells[0]) && IsNumber(row.Cells[1])
}

func count[T any](all []T, holds func(T) bool) (n int) {
	for _, v := range all {
		n += one(holds(v))
	}
	return n
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
