package update

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/number"
)

// vectorUpdates applies updates to elements that are some numbers of one type.
type vectorUpdates[E number.Number] struct{ *element.Type }

func ofVectors(component reflect.Type, t *element.Type) arithmetic {
	switch kind, size := component.Kind(), component.Size(); {
	case kind == reflect.Float64, kind == reflect.Complex128:
		return vectorUpdates[float64]{t}.arithmetic()
	case kind == reflect.Float32, kind == reflect.Complex64:
		return vectorUpdates[float32]{t}.arithmetic()
	case size == 1:
		return vectorUpdates[uint8]{t}.arithmetic()
	case size == 2:
		return vectorUpdates[uint16]{t}.arithmetic()
	case size == 4:
		return vectorUpdates[uint32]{t}.arithmetic()
	}
	return vectorUpdates[uint64]{t}.arithmetic()
}

func (f vectorUpdates[E]) arithmetic() arithmetic {
	return arithmetic{logged: f.applyLog, posted: f.post}
}

func (f vectorUpdates[E]) apply(to unsafe.Pointer, op Op, value unsafe.Pointer) {
	if op == Set {
		f.Mover.Assign(to, value)
		return
	}
	n := f.Size / element.SizeOf[E]()
	sums := unsafe.Slice((*E)(to), n)
	for k, v := range unsafe.Slice((*E)(value), n) {
		sums[k] += v
	}
}

func (f vectorUpdates[E]) applyLog(data element.Items, base int, l log) {
	for k := 0; k*l.stride < len(l.bytes); k++ {
		f.apply(f.At(data, l.at(k).position()-base), l.at(k).op(), l.value(k))
	}
}

func (f vectorUpdates[E]) post(data element.Items, op Op, scatters []element.Scatter) {
	for _, l := range scatters {
		for k := range l.N {
			offset, value := l.At(k)
			f.apply(f.At(data, int(*offset)), op, value)
		}
	}
}
