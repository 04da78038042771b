package element

import (
	"fmt"
	"reflect"
)

// Check panics unless values of t can travel as their bytes.
func Check(t reflect.Type) {
	if part := PointerIn(t); part != nil {
		panic(fmt.Errorf("par: the element type %v holds a pointer (in %v); use numbers, bools, and arrays and structs of them", t, part))
	}
}

// PointerIn returns the part of t that holds a pointer, or nil.
func PointerIn(t reflect.Type) reflect.Type {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return PointerIn(t.Elem())
	case kind == reflect.Struct:
		for k := range t.NumField() {
			if part := PointerIn(t.Field(k).Type); part != nil {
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

// Component returns the one type of number that t consists of, as an array or a struct at any depth or as itself, or nil.
func Component(t reflect.Type) (component reflect.Type) {
	switch kind := t.Kind(); {
	case kind == reflect.Array && t.Len() > 0:
		return Component(t.Elem())
	case kind == reflect.Struct:
		for f := range t.Fields() {
			own := Component(f.Type)
			if own == nil || f.Name == "_" || component != nil && own.Kind() != component.Kind() {
				return nil
			}
			component = own
		}
	case reflect.Int <= kind && kind <= reflect.Complex128:
		return t
	}
	return component
}

// NoVector returns the panic of a call that adds values of a type which has no Component.
func NoVector(call string, t reflect.Type) error {
	return fmt.Errorf("par: %s takes a number, or an array or a struct of numbers of one type, and not %v", call, t)
}
