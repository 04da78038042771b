package table

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// MaxKey is the most bytes that a key may have.
const MaxKey = 1<<lengthBits - 1

// A keyType turns keys into bytes that are equal exactly if the keys are. Those of a text are
// its own. Any other key is packed: it loses its padding and blank fields, and -0 becomes +0.
type keyType struct {
	text   bool
	size   int // in memory
	fields []field
	packed []byte // the last key, if packing may change it
}

// A field is a float, or any bytes that compare as they are.
type field struct {
	offset, size int
	float        bool
}

func newKeyType(t reflect.Type) keyType {
	k := keyType{text: t.Kind() == reflect.String, size: int(t.Size())}
	if k.text {
		return k
	} else if k.size > MaxKey {
		panic(fmt.Errorf("par: NewTable takes keys of at most %d bytes, and a %v has %d", MaxKey, t, k.size))
	} else if part := k.add(t, 0); part != nil {
		panic(fmt.Errorf("par: NewTable cannot take the key type %v, which holds a pointer (in %v); use a string, or numbers, bools, and arrays and structs of them", t, part))
	}
	if len(k.fields) != 1 || k.fields[0] != (field{size: k.size}) {
		k.packed = make([]byte, 0, k.size)
	}
	return k
}

// add notes the fields of a part of the key, and returns a type in it that has a pointer.
func (k *keyType) add(t reflect.Type, offset int) (culprit reflect.Type) {
	switch kind, size := t.Kind(), int(t.Size()); {
	case size == 0:
	case kind == reflect.Array:
		for at := 0; at < size && culprit == nil; at += int(t.Elem().Size()) {
			culprit = k.add(t.Elem(), offset+at)
		}
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if f.Name != "_" && culprit == nil {
				culprit = k.add(f.Type, offset+int(f.Offset))
			}
		}
	case kind > reflect.Complex128:
		return t
	case kind >= reflect.Complex64:
		k.fields = append(k.fields, field{offset, size / 2, true}, field{offset + size/2, size / 2, true})
	case kind >= reflect.Float32:
		k.fields = append(k.fields, field{offset, size, true})
	default:
		if last := len(k.fields) - 1; last >= 0 && !k.fields[last].float && k.fields[last].offset+k.fields[last].size == offset {
			k.fields[last].size += size
		} else {
			k.fields = append(k.fields, field{offset, size, false})
		}
	}
	return culprit
}

// pack returns the bytes of the key at p, which last until the next call, and reports whether it may be a key.
func (k *keyType) pack(p unsafe.Pointer) (key []byte, ok bool) {
	if k.text {
		text := *(*string)(p)
		return unsafe.Slice(unsafe.StringData(text), len(text)), len(text) <= MaxKey
	}
	memory := unsafe.Slice((*byte)(p), k.size)
	if k.packed == nil {
		return memory, true
	}
	key = k.packed
	for _, f := range k.fields {
		key = append(key, memory[f.offset:][:f.size]...)
		if !f.float {
			continue
		}
		if x := f.floatIn(p); math.IsNaN(x) {
			return nil, false
		} else if x == 0 {
			clear(key[len(key)-f.size:])
		}
	}
	return key, true
}

func (f field) floatIn(key unsafe.Pointer) float64 {
	if f.size == 4 {
		return float64(*(*float32)(unsafe.Add(key, f.offset)))
	}
	return *(*float64)(unsafe.Add(key, f.offset))
}

// refusal says why pack has refused a key of so many bytes.
func (k *keyType) refusal(call string, length int) error {
	if k.text {
		return fmt.Errorf("par: %s takes a key of at most %d bytes, not %d", call, MaxKey, length)
	}
	return fmt.Errorf("par: %s cannot take a key with a NaN, which is equal to no key", call)
}

// unpack is the inverse of pack, for a key that is no text.
func (k *keyType) unpack(p unsafe.Pointer, key []byte) {
	memory := unsafe.Slice((*byte)(p), k.size)
	for _, f := range k.fields {
		key = key[copy(memory[f.offset:][:f.size], key):]
	}
}
