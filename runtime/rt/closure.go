package rt

import (
	"reflect"
	"runtime"
	"sync"
	"unsafe"
	"weak"
)

var (
	// labels holds the name of each labelled function literal, by its code address.
	labels sync.Map
	// captures holds the variables of some of their values, by a weak pointer to the value.
	captures sync.Map
)

// A CapturedVariable lasts as long as the closure that refers to it. It must not keep that alive in turn.
type CapturedVariable struct{ at func() unsafe.Pointer }

// Capture returns a variable, for Label.
func Capture[T any](v *T) CapturedVariable {
	p := weak.Make(v)
	return CapturedVariable{func() unsafe.Pointer { return unsafe.Pointer(p.Value()) }}
}

// closureOf returns the memory that a function value points to.
func closureOf[F any](f F) *byte { return *(**byte)(unsafe.Pointer(&f)) }

// Label returns f, a function literal, and lets Labelled recognize its values, and Captured find the variables of this one.
func Label[F any](name string, f F, captured ...CapturedVariable) F {
	code := reflect.ValueOf(f).Pointer()
	if _, known := labels.Load(code); !known {
		labels.Store(code, name)
	}
	if captured != nil {
		key := weak.Make(closureOf(f))
		captures.Store(key, captured)
		runtime.AddCleanup(closureOf(f), func(key weak.Pointer[byte]) { captures.Delete(key) }, key)
	}
	return f
}

// Labelled reports whether f is a value of the function literal with that name.
func Labelled[F any](f F, name string) bool {
	label, _ := labels.Load(reflect.ValueOf(f).Pointer())
	return label == name
}

// Captured returns the value of the k-th variable that f has captured, or zero if f does not have that label.
func Captured[T, F any](f F, name string, k int) (value T) {
	if Labelled(f, name) {
		all, _ := captures.Load(weak.Make(closureOf(f)))
		// Go keeps no variable that only dead code uses.
		if p := all.([]CapturedVariable)[k].at(); p != nil {
			value = *(*T)(p)
		}
	}
	runtime.KeepAlive(f)
	return value
}
