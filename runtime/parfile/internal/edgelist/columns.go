package edgelist

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// askForEnds is the error when nothing decides which columns are the ends.
func (l *List) askForEnds(format string, args ...any) error {
	example := []int{0, 1}
	if columns := l.candidates(); len(columns) >= 2 {
		example = columns
	}
	err := l.Errorf("it is not clear which columns are the ends of an edge: %s", fmt.Sprintf(format, args...))
	if l.Width < 2 {
		return err
	}
	return fmt.Errorf("%w; choose them by name or number, as in parfile.WithEndpoints(%s, %s)", err, text.Show(l.Choice(example[0])), text.Show(l.Choice(example[1])))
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
	return column < l.Labels() || isWeight(name) || isTime(name) || label.MatchString(text.Plain(name))
}

// candidates returns the columns that may be ends, for all that their names say.
func (l *List) candidates() (columns []int) {
	for _, countersToo := range []bool{false, true} {
		columns = columns[:0]
		for k := range l.Width {
			if !l.isExplained(k) && (countersToo || !counter.MatchString(text.Plain(l.name(k)))) {
				columns = append(columns, k)
			}
		}
		if len(columns) >= 2 {
			break
		}
	}
	return columns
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
	case l.holdsTimes(l.ends[0]) && !l.holdsTimes(l.ends[1]):
		return l.askForEnds("%s looks like times", l.describe(l.ends[0]))
	case l.Names == nil && l.isQuotedCounter():
		return l.askForEnds("column 1 looks like the labels of R's rows")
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
			other := weightTier(name) < len(weights)-1 || isTime(name) // the last names are common in prose
			if other || endOf(name) >= 0 {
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

// share reports whether two columns have a cell in common.
func (l *List) share(a, b int) bool {
	seen := map[string]bool{}
	for _, row := range l.Rows {
		seen[row.Cells[a]] = true
	}
	return slices.ContainsFunc(l.Rows, func(row text.Line) bool { return seen[row.Cells[b]] })
}

// chooseWeight leaves open whether the column holds weights or labels, unless the user or its name says.
func (l *List) chooseWeight(c Choice) (err error) {
	l.weight, l.key = -1, "weight"
	switch dicts := slices.IndexFunc(l.firstRow(), func(cell string) bool { return isDict([]byte(cell)) }); {
	case c.Weight == NoWeight:
		return nil
	case c.Weight != "":
		if l.weight, err = l.Column(c.Weight); err != nil && dicts >= 0 {
			l.weight, l.key, err = dicts, c.Weight, nil
		}
		l.evidence = chosen
		return err
	case l.Misfit != nil:
		return fmt.Errorf("%w; choose the weight by number, or pass parfile.WithWeight(%q)", l.Misfit, NoWeight)
	}
	var best []int
	tier := len(weights)
	for k := l.Labels(); k < l.Width; k++ {
		switch name := l.name(k); {
		case k == l.ends[0] || k == l.ends[1] || weightTier(name) > tier:
		case weightTier(name) < tier:
			best, tier = []int{k}, weightTier(name)
		case isWeight(name) || len(best) == 0 && l.mayBeWeight(k):
			best = append(best, k)
		}
	}
	if len(best) > 1 {
		return fmt.Errorf("%w; choose one, as in parfile.WithWeight(%s), or pass parfile.WithWeight(%q)",
			l.Errorf("both %s and %s may be the weight", l.describe(best[0]), l.describe(best[1])), text.Show(l.Choice(best[0])), NoWeight)
	}
	if len(best) == 1 {
		if l.weight = best[0]; tier == 0 {
			l.evidence = named
		} else if tier == len(weights) && l.Names != nil {
			l.evidence = otherName
		}
	}
	return nil
}

func (l *List) mayBeWeight(column int) bool {
	name, kinds := l.name(column), l.Kinds(column)
	return !l.isExplained(column) && !isID(name) && !counter.MatchString(text.Plain(name)) && endOf(name) < 0 &&
		kinds[text.Date] <= kinds.Numbers()+kinds[text.Word] && (l.Names == nil || column > min(l.ends[0], l.ends[1]) && !l.holdsTimes(column))
}

func (l *List) firstRow() []string {
	if len(l.Rows) == 0 {
		return nil
	}
	return l.Rows[0].Cells
}
