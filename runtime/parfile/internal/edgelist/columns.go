package edgelist

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// askForEnds is the error when nothing decides which columns are the ends.
func (l *List) askForEnds(format string, args ...any) error {
	return fmt.Errorf(`%w; choose them with parfile.WithEndpoints(from, to), by name or by number from "1"`,
		l.Errorf("it is not clear which columns are the ends of an edge: %s", fmt.Sprintf(format, args...)))
}

func (l *List) name(column int) string {
	if l.Names == nil {
		return ""
	}
	return l.Names[column]
}

func (l *List) describe(column int) string {
	if l.name(column) == "" {
		return "column " + strconv.Itoa(column+1)
	}
	return text.Show(l.name(column))
}

// isExplained reports whether a column's name says that it is something other than a vertex.
func (l *List) isExplained(column int) bool {
	name := l.name(column)
	return isWeight(name) || isTime(name) || label.MatchString(text.Plain(name))
}

// isCounter reports whether a column's name says that it numbers the rows. "id" may be a vertex's, unless two names of vertices follow.
func (l *List) isCounter(column int) bool {
	name := text.Plain(l.name(column))
	return l.Names != nil && counter.MatchString(name) || name == "id" && column+2 < l.Width && isNoun(l.Names[column+1]) && isNoun(l.Names[column+2])
}

// candidates returns the columns that may be ends, for all that their names say. The fewer there are, the less counts against one.
func (l *List) candidates() (columns []int) {
	labels := l.Labels()
	for _, excluded := range []func(int) bool{
		func(k int) bool { return l.isExplained(k) || l.isCounter(k) },
		l.isExplained,
		func(k int) bool { return l.Width-labels > 2 || weightTier(l.name(k)) == 0 },
	} {
		for k := labels; k < l.Width; k++ {
			if !excluded(k) {
				columns = append(columns, k)
			}
		}
		if len(columns) >= 2 {
			return columns
		}
		columns = nil
	}
	return nil
}

func (l *List) chooseEnds(c Choice) (err error) {
	if c.From != "" {
		for end, choice := range []string{c.From, c.To} {
			if l.ends[end], err = l.Column(choice); err != nil {
				return err
			}
		}
		if l.ends[0] == l.ends[1] {
			return l.Errorf("both ends are %s", l.describe(l.ends[0]))
		}
		return nil
	}
	if l.Misfit != nil {
		return fmt.Errorf(`%w; choose the ends by number, as in parfile.WithEndpoints("1", "2")`, l.Misfit)
	}
	if l.Labels() == 1 && l.Width > 2 && len(l.Rows) > 1 && l.cell(0) == l.name(1) && isWord(l.cell(0)) {
		return l.Errorf("this is a matrix with names on both sides, and not a list of edges")
	}
	columns := l.candidates()
	if pairs := bestPairs(l.Names, l.Rows); len(pairs) > 0 {
		return l.endsByNames(pairs, columns)
	}
	return l.endsByOrder(columns)
}

func (l *List) endsByNames(pairs []pair, columns []int) error {
	p := pairs[0]
	if len(pairs) > 1 {
		first := slices.IndexFunc(pairs, func(p pair) bool { return len(columns) >= 2 && p.ends == [2]int(columns) })
		if q := pairs[1]; first < 0 {
			return l.askForEnds("%s and %s fit, but so do %s and %s", l.describe(p.ends[0]), l.describe(p.ends[1]), l.describe(q.ends[0]), l.describe(q.ends[1]))
		}
		p = pairs[first]
	}
	// A weak pair does not overrule the order.
	before := slices.DeleteFunc(slices.Clone(columns), func(k int) bool {
		return k >= min(p.ends[0], p.ends[1]) || text.Plain(l.name(k)) == "id" || !holdsVertices(l.Rows, k)
	})
	if p.tier >= possible && len(before) > p.tier-possible {
		return l.askForEnds("%s and %s fit, but %s comes first", l.describe(p.ends[0]), l.describe(p.ends[1]), l.describe(before[0]))
	}
	if p.ends[1]+2 == p.ends[0] && text.Plain(l.name(p.ends[1])) == "head" {
		return l.askForEnds("an arrow goes from its tail to its head, but a knowledge graph's triple the other way")
	}
	l.ends = p.ends
	return nil
}

// endsByOrder takes the first two columns, if nothing speaks against that.
func (l *List) endsByOrder(columns []int) error {
	if len(columns) < 2 {
		return l.askForEnds("fewer than two can be vertices")
	}
	l.ends = [2]int(columns)
	others := slices.DeleteFunc(slices.Clone(columns[2:]), func(k int) bool { return !holdsVertices(l.Rows, k) })
	from, to := l.name(l.ends[0]), l.name(l.ends[1])
	if endOf(from) == 1 || endOf(to) == 0 {
		if len(others) > 0 {
			return l.askForEnds("the names %s and %s do not go with their order", l.describe(l.ends[0]), l.describe(l.ends[1]))
		}
		l.ends[0], l.ends[1] = l.ends[1], l.ends[0]
	}
	if skipped := columns[0] + 1; columns[1] > skipped && len(l.name(skipped)) < 3 {
		return l.askForEnds("%s stands between the first two that are likely", l.describe(skipped))
	}
	if cells := l.firstRow(); l.Names == nil && len(cells) > 2 && isWord(cells[0]) &&
		(slices.IndexFunc(cells, func(cell string) bool { return isDict([]byte(cell)) }) > 2 || strings.HasPrefix(cells[0], "(") && !strings.Contains(cells[0], ")")) {
		return l.Errorf("the names seem to have the separator in them; write the file with tabs between its columns")
	}
	if err := l.proseAgainstOrder(); err != nil || len(others) == 0 {
		return err
	}
	third, first, second := others[0], l.Kinds(l.ends[0]), l.Kinds(l.ends[1])
	named := slices.IndexFunc(others, func(k int) bool { return endOf(l.name(k)) >= 0 || isID(l.name(k)) })
	switch {
	case named >= 0:
		return l.askForEnds("%s is named like one, but is not among the first two", l.describe(others[named]))
	case text.Plain(from) == "id" || isID(from) && !isID(to):
		return l.askForEnds("%s may be a vertex, or number the rows", l.describe(l.ends[0]))
	case isNamed(first) != isNamed(second) && second.Numeric() == l.Kinds(third).Numeric():
		return l.askForEnds("%s is more like %s than %s is", l.describe(third), l.describe(l.ends[1]), l.describe(l.ends[0]))
	case l.Names == nil && (isNamed(second) && !isNamed(first) && l.Kinds(third).Numeric() || isNamed(l.Kinds(third)) && isNamed(second) && l.isConstant(l.ends[1])):
		return l.askForEnds("%s may be a relation between the two beside it", l.describe(l.ends[1]))
	case l.holdsTimes(l.ends[0]) && !l.holdsTimes(l.ends[1]):
		return l.askForEnds("%s looks like times", l.describe(l.ends[0]))
	case l.Names == nil && (l.isQuotedCounter() || len(l.Rows) > 3 && l.Counts(0) && !l.share(0, 1) && l.share(1, third)):
		return l.askForEnds("column 1 looks like the labels of the rows")
	case isNamed(first) && !l.share(l.ends[0], l.ends[1]) && (l.share(l.ends[0], third) || l.share(l.ends[1], third)) && isNamed(l.Kinds(third)):
		return l.askForEnds("the first two have no name in common, but one has with %s", l.describe(third))
	}
	return nil
}

// proseAgainstOrder looks in comments that are not quite a header.
func (l *List) proseAgainstOrder() error {
	for _, line := range l.Prose() {
		known, against := 0, false
		for k, name := range line.Cells {
			other := weightTier(name) < 2 || isTime(name) // the rest are common in prose
			if other || endOf(name) >= 0 && !strings.EqualFold(name, "from") && !strings.EqualFold(name, "to") {
				known, against = known+1, against || k < 2 && (other || endOf(name) != k) || k >= 2 && !other
			}
		}
		if fits := len(line.Cells) == l.Width; against && len(line.Cells) > 1 && (known == len(line.Cells) || fits && (known > 1 || l.Separator == ',')) {
			return l.askForEnds("line %d says %s", line.Number, text.Show(line.Text))
		}
	}
	return nil
}

func isNamed(kinds text.Kinds) bool { return kinds[text.Word] > kinds.Numbers() }

// holdsTimes reports whether a column is all Unix times of 1990 to 2040, in seconds or milliseconds.
func (l *List) holdsTimes(column int) bool {
	return len(l.Rows) > 1 && !slices.ContainsFunc(l.Rows, func(row text.Line) bool {
		t, _ := strconv.ParseFloat(row.Cells[column], 64)
		return (t < 6.3e8 || t > 2.21e9) && (t < 6.3e11 || t > 2.21e12)
	})
}

func (l *List) isQuotedCounter() bool {
	for k, row := range l.Rows {
		if !row.Quoted || row.Cells[0] != strconv.Itoa(k+1) || row.Text[len(row.Text)-1] == '"' && !isNamed(l.Kinds(1)) {
			return false
		}
	}
	return len(l.Rows) > 0
}

// isConstant reports whether a column has one value in several rows, or is an arrow or the like.
func (l *List) isConstant(column int) bool {
	first := l.Rows[0].Cells[column]
	return text.Plain(first) == "" || len(l.Rows) > 1 && !slices.ContainsFunc(l.Rows, func(row text.Line) bool { return row.Cells[column] != first })
}

// share reports whether two columns have a cell in common.
func (l *List) share(a, b int) bool {
	seen := map[string]bool{}
	for _, row := range l.Rows {
		seen[row.Cells[a]] = true
	}
	return slices.ContainsFunc(l.Rows, func(row text.Line) bool { return seen[row.Cells[b]] })
}

func (l *List) firstRow() []string {
	if len(l.Rows) == 0 {
		return nil
	}
	return l.Rows[0].Cells
}
