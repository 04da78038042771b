package element

import "reflect"

// PointerIn returns the part of t that holds a pointer, or nil. It is [Check] for a caller with a message of its own.
func PointerIn(t reflect.Type) reflect.Type { return pointerIn(t) }
