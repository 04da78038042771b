package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// readHead finds the header, which is known by all of some names or else by one of them.
func readHead(sample text.Sample, hints text.Hints, wanted []string) (h *text.Head, err error) {
	// The best header has all wanted names, and the next some. One with numbers beside them comes after any that is plain from its looks.
	const all, some, besideNumbers = 0, 1, 2
	for _, fit := range []int{all, some, besideNumbers} {
		h, err = sample.Head(text.Dialect{}, hints, func(names []string, _ []text.Line, prose bool) bool {
			found, asked, index := 0, 0, text.NewIndex(names)
			for _, name := range wanted {
				if text.Position(name, len(names)) >= 0 {
					continue
				}
				if asked++; index.Find(name) != text.None {
					found++
				}
			}
			return found > 0 && (found == asked || !prose && (fit == besideNumbers || fit == some && !slices.ContainsFunc(names, text.IsNumber)))
		})
		if err == nil && (h.Known || fit == some && h.Names != nil) {
			break
		}
	}
	switch {
	case err != nil:
		return nil, err
	case h.Width == 0:
		return nil, errors.New("the file has neither a header nor a row")
	case h.Names == nil && h.Misfit == nil && hints.Header == text.Unsaid && mayBeHeader(h):
		return nil, fmt.Errorf("%w; if the first line is a header, pass parfile.WithHeader(true), and if not, parfile.WithHeader(false)",
			h.Errorf("no line is plainly the header"))
	}
	h.Remarks = h.Separator == text.Blanks && hints.Comments != text.No
	return h, nil
}

// marked says what a line is that starts with #. A first column of numbers leaves no doubt, unless it is read as text or many lines are so.
func marked(h *text.Head, sample text.Sample, asText bool) text.Marked {
	switch kinds := h.Kinds(0); {
	case asText || !kinds.Numeric() && kinds[text.Date] == 0:
		return text.RowIfFits
	case h.MostlyMarked(sample):
		return text.Doubtful
	}
	return text.Comment
}

// mayBeHeader reports whether the first row is text above text, or numbers that may be
// names: ascending years above other numbers, or the 0, 1, 2 of pandas above fractions.
func mayBeHeader(h *text.Head) bool {
	first, below := h.Rows[0].Cells[:h.Width], h.Rows[1:]
	if len(below) == 0 {
		return false
	}
	var numbers []int
	values, years, counts := 0, true, h.Separator != text.Blanks
	isYear := func(cell string) bool { return len(cell) == 4 && cell >= "1800" && cell <= "2200" }
	for k, cell := range first {
		if n, err := strconv.Atoi(cell); err == nil {
			years = years && isYear(cell) && !isYear(below[0].Cells[k])
			counts = counts && n == len(numbers) && 2*text.KindsOf(below, k)[text.Fraction] > len(below)
			numbers = append(numbers, n)
		}
		if cell != "" && text.KindOf([]byte(cell)) != text.Word {
			values++
		}
	}
	return values == 0 && !slices.ContainsFunc(below[0].Cells, text.IsNumber) || values == len(numbers) && values > 1 && slices.IsSorted(numbers) && (years || counts)
}

var identifier = regexp.MustCompile(`^(id|index|idx|row|no|nr)$`)

// measures returns the columns that hold numbers, but for those that only number the rows.
func measures(h *text.Head) (columns []int) {
	for k := h.Labels(); k < h.Width; k++ {
		if h.Kinds(k).Numeric() && (h.Names == nil || !slices.Contains(text.Words(h.Names[k]), "id") && !identifier.MatchString(text.Plain(h.Names[k]))) {
			columns = append(columns, k)
		}
	}
	return columns
}

// Measures returns how to choose the columns that hold numbers, but for those that only number the rows.
func Measures(sample text.Sample, hints text.Hints) (choices []string, err error) {
	h, err := readHead(sample, hints, nil)
	if err != nil {
		return nil, err
	} else if h.Misfit != nil {
		return nil, h.Misfit
	}
	for _, k := range measures(h) {
		choices = append(choices, h.Choice(k))
	}
	if choices == nil {
		return nil, h.Errorf("no column holds numbers")
	}
	return choices, nil
}

// choose returns the file's column for each of an element's. Those that the user has not named go by
// their order only if they or the file's have no names, and there are exactly as many.
func choose(h *text.Head, e Element, chosen bool) (columns []int, err error) {
	if !chosen && h.Misfit == nil && (h.Names == nil || !e.named) {
		if h.Width-h.Labels() == len(e.Columns) {
			for k := range e.Columns {
				columns = append(columns, h.Labels()+k)
			}
			return columns, nil
		}
		if columns = measures(h); !e.named && len(columns) == len(e.Columns) {
			return columns, nil
		}
		return nil, ask(h, h.Errorf("it is not clear which %d of the columns an element takes", len(e.Columns)))
	}
	for _, c := range e.Columns {
		k, err := h.Column(c.Name)
		if err != nil && !chosen {
			err = ask(h, err)
		}
		if err != nil {
			return nil, err
		}
		columns = append(columns, k)
	}
	return columns, nil
}

func ask(h *text.Head, err error) error {
	return fmt.Errorf("%w; choose them by name or number, as in parfile.WithColumns(%s, ...)", err, text.Show(h.Choice(min(h.Labels(), h.Width-1))))
}
