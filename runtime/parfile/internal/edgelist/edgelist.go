// Package edgelist owns the meaning of an edge list's lines and columns.
//
// A column is chosen by the user, by its name, or by the order if nothing speaks
// against that. What the start of a file suggests is then held against every line,
// so that a file which goes on otherwise is refused, and never misread.
package edgelist

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"unicode"

	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// NoWeight is the choice of no column.
const NoWeight = "none"

// MaxName is the most bytes in the name of a vertex.
const MaxName = 1<<16 - 1

// A Choice is what the user has said of a file. An empty string leaves a column to the evidence.
type Choice struct {
	text.Hints
	From, To, Weight string
	Names            text.Answer
}

// A List reads the edges of one rank.
type List struct {
	*text.Head
	text.Decimals
	Named      bool // the vertices are text, and not numbers
	Bipartite  bool // the two ends are of different kinds, even if they are written alike
	Undirected bool

	ends    [2]int
	numeric [2]bool // in a named graph, that end has to be a number
	trusted bool    // the user has said that all cells are names
	weighing
}

var konect = regexp.MustCompile(`(?i)^"?%\s*(bip|sym)([\s,;]+(unweighted|positive|posweighted|signed|multisigned|weighted|multiweighted|dynamic|multiposweighted))?[\s,;"]*$`)

// New works out the columns from the start of a file.
func New(sample text.Sample, c Choice) (*List, error) {
	if (c.From == "") != (c.To == "") {
		return nil, errors.New("parfile.WithEndpoints needs both columns, or neither")
	}
	head, err := sample.Head(text.Dialect{Remarks: true, Dicts: true}, c.Hints, c.knows)
	if err != nil {
		return nil, err
	}
	l := &List{Head: head}
	switch {
	case l.Width == 0 && slices.ContainsFunc(sample.Above(), func(line text.Line) bool { return len(line.Text) > 1 && unicode.IsLetter(rune(line.Text[1])) }):
		return nil, fmt.Errorf("%w, but only comments; if those are edges, pass parfile.WithComments(false)", ErrNoEdges)
	case l.Width == 0:
		return nil, ErrNoEdges
	case l.Width == 1 && len(l.Rows) > 0:
		return nil, text.Errorf(l.Rows[0].Number, "want two vertices, with spaces, a tab, a comma, a semicolon or | between them, but found %s", text.Show(l.Rows[0].Text))
	}
	if err := l.chooseEnds(c); err != nil {
		return nil, err
	}
	if err := l.chooseWeight(c); err != nil {
		return nil, err
	}
	if err := l.chooseNames(c); err != nil {
		return nil, err
	}
	for _, comment := range sample.Above() {
		if format := konect.FindSubmatch(text.Trim(comment.Text)); format != nil {
			l.Bipartite, l.Undirected = format[1][0]|0x20 == 'b', true
		}
	}
	return l, l.checkTop(c)
}

// ErrNoEdges is the fault of a file that has at most a header.
var ErrNoEdges = errors.New("the file has no edges")

func (l *List) chooseNames(c Choice) error {
	for end, column := range l.ends {
		kinds := l.Kinds(column)
		if c.Names == text.Unsaid && kinds[text.Date] > kinds.Numbers()+kinds[text.Word] {
			return l.askForEnds("%s holds dates", l.describe(column))
		}
		l.numeric[end] = c.Names == text.No || c.Names == text.Unsaid && !isNamed(kinds) && len(l.Rows) > 0
	}
	l.Named, l.trusted = !l.numeric[0] || !l.numeric[1], c.Names == text.Yes
	if l.numeric[0] && l.ends[0] == 0 || l.ends[0] != 0 && l.Kinds(0).Numeric() {
		return l.Mark(c.Marked(text.Comment))
	}
	return l.Mark(c.Marked(text.Doubtful))
}

// cells checks the width of the scanner's row, and returns its ends.
func (l *List) cells(s *text.Scanner) (ends [2][]byte, err error) {
	if !s.Fits() && !l.mayBeShort(s) {
		// Files that were joined or edited have lines with another separator.
		err = l.ErrWidth(s)
		if s.Resplit(text.Own); l.Named || !s.Fits() && !l.lacksDict(s) {
			return ends, err
		}
	}
	return [2][]byte{s.Cells[l.ends[0]], s.Cells[l.ends[1]]}, nil
}

// mayBeShort reports whether a row lacks only cells that are of no use, where a header and separators show which.
func (l *List) mayBeShort(s *text.Scanner) bool {
	return len(s.Cells) < l.Width && l.Names != nil && l.Separator != text.Blanks && len(s.Cells) > max(l.ends[0], l.ends[1]) || l.lacksDict(s) ||
		l.Width == 2 && len(s.Cells) == 3 && string(s.Cells[2]) == "{}"
}

func (l *List) lacksDict(s *text.Scanner) bool {
	return len(s.Cells) == 2 && l.Width == 3 && max(l.ends[0], l.ends[1]) == 1 && len(l.Rows) > 0 && isDict([]byte(l.Rows[0].Cells[2]))
}

// Numbered parses an edge of a graph that is not Named.
func (l *List) Numbered(s *text.Scanner) (ids [2]uint64, weight float64, err error) {
	ends, err := l.cells(s)
	for end := 0; end < 2 && err == nil; end++ {
		if ids[end], err = text.Natural(ends[end], "an id"); err != nil {
			err = l.errID(ends[end], err)
		}
	}
	if err != nil {
		return ids, 0, err
	}
	weight, err = l.weigh(s)
	return ids, weight, err
}

func (l *List) errID(cell []byte, err error) error {
	switch kind := text.KindOf(cell); {
	case kind == text.Missing || text.IsTotal(cell):
		return err
	case kind == text.Fraction && l.Width > 2:
		return fmt.Errorf(`%w; if other columns are the ends, choose them, as in parfile.WithEndpoints("2", "3")`, err)
	}
	return fmt.Errorf("%w; if the vertices have names, pass parfile.WithNames(true)", err)
}

// ByName parses an edge of a graph that is Named.
func (l *List) ByName(s *text.Scanner) (names [2][]byte, weight float64, err error) {
	if names, err = l.cells(s); err != nil {
		return names, 0, err
	}
	for end, name := range names {
		switch column := l.ends[end]; {
		case len(name) == 0:
			err = l.InColumn(column, errors.New("the vertex is missing"))
		case !l.trusted && text.IsMissing(name) && !bytes.Contains(s.Text, []byte(`"`+string(name)+`"`)):
			err = l.InColumn(column, fmt.Errorf("%s may say that the vertex is missing; if it is a name, pass parfile.WithNames(true)", text.Show(name)))
		case len(name) > MaxName:
			err = l.InColumn(column, fmt.Errorf("the name %s is longer than 65,535 bytes", text.Show(name)))
		case l.numeric[end] && text.KindOf(name) != text.Whole:
			err = l.errID(name, fmt.Errorf("%s is not an id, as the others in %s are", text.Show(name), l.describe(column)))
		case s.Remarked && column == len(s.Cells)-1 && l.Separator != text.Blanks:
			err = fmt.Errorf("%s may end in a comment; quote the name, or pass parfile.WithComments(false)", text.Show(s.Text))
		}
		if err != nil {
			return names, 0, err
		}
	}
	switch {
	case l.Names != nil && string(names[0]) == l.name(l.ends[0]) && string(names[1]) == l.name(l.ends[1]):
		return names, 0, fmt.Errorf("this repeats the header of line %d", l.NamesLine)
	case !l.trusted && text.IsTotal(names[0]) && !l.numeric[1] && text.KindOf(names[1]).IsNumber():
		return names, 0, fmt.Errorf("%s looks like a row of totals; if it is an edge, pass parfile.WithNames(true)", text.Show(s.Text))
	}
	weight, err = l.weigh(s)
	return names, weight, err
}
