package edgelist

import (
	"regexp"
	"slices"

	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// knows is the text.Vocabulary of edge lists.
func (c Choice) knows(names []string, below []text.Line, prose bool) bool {
	if len(names) < 2 || !slices.ContainsFunc(names, isWord) {
		return false
	}
	chosen := func(choice string) bool {
		return choice != "" && text.Position(choice, len(names)) < 0 && text.NewIndex(names).Find(choice) != text.None
	}
	if chosen(c.From) && chosen(c.To) || c.Weight != NoWeight && chosen(c.Weight) {
		return true
	}
	shift := 0
	if len(below) > 0 && len(below[0].Cells) == len(names)+1 {
		shift = 1 // R's row labels, perhaps
	}
	numeric := func(k int) bool { return text.KindsOf(below, k+shift).Numeric() }
	pairs := bestPairs(names, nil)
	if prose {
		return len(pairs) == 1 && isAllKnown(names, pairs[0]) && (numeric(pairs[0].ends[0]) || pairs[0].evident)
	}
	plainly := !slices.ContainsFunc(text.Unnumbered(names), text.IsNumber)
	if weight := slices.IndexFunc(names, isWeight); plainly && weight >= 2 && (len(pairs) > 0 || numeric(weight)) {
		return true
	}
	if len(pairs) == 0 || !isWord(names[pairs[0].ends[0]]) {
		if names[0] == "" && len(names) > 2 {
			names = names[1:]
		}
		return plainly && isNoun(names[0]) && isNoun(names[1]) && !text.Recurs(names, below)
	}
	// Above names, the line may be an edge between vertices that are called "head" and "tail".
	p := pairs[0]
	if numeric(p.ends[0]) && numeric(p.ends[1]) {
		return p.tier == certain || !text.Recurs(names, below)
	}
	return p.tier == certain && !slices.ContainsFunc(names, text.IsNumber) || p.evident && (plainly || p.tier == certain) && !text.Recurs(names, below)
}

// isAllKnown reports whether every name is one of a pair's, a weight's or a time's.
func isAllKnown(names []string, p pair) bool {
	for k, name := range names {
		if k != p.ends[0] && k != p.ends[1] && !isWeight(name) && !isTime(name) {
			return false
		}
	}
	return true
}

func isWord(cell string) bool { return text.KindOf([]byte(cell)) == text.Word }

func isNoun(name string) bool { return text.Plain(name) != "" && nouns.MatchString(text.Plain(name)) }

// checkTop refuses lines at the top that may be edges or not.
func (l *List) checkTop(c Choice) error {
	for _, title := range l.Titles {
		if l.Named && !l.Known && len(text.Filled(title.Cells)) > 1 || !l.Named && l.resemblesEdge(title.Text) {
			return text.ErrTitle(title)
		}
	}
	if !l.Named || l.Names != nil || c.Header != text.Unsaid || len(l.Rows) == 0 {
		return nil
	}
	first, rest := l.Rows[0], l.Rows[1:]
	recurs := func(row text.Line) bool {
		return slices.ContainsFunc(l.ends[:], func(k int) bool {
			return row.Cells[k] == first.Cells[l.ends[0]] || row.Cells[k] == first.Cells[l.ends[1]]
		})
	}
	from, to := first.Cells[l.ends[0]], first.Cells[l.ends[1]]
	paired := len(from) > 2 && len(bestPairs([]string{from, to}, nil)) > 0
	if !slices.ContainsFunc(rest, recurs) && len(rest) > 0 &&
		(from == "0" && to == "1" || !slices.ContainsFunc(text.Unnumbered(first.Cells), text.IsNumber) && (paired || isNoun(from) || isNoun(to) || isID(from))) {
		return text.Errorf(first.Number, "%s may be a header or an edge; pass parfile.WithHeader(true) or parfile.WithHeader(false)", text.Show(first.Text))
	}
	return nil
}

// resemblesEdge reports whether a title may be a damaged edge between two ids.
func (l *List) resemblesEdge(line []byte) bool {
	isText := func(cell string) bool { return !text.IsNumber(cell) }
	for _, separator := range append([]byte{text.Own}, text.Separators...) {
		cells := text.Split(line, separator)
		if n := len(cells); n > l.Width && !slices.ContainsFunc(cells[n-l.Width:], isText) || n == l.Width && slices.ContainsFunc(cells[:2], looksLikeID.MatchString) {
			return true
		}
	}
	return false
}

var looksLikeID = regexp.MustCompile(`^[-+.]*\d[^ ]*$`)
