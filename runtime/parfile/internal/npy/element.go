package npy

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/commopt/commopt/runtime/parfile/internal/scalar"
)

// A Type is how a file stores an element.
type Type struct {
	Class byte // as in scalar.Class
	Size  int
	Big   bool // the most significant byte is first
}

var hostIsBig = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// TypeOf returns how this machine stores a T.
func TypeOf[T any]() Type {
	return Type{scalar.Class[T](), int(reflect.TypeFor[T]().Size()), hostIsBig}
}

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

func parseType(descr string) (Type, error) {
	name, big := descr, hostIsBig
	if name != "" && strings.Contains("<>|=", name[:1]) {
		name, big = name[1:], name[0] == '>' || name[0] != '<' && hostIsBig
	}
	for class, sizes := range sizes {
		for _, size := range sizes {
			if name == fmt.Sprintf("%c%d", class, size) {
				return Type{class, size, big}, nil
			}
		}
	}
	return Type{}, fmt.Errorf("the element type %.40q is not a bool, an integer, a float of up to 64 bits or a pair of those", descr)
}

// Bytes returns the memory of values.
func Bytes[T any](values []T) []byte {
	var t T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(t)))
}

// Decode fills values, which are of the type as, from raw, which it may change. It returns
// how many it has filled and, if that is not all, the next, which does not fit.
func Decode(values []byte, as Type, raw []byte, t Type) (filled int, misfit scalar.Value) {
	if width := t.Size; t.Big != hostIsBig {
		if t.Class == 'c' {
			width /= 2
		}
		for word := range slices.Chunk(raw, width) {
			slices.Reverse(word)
		}
		t.Big = hostIsBig
	}
	n := len(values) / as.Size
	if t == as && t.Class != 'b' { // NumPy takes any byte for a bool, and Go does not
		copy(values, raw)
		return n, misfit
	}
	store := scalar.Storer(as.Class, as.Size)
	for k := range n {
		if v := t.value(raw[k*t.Size:][:t.Size]); !store(unsafe.Pointer(&values[k*as.Size]), v) {
			return k, v
		}
	}
	return n, misfit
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
