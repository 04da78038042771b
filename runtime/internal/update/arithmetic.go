package update

import (
	"math"
	"reflect"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/number"
)

// An arithmetic applies updates, in order, to a shard's elements or rows.
type arithmetic struct {
	logged  func(data element.Items, base int, updates log) // data starts at position base
	posted  func(data element.Items, op Op, scatters []element.Scatter)
	combine *combining // for integers
	sum     *summing   // for numbers
}

// arithmeticOf goes by the kind of element, since an owner that never adds to an
// array itself must still apply the additions of others.
func arithmeticOf(value reflect.Type, t *element.Type) arithmetic {
	switch value.Kind() {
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
		return arithmetic{applyOrdered[float32], postOrdered[float32], nil, summingOf(float32(minusZero))}
	case reflect.Float64:
		return arithmetic{applyOrdered[float64], postOrdered[float64], nil, summingOf(minusZero)}
	case reflect.Complex64:
		return arithmetic{applyComplex[complex64], postNumbers[complex64], nil, summingOf(complex64(complex(minusZero, minusZero)))}
	case reflect.Complex128:
		return arithmetic{applyComplex[complex128], postNumbers[complex128], nil, summingOf(complex(minusZero, minusZero))}
	}
	if component := element.Component(value); component != nil {
		return ofVectors(component, t)
	}
	return arithmetic{plainUpdates{t}.applySets, plainUpdates{t}.postSets, nil, nil}
}

// minusZero leaves any float as it is when it is added. 0 would not leave -0.
var minusZero = math.Copysign(0, -1)

func ofIntegers[T number.Integer]() arithmetic {
	return arithmetic{applyOrdered[T], postOrdered[T], combiningOf[T](), summingOf(T(0))}
}

func applyOrdered[T number.Ordered](items element.Items, base int, l log) {
	data := element.As[T](items)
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

func applyComplex[T complex64 | complex128](items element.Items, base int, l log) {
	data := element.As[T](items)
	for k := 0; k*l.stride < len(l.bytes); k++ {
		if u, v := l.at(k), *(*T)(l.value(k)); u.op() == Set {
			data[u.position()-base] = v
		} else {
			data[u.position()-base] += v
		}
	}
}

// plainUpdates applies updates to elements that can only be set.
type plainUpdates struct{ *element.Type }

func (f plainUpdates) applySets(data element.Items, base int, l log) {
	for k := 0; k*l.stride < len(l.bytes); k++ {
		f.Mover.Assign(f.At(data, l.at(k).position()-base), l.value(k))
	}
}

func postOrdered[T number.Ordered](items element.Items, op Op, scatters []element.Scatter) {
	if op == Set || op == Add {
		postNumbers[T](items, op, scatters)
		return
	}
	data := element.As[T](items)
	for _, l := range scatters {
		pairs := element.PairsOf[T](l)
		for k := range l.N {
			if offset, v := pairs[k>>1].Offsets[k&1], pairs[k>>1].Values[k&1]; op == Min {
				data[offset] = min(data[offset], v)
			} else {
				data[offset] = max(data[offset], v)
			}
		}
	}
}

func postNumbers[T number.Number](items element.Items, op Op, scatters []element.Scatter) {
	data := element.As[T](items)
	for _, l := range scatters {
		pairs := element.PairsOf[T](l)
		for k := range l.N {
			if offset, v := pairs[k>>1].Offsets[k&1], pairs[k>>1].Values[k&1]; op == Set {
				data[offset] = v
			} else {
				data[offset] += v
			}
		}
	}
}

func (f plainUpdates) postSets(data element.Items, _ Op, scatters []element.Scatter) {
	for _, l := range scatters {
		for k := range l.N {
			offset, value := l.At(k)
			f.Mover.Assign(f.At(data, int(*offset)), value)
		}
	}
}
