package engine

import (
	"reflect"
)

// NewArray returns a zeroed array over all the indices of d's layout.
func NewArray[T any](d Domain) *Store[T] {
	checkElement(reflect.TypeFor[T]())
	a := &Store[T]{arithmetic: arithmeticOf[T](), dense: dense(reflect.TypeFor[T]())}
	a.init(d, "NewArray", plainForm(sizeOf[T]()))
	return a
}

// NewLists returns an empty row for each index of d's layout.
func NewLists[T any](d Domain) *Store[T] {
	checkElement(reflect.TypeFor[T]())
	l := &Store[T]{arithmetic: arithmetic[T]{logged: applyToRows[T], posted: postAppends[T]}, dense: dense(reflect.TypeFor[T]())}
	l.init(d, "NewLists", rowForm(sizeOf[T]()))
	l.Share.addLengths(l.ownLength)
	return l
}
