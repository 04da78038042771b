package par

import (
	"fmt"
	"reflect"

	"github.com/commopt/commopt/runtime/internal/engine"
)

// String describes d's indices and layout, as in "par.Domain([1:99] of 100, cyclic over 4 ranks)".
// Like every String of this package, it sends nothing, and may be called on one rank and in a block.
func (d Domain) String() string { return "par.Domain(" + engine.Domain(d).Describe() + ")" }

// String describes d's indices and layout.
func (d Domain2) String() string { return "par.Domain2(" + engine.Domain(d).Describe() + ")" }

// String describes d's indices and layout.
func (d Domain3) String() string { return "par.Domain3(" + engine.Domain(d).Describe() + ")" }

// String describes a's type, shape and layout, as in "par.Array[float64](100, block over 4 ranks)".
// For its elements, print [Array.Gather].
func (a *Array[T]) String() string { return describe("Array", (*holder[T])(a)) }

// String describes a's type, shape and layout.
func (a *Array2[T]) String() string { return describe("Array2", (*holder[T])(a)) }

// String describes a's type, shape and layout.
func (a *Array3[T]) String() string { return describe("Array3", (*holder[T])(a)) }

// String describes l's type, its number of rows and their layout.
func (l *Lists[T]) String() string { return describe("Lists", (*holder[T])(l)) }

// String describes t's types and layout. It leaves out the number of entries, which only the collective [Table.Len] knows.
func (t *Table[K, V]) String() string {
	name := fmt.Sprintf("par.Table[%v,%v]", reflect.TypeFor[K](), reflect.TypeFor[V]())
	switch {
	case t == nil:
		return name + "(nil)"
	case t.table == nil:
		return name + "(zero)"
	}
	return name + "(" + t.table.Store.Describe() + ")"
}

// A holder is any kind of array, or a Lists.
type holder[T any] struct{ store *engine.Store[T] }

func describe[T any](kind string, h *holder[T]) string {
	name := fmt.Sprintf("par.%s[%v]", kind, reflect.TypeFor[T]())
	switch {
	case h == nil:
		return name + "(nil)"
	case h.store == nil:
		return name + "(zero)"
	}
	return name + "(" + h.store.Share.Domain().Describe() + ")"
}
