package edgelist

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// What says that a column is the weight.
const (
	order     = iota // or a name such as "value"
	otherName        // the order, under a name that may be a label's
	named            // "weight"
	chosen           // by the user
)

// A weighing reads a column that may turn out to hold labels. Only the whole file tells, so no line counts for more than another.
type weighing struct {
	weight   int    // the column, or -1
	key      string // in a dict
	evidence int

	Tally   Tally
	odd     error // the first cell that is no number
	oddLine int
}

// A Tally counts the cells of the weight's column.
type Tally struct{ Numbers, Fractions, Words, Missing int }

// Add counts another rank's cells.
func (t *Tally) Add(u Tally) {
	*t = Tally{t.Numbers + u.Numbers, t.Fractions + u.Fractions, t.Words + u.Words, t.Missing + u.Missing}
}

// chooseWeight leaves open whether the column holds weights or labels, unless the user or its name says.
func (l *List) chooseWeight(c Choice) (err error) {
	l.weight, l.key = -1, "weight"
	dicts := slices.IndexFunc(l.firstRow(), func(cell string) bool { return isDict([]byte(cell)) })
	switch {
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
	if dicts >= 0 && l.Names == nil {
		l.weight = dicts
		return nil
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
		if l.weight = best[0]; tier == 0 || tier < len(weights) && strings.ContainsAny(l.cell(best[0]), "0123456789") {
			l.evidence = named
		} else if tier == len(weights) && l.Names != nil {
			l.evidence = otherName
		}
	}
	return nil
}

func (l *List) mayBeWeight(column int) bool {
	name, kinds := l.name(column), l.Kinds(column)
	return (!l.isExplained(column) || l.holdsDurations(column)) && !isID(name) && !l.isCounter(column) && endOf(name) < 0 &&
		kinds[text.Date] <= kinds.Numbers()+kinds[text.Word] && (l.Names == nil || column > min(l.ends[0], l.ends[1]) && !l.holdsTimes(column))
}

// holdsDurations tells "travel_time", or a "time" that has fractions or does not ascend, from the time of an event.
func (l *List) holdsDurations(column int) bool {
	words := text.Words(l.name(column))
	ascends := slices.IsSortedFunc(l.Rows, func(a, b text.Line) int {
		return cmp.Or(len(a.Cells[column])-len(b.Cells[column]), cmp.Compare(a.Cells[column], b.Cells[column]))
	})
	return slices.Contains(words, "time") && (words[0] == "travel" || len(words) == 1 && (l.Kinds(column)[text.Fraction] > 0 || !ascends))
}

// cell returns a column's first.
func (l *List) cell(column int) string {
	if len(l.Rows) == 0 {
		return ""
	}
	return l.Rows[0].Cells[column]
}

func (l *List) weigh(s *text.Scanner) (weight float64, err error) {
	if l.weight < 0 || l.lacksDict(s) {
		return 1, nil
	}
	var cell []byte // of a short row
	if l.weight < len(s.Cells) {
		cell = s.Cells[l.weight]
	}
	if isDict(cell) {
		if cell, err = lookUp(cell, l.key); err != nil {
			return 0, err
		} else if l.Tally.Numbers++; cell == nil {
			return 1, nil
		}
		l.Tally.Fractions++ // so the column is never taken for labels
		if weight, err = l.Float(cell, 64, s.Line); err != nil {
			err = fmt.Errorf("the key %s: %w", text.Show(l.key), err)
		}
		return weight, err
	}
	if l.odd == nil || mayBeNumber(cell) {
		if weight, err = l.Float(cell, 64, s.Line); err == nil {
			if l.Tally.Numbers++; weight != float64(int64(weight)) {
				l.Tally.Fractions++
			}
			return weight, nil
		}
	}
	if l.odd == nil {
		err = fmt.Errorf("%w; if that column is not the weight, name another with parfile.WithWeight, or pass parfile.WithWeight(%q)", l.InColumn(l.weight, err), NoWeight)
		l.odd, l.oddLine = &text.LineError{Line: s.Line, Err: err}, s.Line
	}
	if text.IsMissing(cell) || len(cell) == 1 && bytes.ContainsAny(cell, "?.") {
		l.Tally.Missing++
	} else {
		l.Tally.Words++
	}
	return 1, nil
}

// mayBeNumber spares most labels the cost of an error.
func mayBeNumber(cell []byte) bool {
	return len(cell) > 0 && (cell[0]|0x20-'a' > 'z'-'a' || bytes.EqualFold(cell, []byte("nan")) || bytes.EqualFold(cell[:min(len(cell), 3)], []byte("inf")))
}

// Weighted reports whether the column held weights, given the tally of the whole file.
// If it held neither weights nor labels, it returns this rank's first odd cell, if there is one.
func (l *List) Weighted(all Tally) (weighted bool, line int, err error) {
	labels := false
	switch l.evidence {
	case order:
		labels = all.Numbers == 0 || all.Fractions == 0 && all.Words > all.Numbers
	case otherName:
		labels = all.Numbers == 0 || all.Fractions == 0 && 10*all.Words >= all.Numbers
	case named:
		labels = all.Numbers+all.Words == 0
	}
	if labels {
		return false, 0, nil
	}
	return true, l.oddLine, l.odd
}

func isDict(cell []byte) bool { return len(cell) >= 2 && cell[0] == '{' && cell[len(cell)-1] == '}' }

// boxed matches how NumPy's numbers print.
var boxed = regexp.MustCompile(`^(?:np|numpy)\.\w+\((.*)\)$`)

// lookUp returns the value of a key in a dict, as Python prints one, or nil.
func lookUp(dict []byte, key string) (value []byte, err error) {
	var quote byte
	depth, start, colon := 0, 1, 0
	for k := 0; k < len(dict); k++ {
		switch c := dict[k]; {
		case quote != 0:
			switch c {
			case '\\':
				k++
			case quote:
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '{' || c == '[' || c == '(':
			depth++
		case depth == 1 && c == ':':
			colon = k
		case depth == 1 && (c == ',' || k == len(dict)-1):
			if colon > start && string(bytes.Trim(dict[start:colon], `'" `)) == key {
				value = text.Trim(dict[colon+1 : k])
			} else if colon <= start && len(bytes.TrimSpace(dict[start:k])) > 0 {
				return nil, errDict(dict) // as after a decimal comma
			}
			if start = k + 1; k == len(dict)-1 {
				return unboxed(value), nil
			}
		case c == '}' || c == ']' || c == ')':
			depth--
		}
	}
	return nil, errDict(dict)
}

func unboxed(value []byte) []byte {
	if bytes.HasSuffix(value, []byte(")")) {
		return boxed.ReplaceAll(value, []byte("$1"))
	}
	return value
}

func errDict(dict []byte) error { return errors.New(text.Show(dict) + " is not a dict") }
