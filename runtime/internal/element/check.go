package element

import (
	"fmt"
	"reflect"
)

// Check panics unless values of t can travel as their bytes.
func Check(t reflect.Type) {
	if part := pointerIn(t); part != nil {
		panic(fmt.Errorf("par: the element type %v holds a pointer (in %v); use numbers, bools, and arrays and structs of them", t, part))
	}
}

func pointerIn(t reflect.Type) reflect.Type {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return pointerIn(t.Elem())
	case kind == reflect.Struct:
		for k := range t.NumField() {
			if part := pointerIn(t.Field(k).Type); part != nil {
				return part
			}
		}
	case kind > reflect.Complex128:
		return t
	}
	return nil
}

// Dense reports whether t has no padding, whose bytes could be anything.
func Dense(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return Dense(t.Elem())
	case reflect.Struct:
		var size uintptr
		for k := range t.NumField() {
			f := t.Field(k)
			if f.Name == "_" || !Dense(f.Type) {
				return false
			}
			size += f.Type.Size()
		}
		return size == t.Size()
	}
	return true
}
