package text

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Head is what the start of a file says of its columns.
type Head struct {
	Dialect
	Names     []string // one for each column, or nil if there is no header
	index     Index
	Known     bool // the header was found by its names
	NamesLine int
	WidthLine int    // that shows the width
	Misfit    error  // a header has another width than the rows, so only the columns' numbers can be trusted
	Titles    []Line // the lines that are passed over, other than the header and comments
	Rows      []Line // those in the sample that have the usual width
	Start     Place  // of the rows
	above     []Line // the comments after the header
}

// Hints are what the user has said of a file.
type Hints struct {
	Separator        byte
	Comments, Header Answer
}

// An Answer is yes, no, or left to the file.
type Answer uint8

// The answers.
const (
	Unsaid Answer = iota
	Yes
	No
)

// Marked returns what marked lines are, given what they are if the user has not said.
func (h Hints) Marked(unsaid Marked) Marked {
	return [...]Marked{Unsaid: unsaid, Yes: Comment, No: Row}[h.Comments]
}

// A Vocabulary reports whether the names are those of a header. The rows below it are evidence.
// Prose, which is the words of a comment, needs more of that.
type Vocabulary func(names []string, below []Line, prose bool) bool

// Head finds the separator, the header and the first row. A header is known by its
// names, or by being text above numbers. It drops no line that may be a row.
func (s Sample) Head(d Dialect, hints Hints, knows Vocabulary) (*Head, error) {
	d.Separator, d.Marked = hints.Separator, hints.Marked(Comment)
	d.Remarks = d.Remarks && hints.Comments != No
	grids := s.grids(d)
	var best *Head
	for _, g := range grids {
		if h := g.head(s, hints.Header, knows); best == nil || h.Known && h.Misfit == nil {
			if best = h; h.Known && h.Misfit == nil {
				break
			}
		}
	}
	for _, g := range grids {
		if g.fault != nil && (len(g.rows) == 0 && best.Width < 2 || g == grids[0] && len(g.rows) == 0) {
			return nil, g.fault
		}
	}
	if g := grids[0]; !best.Known && len(grids) > 1 && g.rivals(grids[1]) {
		return nil, Errorf(g.rows[0].Number, "both %q and %q may separate the columns of %s; say which, as in parfile.WithSeparator(%[1]q)",
			g.Separator, grids[1].Separator, Show(g.rows[0].Text))
	}
	for _, title := range best.Titles {
		if best.mayBeRow(title) {
			return nil, ErrTitle(title)
		}
	}
	return best, nil
}

// ErrTitle is the fault of a line above the rows that cannot be passed over.
func ErrTitle(title Line) error {
	return Errorf(title.Number, "%s may be a title or a row; put \"# \" before a title, and pass parfile.WithHeader(false) if the file has no header", Show(title.Text))
}

func (g *grid) head(s Sample, header Answer, knows Vocabulary) *Head {
	top := g.rows[:min(len(g.rows), maxTitles+1)]
	if header != No {
		for k := range top {
			if k > 0 && k == len(g.rows)-1 || !knows(top[k].Cells, g.rows[k+1:], false) {
				continue
			}
			if h := g.headAt(s, k+1); h.name(top[k], true) {
				h.Titles = top[:k]
				return h
			}
		}
	}
	// Without a header that is known, the rows start at the first line with their width.
	least := min(g.headAt(s, 0).Width, 2)
	first := max(slices.IndexFunc(top, func(row Line) bool {
		return len(row.Cells) == g.usual && len(Filled(row.Cells)) >= least || startsWithNumbers(Line{Cells: Split(row.Text, Own)})
	}), 0)
	last := min(first+max(slices.IndexFunc(top[first:], hasValue), 0), len(top)-1)
	if header == Yes {
		last = min(first, last)
	}
	for k := last; k >= max(last-1, 0) && header != No; k-- {
		if h := g.headAt(s, k+1); (header == Yes || h.standsAbove(top[k]) && !Recurs(top[k].Cells, top[min(first, k):k])) && h.name(top[k], false) {
			h.Titles = top[:k]
			return h
		}
	}
	h := g.headAt(s, first)
	if h.Titles, h.above = top[:first], s.Above(); header != No {
		h.nameFromProse(knows)
	}
	return h
}

// headAt returns a head without names, whose rows start at the kth.
func (g *grid) headAt(s Sample, k int) *Head {
	h := &Head{Dialect: g.Dialect, Start: Place{0, s.Before}}
	if k > 0 {
		h.Start = g.rows[k-1].After
	}
	usual, _ := usualWidth(g.rows[k:])
	for _, row := range g.rows[k:] {
		if len(row.Cells) == usual {
			if h.Rows = append(h.Rows, row); len(Filled(row.Cells)) > h.Width {
				h.Width, h.WidthLine = len(Filled(row.Cells)), row.Number
			}
		}
	}
	return h
}

// Kinds counts the kinds of cell in a column of the sample.
func (h *Head) Kinds(column int) Kinds { return KindsOf(h.Rows, column) }

// KindsOf counts the kinds of cell in a column of some rows.
func KindsOf(rows []Line, column int) (kinds Kinds) {
	for _, row := range rows {
		if column < len(row.Cells) {
			kinds[KindOf([]byte(row.Cells[column]))]++
		}
	}
	return kinds
}

// standsAbove reports whether a line is the last of text above numbers, and is not made of the names that the rows hold.
func (h *Head) standsAbove(line Line) bool {
	if len(h.Rows) == 0 {
		return false
	}
	names := line.Cells
	if names[0] == "" && len(Filled(names)) == h.Width && h.Kinds(0)[Missing] == 0 && (!hasValue(line) || isCounter(names[1:], 0)) {
		return true // above row labels; pandas numbers the columns that have no names
	}
	if hasValue(Line{Cells: Unnumbered(names)}) {
		return false
	}
	evidence, shift := false, max(h.Width-len(names), 0)
	for k, name := range names {
		if !evidence && !noName.MatchString(name) {
			kinds := h.Kinds(k + shift)
			evidence = kinds.Numeric() || kinds[Date] > kinds[Word]
		}
	}
	return evidence && !Recurs(names, h.Rows)
}

// noName matches what people put in place of a number.
var noName = regexp.MustCompile(`(?i)^(\PL*|unknown|missing|none|nil|n\.?a\.?|tbd)$`)

// Unnumbered drops the "0" with which pandas heads a last column that has no name.
func Unnumbered(names []string) []string {
	if last := len(names) - 1; last > 1 && names[last] == "0" {
		return names[:last]
	}
	return names
}

func hasNumber(row Line) bool { return slices.ContainsFunc(row.Cells, IsNumber) }

// hasValue reports whether a row has a number, a date, or a word for a missing value.
func hasValue(row Line) bool {
	return slices.ContainsFunc(row.Cells, func(cell string) bool { return cell != "" && KindOf([]byte(cell)) != Word })
}

// Recurs reports whether one of a line's first two words is also in the first two columns of some rows, but for its digits.
func Recurs(cells []string, rows []Line) bool {
	stem := func(cell string) string { return strings.TrimRight(cell, "0123456789") }
	for _, row := range rows {
		for _, cell := range row.Cells[:min(len(row.Cells), 2)] {
			for _, name := range cells[:min(len(cells), 2)] {
				if stem(name) != "" && stem(name) == stem(cell) && KindOf([]byte(name)) == Word {
					return true
				}
			}
		}
	}
	return false
}

func isCounter(cells []string, first int) bool {
	for k, cell := range cells {
		if cell != strconv.Itoa(first+k) {
			return false
		}
	}
	return len(cells) > 0
}

// name takes a line for the header, if its width lets it be one.
func (h *Head) name(line Line, known bool) bool {
	names, hard := slices.Clone(Filled(line.Cells)), h.Separator != Blanks
	switch n := len(names); {
	case len(h.Rows) == 0, n == h.Width:
	case n > h.Width && hard && (len(h.Rows[0].Cells) >= n || known && h.Width > 1):
	case n > h.Width:
		return false
	case len(line.Cells) >= h.Width && (known || n > 1):
		names = slices.Clone(line.Cells[:h.Width])
	case n == h.Width-1 && h.hasRowLabels(line, known):
		names = slices.Insert(names, 0, "")
	case known || hard && n > 1 && n == h.Width-1:
		h.Misfit, h.Known = Errorf(h.WidthLine, "there are %d columns, but line %d names %d", h.Width, line.Number, n), known
		return true
	default:
		return false
	}
	h.Names, h.index, h.NamesLine, h.Known = names, NewIndex(names), line.Number, known
	h.Width, h.WidthLine = len(names), line.Number
	for k, row := range h.Rows {
		h.Rows[k].Cells = slices.Concat(row.Cells, make([]string, max(h.Width-len(row.Cells), 0)))
	}
	return true
}

// hasRowLabels reports whether a header that lacks one name is R's, which gives none to the labels of its rows.
func (h *Head) hasRowLabels(header Line, known bool) bool {
	isTable := !h.Dicts // in an edge list, a name before numbers is a vertex
	const manyRows = 10 // so that a path or a ring is unlikely to be all of the file
	return header.Quoted && count(h.Rows, func(row Line) bool { return row.Quoted }) == len(h.Rows) ||
		known && len(h.Rows) >= manyRows && h.Counts(0) ||
		known && isTable && h.Width > 2 && h.Kinds(0)[Word] == len(h.Rows) && h.Kinds(1).Numeric()
}
