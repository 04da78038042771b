package text

import (
	"regexp"
	"slices"
)

var caption = regexp.MustCompile(`^\pL[\pL ]{0,30}:\s+`)

// nameFromProse looks for the header in comments, and in titles that have another separator than the rows.
func (h *Head) nameFromProse(knows Vocabulary) {
	prose := slices.Concat(h.above, h.Titles)
	for k, line := range slices.Backward(prose) {
		text := caption.ReplaceAll(Uncommented(line.Text), nil)
		for _, separator := range append([]byte{h.Separator}, Separators...) {
			line.Cells = Split(text, separator)
			if (len(line.Cells) == h.Width || len(h.Rows) == 0) && knows(line.Cells, h.Rows, separator == Blanks) && h.name(line, true) {
				h.above = h.above[min(k+1, len(h.above)):]
				h.Titles = slices.DeleteFunc(slices.Clone(h.Titles), func(title Line) bool { return title.Number == line.Number })
				return
			}
		}
	}
}

// Prose returns the cells of each comment or title that might have been meant as the header, if there is none.
func (h *Head) Prose() (lines []Line) {
	for _, line := range slices.Concat(h.above, h.Titles) {
		text := caption.ReplaceAll(Uncommented(line.Text), nil)
		if line.Cells = Split(text, h.Separator); len(line.Cells) < 2 {
			line.Cells = Split(text, Own)
		}
		line.Cells = slices.DeleteFunc(line.Cells, func(cell string) bool { return Plain(cell) == "" }) // such as an arrow
		if h.Names == nil && !hasNumber(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// mayBeRow reports whether a title is like the rows, or like one that is damaged.
func (h *Head) mayBeRow(title Line) bool {
	cells := Filled(title.Cells)
	if own := Split(title.Text, Own); len(own) > 0 && IsNumber(own[0]) && (len(own) == 1 || IsNumber(own[1])) {
		return true
	}
	if len(cells) == h.Width && !h.Known {
		return true
	}
	fits, numbers := true, 0
	for k, cell := range cells[:min(len(cells), h.Width)] {
		if h.Kinds(k).Numeric() {
			fits, numbers = fits && KindOf([]byte(cell)) <= Fraction, numbers+1
		}
	}
	return fits && (len(cells) == h.Width && h.Width > 1 || len(cells) > 1 && numbers > 0 && h.Separator != Blanks)
}

// MostlyMarked reports whether as many of a sample's lines would be rows but for their marks as are rows.
func (h *Head) MostlyMarked(s Sample) bool {
	d := h.Dialect
	d.Marked = RowIfFits
	rows, _ := Sample{Body: s.Body[h.Start.Offset:]}.Rows(d)
	return len(rows) >= 2*len(h.Rows) && len(rows) > len(h.Rows)+1
}

// Mark says what marked lines are from here on, and refuses one at the top that has been passed over and may be a row.
func (h *Head) Mark(marked Marked) error {
	h.Marked = marked
	s := Scanner{Dialect: h.Dialect}
	for _, comment := range h.above {
		if s.Reset(comment.Text, 0); s.Scan() && h.mayBeRow(Line{Cells: stringsOf(s.Cells)}) || s.Err != nil && s.Err != ErrOpenQuote {
			return &LineError{comment.Number, errDoubtful(comment.Text)}
		}
	}
	return nil
}
