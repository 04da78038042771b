package npy

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/commopt/commopt/runtime/parfile/internal/scalar"
)

// A Type is how a number is stored.
type Type struct {
	Class byte // as in scalar.Class
	Size  int
	Big   bool // the most significant byte is first
}

var hostIsBig = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// Native returns how this machine stores the numbers of a class and a size.
func Native(class byte, size int) Type { return Type{class, size, hostIsBig} }

func (t Type) String() string {
	order := '<'
	if t.Size == 1 {
		order = '|'
	} else if t.Big {
		order = '>'
	}
	return fmt.Sprintf("%c%c%d", order, t.Class, t.Size)
}

var sizes = map[byte][]int{'b': {1}, 'i': {1, 2, 4, 8}, 'u': {1, 2, 4, 8}, 'f': {2, 4, 8}, 'c': {8, 16}}

// IsNumber is false for text, dates and the like, which can only be skipped.
func (t Type) IsNumber() bool { return slices.Contains(sizes[t.Class], t.Size) }

var typeName = regexp.MustCompile(`^([<>|=]?)([biufcSUVMm])(\d{1,8})(\[\w+\])?$`)

func parseType(descr string) (Type, error) {
	match := typeName.FindStringSubmatch(descr)
	if match == nil {
		return Type{}, notANumber(descr)
	}
	t := Type{Class: match[2][0], Big: match[1] == ">" || match[1] != "<" && hostIsBig}
	if t.Size, _ = strconv.Atoi(match[3]); t.Class == 'U' {
		t.Size *= 4
	}
	return t, nil
}

func notANumber(descr string) error {
	return fmt.Errorf("the element type %.40q is not a bool, an integer, a float of up to 64 bits or a pair of those", descr)
}

func (t Type) value(b []byte) scalar.Value {
	switch t.Class {
	case 'b':
		return scalar.Unsigned(min(word(b), 1))
	case 'u':
		return scalar.Unsigned(word(b))
	case 'i':
		unused := 64 - 8*len(b)
		return scalar.Signed(int64(word(b)) << unused >> unused)
	case 'f':
		return scalar.Value{Re: float(b)}
	}
	return scalar.Value{Re: float(b[:len(b)/2]), Im: float(b[len(b)/2:])}
}

func word(b []byte) uint64 {
	switch len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.NativeEndian.Uint16(b))
	case 4:
		return uint64(binary.NativeEndian.Uint32(b))
	}
	return binary.NativeEndian.Uint64(b)
}

func float(b []byte) float64 {
	bits := word(b)
	switch len(b) {
	case 8:
		return math.Float64frombits(bits)
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}
