package text

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A Frame is what a chunk of whole lines holds.
type Frame struct {
	Open        int // bytes at its end, of a row whose quote has yet to be closed
	Lines, Rows int // before those, or before a fault
	Faulty      bool
}

// Frame measures a chunk that starts between two rows. It finds no cells in the usual lines.
func (d Dialect) Frame(chunk []byte, last bool) Frame {
	s, rows := Scanner{Dialect: d, rest: chunk}, 0
	quotes, cut := bytes.IndexByte(chunk, '"') >= 0, Cut
	if bytes.IndexByte(chunk, '\r') < 0 {
		cut = cutAtLF
	}
	for len(s.rest) > 0 && s.Err == nil {
		line, rest := cut(s.rest)
		if startsRow(line) && len(line) < MaxColumns && (!quotes || d.closesQuotes(line)) {
			s.rest, s.lines, rows = rest, s.lines+1, rows+1
		} else if s.step() {
			rows++
		}
	}
	if s.Err == ErrOpenQuote && len(s.rest) <= MaxLine && !last {
		return Frame{len(s.rest), s.lines, rows, false}
	}
	return Frame{0, s.lines, rows, s.Err != nil}
}

// closesQuotes reports whether each quotation in a line plainly starts a cell, and ends in the line.
func (d *Dialect) closesQuotes(line []byte) bool {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	inside := false
	for k := 0; k < len(line); k += 8 {
		var word uint64
		if k+8 <= len(line) {
			word = binary.LittleEndian.Uint64(line[k:])
		} else if len(line) >= 8 {
			word = binary.LittleEndian.Uint64(line[len(line)-8:]) >> (8 * (k + 8 - len(line)))
		} else {
			return bytes.IndexByte(line, '"') < 0
		}
		word ^= '"' * ones
		for quotes := ^(word&low + low | word | low); quotes != 0; quotes &= quotes - 1 {
			at := k + bits.TrailingZeros64(quotes)/8
			if inside = !inside; inside && at > 0 && line[at-1] != d.Separator && line[at-1] != '"' {
				return false
			}
		}
	}
	return !inside
}

func cutAtLF(data []byte) (line, rest []byte) {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return data[:end], data[end+1:]
	}
	return data, nil
}
