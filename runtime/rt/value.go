package rt

import "reflect"

// Is reports whether f is the function g, which is declared at package level.
func Is[F, G any](f F, g G) bool { return reflect.ValueOf(f).Pointer() == reflect.ValueOf(g).Pointer() }

// Holds reports whether the dynamic type of an interface value is T.
func Holds[T, I any](v I) bool {
	_, ok := any(v).(T)
	return ok
}

// As returns the T that an interface value holds, or else zero.
func As[T, I any](v I) T {
	t, _ := any(v).(T)
	return t
}

// AsPointer returns the *T that an interface value holds, or else a pointer to zero.
func AsPointer[T, I any](v I) *T {
	if p, ok := any(v).(*T); ok {
		return p
	}
	return new(T)
}

// OrZero returns what f does, or zero if that panics. It is for a value that no thread may need.
func OrZero[T any](f func() T) (value T) {
	defer func() { _ = recover() }()
	return f()
}

// Variable returns v, and hides it from the compiler and from vet. Inlining can
// make a constant, or a repetition, of what was none in the user's code.
func Variable[T any](v T) T { return v }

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
