// Package fields lists the numbers in an element type, under the names that files give them.
package fields

import (
	"fmt"
	"reflect"
	"slices"
)

// A Field is a leaf of an element type: a number or a bool, or an array of them.
type Field struct {
	Name   string       // with dots between the names of nested structs; empty if the element is not a struct
	Offset int          // in the element, in bytes
	Kind   reflect.Kind // of one number
	Size   int          // of one number, in bytes
	Shape  []int        // of an array, outermost first; nil for one number
}

// Len returns how many numbers the field has.
func (f Field) Len() int {
	n := 1
	for _, size := range f.Shape {
		n *= size
	}
	return n
}

// Of lists the leaves of t in order. The fields of an embedded struct count as the outer one's, and those of
// an array of structs are named as in "corner.0.x". The tag `parfile:"name"` renames a field. Blank fields,
// those that take no memory and those tagged `parfile:"-"` are left out.
func Of(t reflect.Type) ([]Field, error) {
	list, err := appendLeaves(nil, t, "", 0)
	if err != nil {
		return nil, fmt.Errorf("the element type %v: %w", t, err)
	}
	if len(list) == 0 {
		return nil, fmt.Errorf("the element type %v holds no numbers", t)
	}
	seen := map[string]bool{}
	for _, f := range list {
		if seen[f.Name] {
			return nil, fmt.Errorf("the element type %v has two fields named %q; rename one with the tag `parfile:\"name\"`", t, f.Name)
		}
		seen[f.Name] = true
	}
	return slices.Clip(list), nil
}

func appendLeaves(list []Field, t reflect.Type, name string, offset int) (_ []Field, err error) {
	if t.Size() == 0 {
		return list, nil
	}
	var shape []int
	leaf := t
	for ; leaf.Kind() == reflect.Array; leaf = leaf.Elem() {
		shape = append(shape, leaf.Len())
	}
	switch kind := leaf.Kind(); {
	case kind >= reflect.Bool && kind <= reflect.Complex128:
		return append(list, Field{name, offset, kind, int(leaf.Size()), shape}), nil
	case kind != reflect.Struct && name == "":
		return nil, fmt.Errorf("%v is not a number or a bool", leaf)
	case kind != reflect.Struct:
		return nil, fmt.Errorf("the field %s holds a %v, which is not a number or a bool", name, leaf)
	case shape != nil:
		for i := 0; i < t.Len() && err == nil; i++ {
			list, err = appendLeaves(list, t.Elem(), Join(name, fmt.Sprint(i)), offset+i*int(t.Elem().Size()))
		}
		return list, err
	}
	for i := 0; i < t.NumField() && err == nil; i++ {
		f := t.Field(i)
		inner := f.Tag.Get("parfile")
		if inner == "-" || f.Name == "_" {
			continue
		}
		if inner == "" && (!f.Anonymous || f.Type.Kind() != reflect.Struct) {
			inner = f.Name
		}
		list, err = appendLeaves(list, f.Type, Join(name, inner), offset+int(f.Offset))
	}
	return list, err
}

// Join returns the name of a field within another. Either name may be empty.
func Join(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "." + inner
}
