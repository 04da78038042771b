package element

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
)

// SizeOf returns the size of a T in bytes.
func SizeOf[T any]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

// BytesOf returns the memory of *v.
func BytesOf[T any](v *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v)) }

// BytesIn returns the memory of some values.
func BytesIn[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*SizeOf[T]())
}

// ValuesIn views the start of an aligned slice as n values.
func ValuesIn[T any](b []byte, n int) []T {
	if n*SizeOf[T]() == 0 {
		return make([]T, n)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&b[: n*SizeOf[T]() : len(b)][0])), n)
}

// AllIn views an aligned slice as values, which must have a size.
func AllIn[T any](b []byte) []T { return ValuesIn[T](b, len(b)/SizeOf[T]()) }

// Recast views a slice as one of another type with the same representation.
func Recast[U, T any](s []T) []U {
	return unsafe.Slice((*U)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}

// WithHeader returns a buffer with room for n values, after a header of so many bytes that the caller fills in.
func WithHeader[T any](header, n int) (*buffer.Buffer, []T) {
	b := buffer.New(header + n*SizeOf[T]())
	return b, ValuesIn[T](b.Bytes[header:], n)
}
