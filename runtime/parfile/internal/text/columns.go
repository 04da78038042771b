package text

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

var rowLabel = regexp.MustCompile(`^(|Unnamed: ?\d+|\.\.\.\d+)$`)

// Labels returns how many columns at the start have no name, as the row labels of R and pandas do.
func (h *Head) Labels() (n int) {
	for n < len(h.Names) && (rowLabel.MatchString(h.Names[n]) || h.Names[n] == "X" && h.Width > 2 && h.Names[1] != "Y" && h.Counts(n)) {
		n++
	}
	return n
}

// Counts reports whether a column numbers the rows of the sample, from 0 or 1.
func (h *Head) Counts(column int) bool {
	var cells []string
	for _, row := range h.Rows {
		cells = append(cells, row.Cells[column])
	}
	return isCounter(cells, 0) || isCounter(cells, 1)
}

// An Index finds columns by their names.
type Index struct{ exact, plain map[string]int }

// What Find returns in place of a column.
const (
	None    = -1
	Several = -2
)

// NewIndex returns an index of a header.
func NewIndex(names []string) Index {
	x := Index{map[string]int{}, map[string]int{}}
	add := func(to map[string]int, name string, column int) {
		if _, taken := to[name]; taken {
			column = Several
		}
		to[name] = column
	}
	for k, name := range names {
		add(x.exact, name, k)
		add(x.plain, Plain(name), k)
	}
	delete(x.plain, "")
	return x
}

// Find returns the column that has a name: exactly, or else but for case and punctuation.
func (x Index) Find(name string) int {
	if k, found := x.exact[name]; found {
		return k
	}
	if k, found := x.plain[Plain(name)]; found {
		return k
	}
	return None
}

// Position returns the column, from 0, that the user means by a number from 1, or -1.
func Position(choice string, width int) int {
	if n, err := strconv.Atoi(choice); err == nil && n >= 1 && n <= width {
		return n - 1
	}
	return -1
}

// Column returns the column that the user means by a name or a number.
func (h *Head) Column(choice string) (int, error) {
	k := h.index.Find(choice)
	if k >= 0 && choice == "X" && k < h.Labels() { // R's name for its labels hides a column "x"
		k = max(k, slices.Index(h.Names, "x"))
	}
	if k == None {
		k = Position(choice, h.Width)
	}
	switch {
	case k == Several:
		return 0, h.Errorf("several columns are named %s", Show(choice))
	case k == None && h.Misfit != nil:
		return 0, fmt.Errorf("%w; choose columns by their numbers, from 1", h.Misfit)
	case k == None:
		return 0, h.Errorf("no column is named %s", Show(choice))
	}
	return k, nil
}

// Choice returns how the user would name a column.
func (h *Head) Choice(column int) string {
	if h.Names != nil && h.Names[column] != "" && h.index.Find(h.Names[column]) == column {
		return h.Names[column]
	}
	return strconv.Itoa(column + 1)
}

// Errorf returns an error that lists the columns.
func (h *Head) Errorf(format string, args ...any) error {
	what := fmt.Sprintf(format, args...)
	if h.Names != nil {
		return Errorf(h.NamesLine, "%s; the columns are %s", what, List(h.Names))
	}
	if len(h.Rows) == 0 {
		return fmt.Errorf("%s; the file has neither a header nor a row", what)
	}
	return Errorf(h.Rows[0].Number, "%s; the file has no header, and its %d columns start with %s", what, h.Width, List(h.Rows[0].Cells[:h.Width]))
}

// ErrWidth is the fault of a row that has the wrong number of cells.
func (h *Head) ErrWidth(s *Scanner) error {
	n := len(s.Cells)
	if n > h.Width {
		n = len(Filled(s.Cells))
	}
	return fmt.Errorf("%s has %d columns, but line %d has %d", Show(s.Text), n, h.WidthLine, h.Width)
}

// InColumn puts the column before the fault of a cell.
func (h *Head) InColumn(column int, err error) error {
	if h.Names == nil || h.Names[column] == "" {
		return fmt.Errorf("column %d: %w", column+1, err)
	}
	return fmt.Errorf("column %d, %s: %w", column+1, Show(h.Names[column]), err)
}
