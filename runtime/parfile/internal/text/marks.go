package text

import (
	"bytes"

	"github.com/commopt/commopt/runtime/parfile/internal/scalar"
)

// A Decimals parses the numbers of a file, and keeps what they show of its decimal mark.
// "1,500" is read as 1.5, and whether it may be is known only at the end, when all lines have been heard.
type Decimals struct {
	Shown
	doubts [2]error // the first that may be thousands, with a point and with a comma
	lines  [2]int
}

// Shown says which marks have stood where they can only be decimal, as in 0.5 and 0,5.
type Shown struct{ Point, Comma bool }

// Float parses a number in a line, and rounds it to so many bits.
func (d *Decimals) Float(cell []byte, bits, line int) (float64, error) {
	if x, ok := plainFloat(cell, bits); ok {
		if !d.Point || d.doubts[0] == nil && len(cell) <= len("-123.456") && thousandsMark(cell) != 0 {
			d.note(cell, line)
		}
		return x, nil
	}
	x, err := float(cell, bits)
	if err == nil {
		d.note(cell, line)
	}
	return x, err
}

// Number is Float, but keeps all 64 bits of an integer.
func (d *Decimals) Number(cell []byte, line int) (scalar.Value, error) {
	if u, ok := digits(cell); ok {
		return scalar.Unsigned(u), nil
	}
	v, err := exact(cell)
	if err == nil {
		d.note(cell, line)
	}
	return v, err
}

func (d *Decimals) note(cell []byte, line int) {
	k := bytes.IndexAny(cell, ".,")
	if k < 0 {
		return
	}
	shown, which := &d.Point, 0
	if cell[k] == ',' {
		shown, which = &d.Comma, 1
	}
	switch {
	case thousandsMark(Trim(cell)) == 0:
		*shown = true
	case d.doubts[which] == nil:
		d.lines[which] = line
		d.doubts[which] = Errorf(line, "%s is ambiguous: write a decimal point, and no separator of thousands", Show(cell))
	}
}

// Doubt returns the first number here that the whole file leaves ambiguous, and its line.
func (d *Decimals) Doubt(file Shown) (line int, err error) {
	for which, doubtful := range []bool{file.Comma, !file.Comma || file.Point} {
		if doubtful && d.doubts[which] != nil && (err == nil || d.lines[which] < line) {
			line, err = d.lines[which], d.doubts[which]
		}
	}
	return line, err
}
