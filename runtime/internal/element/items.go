package element

import "unsafe"

// Items is a slice of any type. A row of a Lists is one too.
type Items struct {
	First   unsafe.Pointer
	N, Room int
}

// ItemsOf forgets a slice's type.
func ItemsOf[V any](s []V) Items { return *(*Items)(unsafe.Pointer(&s)) }

// As is the inverse of ItemsOf.
func As[V any](s Items) []V { return *(*[]V)(unsafe.Pointer(&s)) }

// Single returns the one element at p.
func Single(p unsafe.Pointer) Items { return Items{p, 1, 1} }

// Fill sets all the elements to v.
func Fill[T any](all []T, v T) {
	const inCache = 1024
	for n := copy(all, []T{v}); n < len(all); {
		n += copy(all[n:], all[:min(n, inCache)])
	}
}
