package table

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// guard makes a spreadsheet take a cell for text.
const guard = '\''

// needsGuard reports whether a spreadsheet would take text for a formula, or a reader for one that has its guard.
func needsGuard(cell []byte) bool {
	cell = bytes.TrimLeft(cell, "' \n")
	return len(cell) > 0 && strings.IndexByte("=+-@\t\r", cell[0]) >= 0
}

func isGuarded(cell []byte) bool { return len(cell) > 1 && cell[0] == guard && needsGuard(cell) }

// AppendHeader appends the line of names.
func (e Element) AppendHeader(out []byte, separator byte) []byte {
	for _, c := range e.Columns {
		out = append(appendText(out, []byte(c.Name)), separator)
	}
	out[len(out)-1] = '\n'
	return out
}

// AppendRows appends a line for each element.
func (e Element) AppendRows(out, elements []byte, separator byte) []byte {
	for ; len(elements) > 0; elements = elements[e.Size:] {
		start := len(out)
		for _, c := range e.Columns {
			out = append(c.append(out, elements[c.offset:][:c.size]), separator)
		}
		if len(out)-start == len(e.Columns) {
			out = append(append(out[:start], `""`...), bytes.Repeat([]byte{separator}, len(e.Columns))...) // or it would be an empty line
		}
		out[len(out)-1] = '\n'
	}
	return out
}

func (c Column) append(out, value []byte) []byte {
	from := unsafe.Pointer(&value[0])
	switch {
	case c.class == 'S':
		value, _, _ = bytes.Cut(value, []byte{0})
		return appendText(out, value)
	case c.class == 'b':
		return strconv.AppendBool(out, value[0] != 0)
	case c.class == 'f' && c.size == 4:
		return appendFloat(out, float64(*(*float32)(from)), 32)
	case c.class == 'f':
		return appendFloat(out, *(*float64)(from), 64)
	}
	var u uint64
	switch c.size {
	case 1:
		u = uint64(value[0])
	case 2:
		u = uint64(*(*uint16)(from))
	case 4:
		u = uint64(*(*uint32)(from))
	default:
		u = *(*uint64)(from)
	}
	if unused := 64 - 8*c.size; c.class == 'i' {
		return strconv.AppendInt(out, int64(u<<unused)>>unused, 10)
	}
	return strconv.AppendUint(out, u, 10)
}

// appendFloat writes the fewest digits that read as the same number, in words that R, pandas and Go all know.
func appendFloat(out []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return append(out, "Inf"...)
	case size == math.Trunc(size) && size < 1e15:
		return append(strconv.AppendFloat(out, x, 'f', -1, bits), ".0"...) // or pandas would make the column integers
	case size >= 1e-4 && size < 1e15:
		return strconv.AppendFloat(out, x, 'f', -1, bits)
	}
	return strconv.AppendFloat(out, x, 'g', -1, bits)
}

// appendText quotes whatever a reader might cut up or trim, or take for a comment, under any separator.
func appendText(out, cell []byte) []byte {
	guarded := needsGuard(cell)
	quoted := guarded || bytes.ContainsAny(cell, "\",;|\t\r\n #%/") || len(text.Trim(cell)) < len(cell) || text.IsTotal(cell)
	if !quoted {
		return append(out, cell...)
	}
	if out = append(out, '"'); guarded {
		out = append(out, guard)
	}
	return append(append(out, bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`))...), '"')
}
