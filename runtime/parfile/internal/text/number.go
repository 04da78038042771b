package text

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unsafe"

	"github.com/commopt/commopt/runtime/parfile/internal/scalar"
)

// digits parses the commonest kind of cell: an integer too short to overflow.
func digits(cell []byte) (u uint64, ok bool) {
	if len(cell) == 0 || len(cell) > 19 {
		return 0, false
	}
	for _, c := range cell {
		if !isDigit(c) {
			return 0, false
		}
		u = 10*u + uint64(c-'0')
	}
	return u, true
}

// respell turns Fortran's exponents, decimal commas and typeset minus signs into Go's.
var respell = strings.NewReplacer("D", "e", "d", "e", ",", ".", "\u2212", "-")

// float parses a number, and rounds it to so many bits.
func float(cell []byte, bits int) (x float64, err error) {
	if x, ok := plainFloat(cell, bits); ok {
		return x, nil
	}
	// ParseFloat keeps nothing of its argument, and a copy of a long one would be allocated.
	if x, err = strconv.ParseFloat(unsafe.String(unsafe.SliceData(cell), len(cell)), bits); err != nil && errors.Is(err, strconv.ErrSyntax) {
		x, err = strconv.ParseFloat(respell.Replace(string(Trim(cell))), bits)
	}
	switch {
	case err == nil && bytes.IndexByte(cell, '_') < 0:
		return x, nil
	case len(Trim(cell)) == 0:
		return 0, errors.New("the cell is empty")
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s is too large for a float%d", Show(cell), bits)
	}
	return 0, fmt.Errorf("%s is not a number", Show(cell))
}

// exact is float, but keeps all 64 bits of an integer.
func exact(cell []byte) (scalar.Value, error) {
	x, err := float(cell, 64)
	v := scalar.Value{Re: x}
	if v.Rounded() {
		if u, err := strconv.ParseUint(strings.TrimLeft(string(Trim(cell)), "+-"), 10, 64); err == nil {
			if v = scalar.Unsigned(u); x < 0 {
				v = v.Negated()
			}
		}
	}
	return v, err
}

// thousandsMark returns the comma or point of what is a fraction in one country and an integer in another, or 0.
func thousandsMark(cell []byte) byte {
	n := len(cell)
	if n < 5 || n > 8 || cell[n-4] != '.' && cell[n-4] != ',' {
		return 0
	}
	front := bytes.TrimLeft(cell[:n-4], "+-")
	_, frontOK := digits(front)
	if _, backOK := digits(cell[n-3:]); !frontOK || !backOK || len(front) > 3 || front[0] == '0' {
		return 0
	}
	return cell[n-4]
}

// Integer parses a whole number, which programs that hold only floats write as 7.0 or 7.000000e+00.
func Integer(cell []byte) (scalar.Value, error) {
	if u, ok := digits(cell); ok {
		return scalar.Unsigned(u), nil
	}
	v, err := exact(cell)
	switch _, whole := v.Whole(); {
	case err != nil:
	case thousandsMark(Trim(cell)) != 0:
		err = fmt.Errorf("%s is ambiguous as an integer: write only digits", Show(cell))
	case v.Rounded():
		err = fmt.Errorf("%s is too large for an integer, which has to be in plain digits and fit in 64 bits", Show(cell))
	case !whole:
		err = fmt.Errorf("%s is not an integer", Show(cell))
	}
	return v, err
}

// Natural parses an id, an index or a size.
func Natural(cell []byte, what string) (uint64, error) {
	if u, ok := digits(cell); ok {
		return u, nil
	}
	v, err := Integer(cell)
	if err != nil && (v.Rounded() || thousandsMark(cell) != 0) {
		return 0, err
	}
	if err != nil || v.Re < 0 {
		return 0, fmt.Errorf("%s is not %s, which is a whole number from 0 up", Show(cell), what)
	}
	u, _ := v.Whole()
	return u, nil
}
