// Package scalar owns the rule by which a number in a file becomes an element:
// floats round, integers have to be exact, and nothing may overflow.
package scalar

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unsafe"
)

// A Value is a number of any type that a file may hold.
type Value struct {
	Re, Im    float64
	magnitude uint64 // of an integer that Re may have rounded; otherwise 0
}

// Unsigned returns the value u.
func Unsigned(u uint64) Value { return Value{Re: float64(u), magnitude: u} }

// Signed returns the value i.
func Signed(i int64) Value {
	if i < 0 {
		return Unsigned(-uint64(i)).Negated()
	}
	return Unsigned(uint64(i))
}

// Negated returns -v.
func (v Value) Negated() Value { return Value{-v.Re, 0 - v.Im, v.magnitude} }

// Whole returns v's magnitude, if v is an integer of at most 64 bits.
func (v Value) Whole() (magnitude uint64, ok bool) {
	if v.magnitude != 0 {
		return v.magnitude, v.Im == 0
	}
	size := math.Abs(v.Re)
	if size >= 1<<64 || size != math.Trunc(size) || v.Im != 0 {
		return 0, false
	}
	return uint64(size), true
}

// Rounded reports whether v is too large for a float to tell which integer was meant.
func (v Value) Rounded() bool { return v.magnitude == 0 && math.Abs(v.Re) >= 1<<53 }

func (v Value) String() string {
	switch {
	case v.Im != 0:
		return fmt.Sprint(complex(v.Re, v.Im))
	case v.magnitude == 0:
		return fmt.Sprint(v.Re)
	case v.Re < 0:
		return "-" + strconv.FormatUint(v.magnitude, 10)
	}
	return strconv.FormatUint(v.magnitude, 10)
}

// Class returns NumPy's letter for the kind of T: b, i, u, f or c.
func Class[T any]() byte {
	var t T
	switch v := reflect.ValueOf(t); {
	case v.CanInt():
		return 'i'
	case v.CanUint():
		return 'u'
	case v.CanFloat():
		return 'f'
	case v.CanComplex():
		return 'c'
	}
	return 'b'
}

// Converter returns a function, for one goroutine, that gives a value as a T, and whether it fits.
func Converter[T any]() func(Value) (T, bool) {
	t := new(T)
	store := Storer(Class[T](), int(unsafe.Sizeof(*t)))
	return func(v Value) (T, bool) {
		fits := store(unsafe.Pointer(t), v)
		return *t, fits
	}
}

// Storer returns a function that stores a value as a number or a bool of some
// class and size, and reports whether it fits.
func Storer(class byte, size int) func(to unsafe.Pointer, v Value) bool {
	switch fmt.Sprintf("%c%d", class, size) {
	case "i1":
		return storing(toInteger[int8])
	case "i2":
		return storing(toInteger[int16])
	case "i4":
		return storing(toInteger[int32])
	case "i8":
		return storing(toInteger[int64])
	case "u1":
		return storing(toInteger[uint8])
	case "u2":
		return storing(toInteger[uint16])
	case "u4":
		return storing(toInteger[uint32])
	case "u8":
		return storing(toInteger[uint64])
	case "f4":
		return storing(func(v Value) (float32, bool) { return float32(v.Re), v.Im == 0 && fits32(v.Re) })
	case "f8":
		return storing(func(v Value) (float64, bool) { return v.Re, v.Im == 0 })
	case "c8":
		return storing(func(v Value) (complex64, bool) { return complex64(complex(v.Re, v.Im)), fits32(v.Re) && fits32(v.Im) })
	case "c16":
		return storing(func(v Value) (complex128, bool) { return complex(v.Re, v.Im), true })
	}
	return storing(func(v Value) (bool, bool) { return v.Re == 1, v.Im == 0 && (v.Re == 0 || v.Re == 1) })
}

func storing[B any](convert func(Value) (B, bool)) func(unsafe.Pointer, Value) bool {
	return func(to unsafe.Pointer, v Value) (fits bool) {
		*(*B)(to), fits = convert(v)
		return fits
	}
}

func toInteger[B int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](v Value) (B, bool) {
	bits, ok := v.Whole()
	if v.Re < 0 {
		bits = -bits
	}
	b := B(bits)
	return b, ok && uint64(b) == bits && (b < 0) == (v.Re < 0)
}

func fits32(x float64) bool { return math.IsInf(x, 0) || !math.IsInf(float64(float32(x)), 0) }

// Conjugator returns the complex conjugate for T, which leaves a real number as it is.
func Conjugator[T any]() func(T) T {
	switch reflect.TypeFor[T]().Kind() {
	case reflect.Complex64:
		return conjugate[T, float32]
	case reflect.Complex128:
		return conjugate[T, float64]
	}
	return func(t T) T { return t }
}

func conjugate[T any, Part float32 | float64](t T) T {
	parts := (*[2]Part)(unsafe.Pointer(&t))
	parts[1] = 0 - parts[1]
	return t
}
