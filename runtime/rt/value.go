package rt

import (
	"reflect"
	"sync"
)

// Is reports whether f is the function g, which is declared at package level.
func Is[F, G any](f F, g G) bool { return reflect.ValueOf(f).Pointer() == reflect.ValueOf(g).Pointer() }

// Variable returns v, and hides it from the compiler and from vet. Inlining can
// make a constant, or a repetition, of what was none in the user's code.
func Variable[T any](v T) T { return v }

// labels holds the name of each labelled function literal, by its code address.
var labels sync.Map

// Label returns f, a function literal, and lets Labelled recognize its values.
func Label[F any](name string, f F) F {
	code := reflect.ValueOf(f).Pointer()
	if _, known := labels.Load(code); !known {
		labels.Store(code, name)
	}
	return f
}

// Labelled reports whether f is a value of the function literal with that name.
func Labelled[F any](f F, name string) bool {
	label, _ := labels.Load(reflect.ValueOf(f).Pointer())
	return label == name
}

// Len is len, for a block where that name is taken.
func Len[S ~[]T, T any](s S) int { return len(s) }

// Wrap returns i % n, and does not divide if i is less than 2n.
func Wrap(i, n int) int {
	if i >= n {
		if i -= n; uint(i) < uint(n) && n > 0 {
			return i
		}
		i += n
	} else if i >= 0 {
		return i
	}
	return i % n
}
