package text

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
)

// stop returns the place of the first byte from k on that may end a cell: the separator, or one
// below '-', as spaces, line breaks, quotes and commas are. It looks at eight bytes at a time.
func stop(text []byte, k int, separator byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; k+8 <= len(text); k += 8 {
		word := binary.LittleEndian.Uint64(text[k:])
		other := word ^ ones*uint64(separator)
		// A borrow can flag only bytes after a true one.
		if found := ((word-ones*'-')&^word | (other-ones)&^other) & tops; found != 0 {
			return k + bits.TrailingZeros64(found)/8
		}
	}
	for k < len(text) && text[k] >= '-' && text[k] != separator {
		k++
	}
	return k
}

// split finds the cells of the row that starts text. It returns where the
// row ends, and how many line breaks it has inside quotes.
func (s *Scanner) split(text []byte, separator byte) (end, breaks int, err error) {
	s.Cells, s.room, s.Quoted, s.Remarked = s.Cells[:0], s.room[:0], false, false
	for k := 0; len(s.Cells) < MaxColumns; k++ {
		start := k
		k = stop(text, k, separator)
		if k > start && k < len(text) && isPlain(text[start]) && isPlain(text[k-1]) && (text[k] == separator || isBreak(text[k])) {
			s.Cells = append(s.Cells, text[start:k])
		} else if end := plainQuote(text, start, separator); end > 0 {
			s.Cells, s.Quoted, k = append(s.Cells, text[start+1:end]), s.Quoted || len(s.Cells) == 0, end+1
		} else if k, err = s.oddCell(text, start, separator, &breaks); err != nil {
			return 0, 0, err
		}
		if k == len(text) || isBreak(text[k]) {
			return k, breaks, nil
		}
	}
	return 0, 0, errWide
}

// plainQuote returns the place of the closing quote, if the cell at k is a quotation with nothing to unescape, or 0.
func plainQuote(text []byte, k int, separator byte) int {
	if k == len(text) || text[k] != '"' {
		return 0
	}
	for k = stop(text, k+1, '"'); k+1 < len(text) && !isBreak(text[k]); k = stop(text, k+1, '"') {
		if text[k] == '"' {
			return k * one(text[k+1] == separator || isBreak(text[k+1]))
		}
	}
	return 0
}

// oddCell appends the cell at k, whatever is in it, and returns the place of what ends it.
func (s *Scanner) oddCell(text []byte, k int, separator byte, breaks *int) (end int, err error) {
	if bytes.HasPrefix(text[k:], byteOrderMark) {
		k += len(byteOrderMark)
	}
	for k < len(text) && isSpace(text[k]) && (separator == Blanks || text[k] != separator) {
		k++
	}
	if s.Dicts && len(s.Cells) >= 2 && k < len(text) && text[k] == '{' {
		if line, _ := Cut(text[k:]); bytes.HasSuffix(Trim(line), []byte("}")) {
			s.Cells = append(s.Cells, Trim(line))
			return k + len(line), nil
		}
	}
	start, inner := k, 0
	var quoted []byte
	if k < len(text) && text[k] == '"' {
		if quoted, k, inner = s.quotation(text, k); k < 0 {
			return 0, ErrOpenQuote
		}
	}
	closed := k
	for k = stop(text, k, separator); k < len(text); k = stop(text, k+1, separator) {
		if c := text[k]; c == separator || isBreak(c) || separator == Blanks && isSpace(c) {
			break
		} else if (c == '#' || c == '%') && k > 0 && isSpace(text[k-1]) && s.startsRemark(text[start:k], text[k+1:], separator) {
			s.Remarked = true
			break
		}
	}
	switch cell := Trim(text[start:k]); {
	case closed > start && len(cell) == closed-start:
		s.Quoted = s.Quoted || len(s.Cells) == 0
		s.Cells, *breaks = append(s.Cells, quoted), *breaks+inner
	case inner > 0:
		return 0, fmt.Errorf("a quote opens in this line, and %s follows the quote that closes it in line %d", Show(text[closed:k]), s.Line+*breaks+inner)
	case len(cell) > 0 || separator != Blanks:
		s.Cells = append(s.Cells, cell) // with its quotes, as in `"Weird" Al`
	}
	if s.Remarked {
		line, _ := Cut(text[k:])
		k += len(line)
	}
	return k, nil
}

// quotation returns what is quoted at k, where that ends or -1, and its number of line breaks. Each of those reads as LF.
func (s *Scanner) quotation(text []byte, k int) (cell []byte, end, breaks int) {
	first, from := len(s.room), k+1
	for k = stop(text, from, '"'); k < len(text); k = stop(text, k+1, '"') {
		switch c := text[k]; {
		case isBreak(c):
			s.room = append(append(s.room, text[from:k]...), '\n')
			from, breaks = afterBreak(text, k), breaks+1
			k = from - 1
		case c != '"':
		case k+1 < len(text) && text[k+1] == '"':
			k++
			s.room, from = append(s.room, text[from:k]...), k+1
		case len(s.room) == first:
			return text[from:k], k + 1, 0
		default:
			s.room = append(s.room, text[from:k]...)
			return s.room[first:], k + 1, breaks
		}
	}
	return nil, -1, 0
}

// startsRemark reports whether a mark that follows a space starts a comment. In "Route #5" it does not.
func (s *Scanner) startsRemark(before, after []byte, separator byte) bool {
	spaced, column := len(after) > 0 && isSpace(after[0]), len(s.Cells)
	switch before = Trim(before); {
	case !s.Remarks:
		return false
	case separator == Blanks:
		return column > 0 && (spaced || column >= max(s.Width, 2) || s.Width > 0 && column >= s.Width)
	case column < s.Width-1:
		return false
	}
	return spaced || KindOf(before).IsNumber() || len(before) == 0 && column >= max(s.Width, 2)
}
