package text

import (
	"fmt"
)

// A Scanner goes through the rows of some text, and passes over comments and empty lines.
// What it shows of a row lasts until the next.
type Scanner struct {
	Dialect
	Line     int    // in which the row starts
	Text     []byte // of the row
	Cells    [][]byte
	Quoted   bool // the first cell was
	Remarked bool // a comment followed
	Err      error

	rest  []byte
	lines int    // before rest
	room  []byte // for cells that had to be unescaped
}

// Reset starts on text, which has so many lines before it.
func (s *Scanner) Reset(text []byte, linesBefore int) {
	s.rest, s.lines, s.Err = text, linesBefore, nil
}

// Scan moves to the next row, if there is one and it has no fault.
func (s *Scanner) Scan() bool {
	for len(s.rest) > 0 && s.Err == nil {
		if s.step() {
			return true
		}
	}
	return false
}

// step passes one row, or one line that is none.
func (s *Scanner) step() (isRow bool) {
	s.Line = s.lines + 1
	marked, separator := false, s.Separator
	if !startsRow(s.rest) || separator == Own {
		line, rest := Cut(s.rest)
		if len(line) > MaxLine {
			s.Err = ErrLongLine
			return false
		}
		if !startsRow(line) {
			if s.skips(line) {
				s.rest, s.lines = rest, s.Line
				return false
			}
			_, marked = unmarked(line)
		}
		if separator == Own {
			separator = ownSeparator(line)
		}
	}
	end, breaks, err := s.split(s.rest[:min(len(s.rest), MaxLine+1)], separator)
	if err != nil || end > MaxLine {
		if line, _ := Cut(s.rest); len(line) > MaxLine {
			err = ErrLongLine
		} else if err == nil {
			err = ErrOpenQuote // as a rank finds that has only the row's start
		}
		s.Err = err
		return false
	}
	s.Text, s.rest, s.lines = s.rest[:end], s.rest[afterBreak(s.rest, end):], s.Line+breaks
	return !marked || s.isMarkedRow()
}

func (s *Scanner) isMarkedRow() bool {
	if s.Marked == Row {
		return true
	}
	fits := s.Fits() && len(Filled(s.Cells)) >= min(s.Width, 2)
	if fits && s.Marked == Doubtful && !s.Quoted {
		s.Err = errDoubtful(s.Text)
	}
	return fits && s.Err == nil
}

func errDoubtful(line []byte) error {
	return fmt.Errorf("%s may be a comment or a row; pass parfile.WithComments(true) if it is a comment, and parfile.WithComments(false) if not", Show(line))
}

// Fits reports whether the row has the dialect's width, but for empty cells after that.
func (s *Scanner) Fits() bool {
	return len(s.Cells) == s.Width || len(s.Cells) > s.Width && len(Filled(s.Cells)) <= s.Width
}

// Resplit cuts the row again, at another separator.
func (s *Scanner) Resplit(separator byte) {
	if separator == Own {
		separator = ownSeparator(s.Text)
	}
	if end, _, err := s.split(s.Text, separator); err != nil || end < len(s.Text) {
		s.Cells = append(s.Cells[:0], s.Text)
	}
}

// Filled drops the empty cells at the end.
func Filled[S string | []byte](cells []S) []S {
	for len(cells) > 0 && len(cells[len(cells)-1]) == 0 {
		cells = cells[:len(cells)-1]
	}
	return cells
}
