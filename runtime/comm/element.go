package comm

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/wire"
)

// An element is what is known of a type parameter. Reflection looks at each
// type once.
type element struct {
	key  any // a nil pointer to the type
	wire wire.Type
	err  error
}

var (
	elements sync.Map // by key
	// recentElements spares most calls the map. It is indexed by descriptorOf.
	recentElements [64]atomic.Pointer[element]
)

// descriptorOf returns the address of a value's type, which is an interface's first word.
func descriptorOf(value any) uintptr { return *(*uintptr)(unsafe.Pointer(&value)) }

func typeOf[T any]() (wire.Type, error) {
	var key any = (*T)(nil)
	descriptor := descriptorOf(key)
	recent := &recentElements[descriptor/32%uintptr(len(recentElements))]
	e := recent.Load()
	if e == nil || descriptorOf(e.key) != descriptor {
		e = elementOf(key)
		recent.Store(e)
	}
	if e.err != nil {
		return 0, located(e.err)
	}
	return e.wire, nil
}

func elementOf(key any) *element {
	if known, ok := elements.Load(key); ok {
		return known.(*element)
	}
	t := reflect.TypeOf(key).Elem()
	e := &element{key: key}
	var description strings.Builder
	if culprit := describe(&description, t); culprit != nil {
		e.err = fmt.Errorf("%w: %v cannot be sent, since a %v refers to memory", ErrType, t, culprit)
	} else if t.Size() > math.MaxUint32 {
		e.err = fmt.Errorf("%w: one %v takes 4 GiB or more", ErrType, t)
	} else {
		e.wire = wire.NewType(t.String(), description.String(), uint32(t.Size()))
	}
	elements.Store(key, e)
	return e
}

// describe writes a type's name and structure, which are the same in every
// process. It returns the part that has pointers, if there is one.
func describe(out *strings.Builder, t reflect.Type) (culprit reflect.Type) {
	fmt.Fprintf(out, "%s %v %v;", t.PkgPath(), t, t.Kind())
	switch t.Kind() {
	case reflect.Array:
		return describe(out, t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			out.WriteString(field.Name)
			if culprit := describe(out, field.Type); culprit != nil {
				return culprit
			}
		}
	case reflect.Pointer, reflect.UnsafePointer, reflect.Slice, reflect.String,
		reflect.Map, reflect.Chan, reflect.Func, reflect.Interface:
		return t
	}
	return nil
}

// bytesOf views a slice as its message.
func bytesOf[T any](s []T) []byte {
	size := int(unsafe.Sizeof(s[0]))
	if size == 0 {
		return make([]byte, len(s)) // see wire.Type.Size
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*size)
}

// elementsIn views the bytes of a buffer as a slice.
func elementsIn[T any](data []byte) []T {
	var zero T
	size := int(unsafe.Sizeof(zero))
	if size == 0 || len(data) == 0 {
		return make([]T, len(data))
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/size)
}

// one views a variable as a slice.
func one[T any](variable *T) []T { return unsafe.Slice(variable, 1) }
