package engine

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
)

// An arithmetic applies updates of T, in order, to elements of T or to rows of them.
type arithmetic[T any] struct {
	logged  func(data Items, base int, updates []update[T]) // data starts at position base
	posted  func(data Items, op Op, letters []letter[T])
	combine *combining[T] // for integers
}

// arithmeticOf goes by T's kind, since an owner that never adds to an array
// itself must still apply the additions of others.
func arithmeticOf[T any]() arithmetic[T] {
	if numbers := numberArithmetic(reflect.TypeFor[T]().Kind()); numbers != nil {
		return *(*arithmetic[T])(numbers)
	}
	return arithmetic[T]{logged: applySets[T], posted: postSets[T]}
}

// numberArithmetic returns the arithmetic of a kind's predeclared type, or nil. Were it
// generic or inlined, every package that makes an array would compile all of them again.
//
//go:noinline
func numberArithmetic(kind reflect.Kind) unsafe.Pointer {
	switch kind {
	case reflect.Int:
		return ofIntegers[int]()
	case reflect.Int8:
		return ofIntegers[int8]()
	case reflect.Int16:
		return ofIntegers[int16]()
	case reflect.Int32:
		return ofIntegers[int32]()
	case reflect.Int64:
		return ofIntegers[int64]()
	case reflect.Uint:
		return ofIntegers[uint]()
	case reflect.Uint8:
		return ofIntegers[uint8]()
	case reflect.Uint16:
		return ofIntegers[uint16]()
	case reflect.Uint32:
		return ofIntegers[uint32]()
	case reflect.Uint64:
		return ofIntegers[uint64]()
	case reflect.Uintptr:
		return ofIntegers[uintptr]()
	case reflect.Float32:
		return untyped(applyOrdered[float32], postOrdered[float32], nil)
	case reflect.Float64:
		return untyped(applyOrdered[float64], postOrdered[float64], nil)
	case reflect.Complex64:
		return untyped(applyComplex[complex64], postNumbers[complex64], nil)
	case reflect.Complex128:
		return untyped(applyComplex[complex128], postNumbers[complex128], nil)
	}
	return nil
}

func ofIntegers[T Integer]() unsafe.Pointer {
	return untyped(applyOrdered[T], postOrdered[T], combiningOf[T]())
}

func untyped[T any](logged func(Items, int, []update[T]), posted func(Items, Op, []letter[T]), combine *combining[T]) unsafe.Pointer {
	return unsafe.Pointer(&arithmetic[T]{logged, posted, combine})
}

func applyOrdered[T Ordered](items Items, base int, updates []update[T]) {
	data := As[T](items)
	for k := range updates {
		u := &updates[k]
		switch element := &data[u.position()-base]; u.op() {
		case Set:
			*element = u.value
		case Add:
			*element += u.value
		case Min:
			*element = min(*element, u.value)
		case Max:
			*element = max(*element, u.value)
		}
	}
}

func applyComplex[T complex64 | complex128](items Items, base int, updates []update[T]) {
	data := As[T](items)
	for k := range updates {
		if u := &updates[k]; u.op() == Set {
			data[u.position()-base] = u.value
		} else {
			data[u.position()-base] += u.value
		}
	}
}

func applySets[T any](items Items, base int, updates []update[T]) {
	data := As[T](items)
	for k := range updates {
		data[updates[k].position()-base] = updates[k].value
	}
}

func postOrdered[T Ordered](items Items, op Op, letters []letter[T]) {
	data := As[T](items)
	if op == Set || op == Add {
		postNumbers(items, op, letters)
		return
	}
	for _, l := range letters {
		for k := range l.n {
			if offset, v := l.at(k); op == Min {
				data[offset] = min(data[offset], v)
			} else {
				data[offset] = max(data[offset], v)
			}
		}
	}
}

func postNumbers[T Number](items Items, op Op, letters []letter[T]) {
	data := As[T](items)
	if op == Set {
		postSets(items, op, letters)
		return
	}
	for _, l := range letters {
		for k := range l.n {
			offset, v := l.at(k)
			data[offset] += v
		}
	}
}

func postSets[T any](items Items, _ Op, letters []letter[T]) {
	data := As[T](items)
	for _, l := range letters {
		for k := range l.n {
			offset, v := l.at(k)
			data[offset] = v
		}
	}
}

func postAppends[T any](items Items, _ Op, letters []letter[T]) {
	rows, total := As[[]T](items), 0
	for _, l := range letters {
		total += l.n
	}
	if total >= len(rows)/8 {
		reserve(rows, letters)
	}
	for _, l := range letters {
		for k := range l.n {
			offset, v := l.at(k)
			rows[offset] = append(rows[offset], v)
		}
	}
}

// reserve moves the rows that the letters would overfill to one allocation, in
// order. So rows that are built in one phase lie as in a compressed sparse matrix.
func reserve[T any](rows [][]T, letters []letter[T]) {
	var sizes pooled[int]
	defer sizes.release()
	sizes.resize(len(rows))
	clear(sizes.items)
	for _, l := range letters {
		for k := range l.n {
			offset, _ := l.at(k)
			sizes.items[offset]++
		}
	}
	total := 0
	for k, row := range rows {
		if size := &sizes.items[k]; len(row)+*size > cap(row) {
			*size = len(row) + max(*size, len(row))
			total += *size
		} else {
			*size = 0
		}
	}
	arena := buffer.Make[T](total)
	for k, size := range sizes.items {
		if size > 0 {
			rows[k], arena = append(arena[:0:size], rows[k]...), arena[size:]
		}
	}
}
