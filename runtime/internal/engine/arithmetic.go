package engine

import (
	"reflect"

	"github.com/commopt/commopt/runtime/internal/number"
)

// An arithmetic applies updates, in order, to a share's elements or rows.
type arithmetic struct {
	logged  func(data Items, base int, updates log) // data starts at position base
	posted  func(data Items, op Op, letters []letter)
	combine *combining // for integers
}

// arithmeticOf goes by the kind of element, since an owner that never adds to an
// array itself must still apply the additions of others.
func arithmeticOf(kind reflect.Kind, f *form) arithmetic {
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
		return arithmetic{applyOrdered[float32], postOrdered[float32], nil}
	case reflect.Float64:
		return arithmetic{applyOrdered[float64], postOrdered[float64], nil}
	case reflect.Complex64:
		return arithmetic{applyComplex[complex64], postNumbers[complex64], nil}
	case reflect.Complex128:
		return arithmetic{applyComplex[complex128], postNumbers[complex128], nil}
	}
	return arithmetic{f.applySets, f.postSets, nil}
}

func ofIntegers[T number.Integer]() arithmetic {
	return arithmetic{applyOrdered[T], postOrdered[T], combiningOf[T]()}
}

func applyOrdered[T number.Ordered](items Items, base int, l log) {
	data := As[T](items)
	for k := 0; k*l.stride < len(l.bytes); k++ {
		u, v := l.at(k), *(*T)(l.value(k))
		switch element := &data[u.position()-base]; u.op() {
		case Set:
			*element = v
		case Add:
			*element += v
		case Min:
			*element = min(*element, v)
		case Max:
			*element = max(*element, v)
		}
	}
}

func applyComplex[T complex64 | complex128](items Items, base int, l log) {
	data := As[T](items)
	for k := 0; k*l.stride < len(l.bytes); k++ {
		if u, v := l.at(k), *(*T)(l.value(k)); u.op() == Set {
			data[u.position()-base] = v
		} else {
			data[u.position()-base] += v
		}
	}
}

func (f *form) applySets(data Items, base int, l log) {
	for k := 0; k*l.stride < len(l.bytes); k++ {
		f.mover.assign(f.at(data, l.at(k).position()-base), l.value(k))
	}
}

func postOrdered[T number.Ordered](items Items, op Op, letters []letter) {
	if op == Set || op == Add {
		postNumbers[T](items, op, letters)
		return
	}
	data := As[T](items)
	for _, l := range letters {
		pairs := pairsOf[T](l)
		for k := range l.n {
			if offset, v := pairs[k>>1].offsets[k&1], pairs[k>>1].values[k&1]; op == Min {
				data[offset] = min(data[offset], v)
			} else {
				data[offset] = max(data[offset], v)
			}
		}
	}
}

func postNumbers[T number.Number](items Items, op Op, letters []letter) {
	data := As[T](items)
	for _, l := range letters {
		pairs := pairsOf[T](l)
		for k := range l.n {
			if offset, v := pairs[k>>1].offsets[k&1], pairs[k>>1].values[k&1]; op == Set {
				data[offset] = v
			} else {
				data[offset] += v
			}
		}
	}
}

func (f *form) postSets(data Items, _ Op, letters []letter) {
	for _, l := range letters {
		for k := range l.n {
			offset, value := l.at(k)
			f.mover.assign(f.at(data, int(*offset)), value)
		}
	}
}
