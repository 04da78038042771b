package par

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
)

func Sort[T Ordered](a *Array[T]) { SortBy(a, func(v T) T { return v }) }

func SortBy[T any, K cmp.Ordered](a *Array[T], key func(T) K) {
	a.box.w.outside("sorting")
	slices.SortStableFunc(a.data, func(x, y T) int { return cmp.Compare(key(x), key(y)) })
}

// A Table is a map.
type Table[K comparable, V any] struct {
	w       *World
	merge   func(a, b V) V
	values  map[K]V
	ordered []entry[K, V] // nil until it is asked for
}

type entry[K, V any] struct {
	key   K
	value V
}

func NewTable[K comparable, V any](w *World, merge func(a, b V) V) *Table[K, V] {
	w.outside("NewTable")
	return &Table[K, V]{w: w, merge: merge, values: map[K]V{}}
}

func (t *Table[K, V]) Put(key K, v V) {
	t.w.inside("Put")
	keyBytes(&key)
	t.w.puts = append(t.w.puts, func() {
		if old, ok := t.values[key]; ok {
			v = t.merge(old, v)
		}
		t.values[key], t.ordered = v, nil
	})
}

func (t *Table[K, V]) Get(key K) (V, bool) {
	keyBytes(&key)
	v, ok := t.values[key]
	return v, ok
}

func (t *Table[K, V]) entries() []entry[K, V] {
	t.w.outside("a collective call of a table")
	if t.ordered == nil {
		places := map[K][]byte{}
		for key := range t.values {
			places[key] = placeOf(keyBytes(&key))
		}
		for _, key := range slices.SortedFunc(maps.Keys(places), func(a, b K) int { return bytes.Compare(places[a], places[b]) }) {
			t.ordered = append(t.ordered, entry[K, V]{key, t.values[key]})
		}
	}
	return t.ordered
}

func (t *Table[K, V]) Len() int { return len(t.entries()) }

func (t *Table[K, V]) Entry(i int) (K, V) {
	e := t.entries()[i]
	return e.key, e.value
}

func (t *Table[K, V]) Clear() {
	t.w.outside("Clear")
	t.values, t.ordered = map[K]V{}, nil
}

func ForEntries[K comparable, V any](t *Table[K, V], body func(i int, key K, v V)) {
	entries := t.entries()
	For(Block(t.w, len(entries)), func(i int) { body(i, entries[i].key, entries[i].value) })
}

// keyBytes returns the bytes of a key, and leaves it as a table keeps it: with +0 for -0, and with a text of its own.
func keyBytes[K any](key *K) []byte {
	b := appendKey(nil, reflect.ValueOf(key).Elem())
	if len(b) > 65535 {
		panic("a key is too long")
	}
	return b
}

func appendKey(b []byte, v reflect.Value) []byte {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // so that an unexported field can be set
	number := func(bits uint64, size int) { b = append(b, binary.LittleEndian.AppendUint64(nil, bits)[:size]...) }
	float := func(x float64, size int) float64 {
		if math.IsNaN(x) {
			panic("a key has a NaN")
		} else if x == 0 {
			x = 0
		}
		if size == 4 {
			number(uint64(math.Float32bits(float32(x))), size)
		} else {
			number(math.Float64bits(x), size)
		}
		return x
	}
	switch size := int(v.Type().Size()); {
	case v.CanInt():
		number(uint64(v.Int()), size)
	case v.CanUint():
		number(v.Uint(), size)
	case v.CanFloat():
		v.SetFloat(float(v.Float(), size))
	case v.CanComplex():
		v.SetComplex(complex(float(real(v.Complex()), size/2), float(imag(v.Complex()), size/2)))
	case v.Kind() == reflect.Bool && v.Bool():
		number(1, size)
	case v.Kind() == reflect.Bool:
		number(0, size)
	case v.Kind() == reflect.String:
		v.SetString(strings.Clone(v.String()))
		b = append(b, v.String()...)
	case v.Kind() == reflect.Array:
		for k := range v.Len() {
			b = appendKey(b, v.Index(k))
		}
	default:
		for k := range v.NumField() {
			if v.Type().Field(k).Name != "_" {
				b = appendKey(b, v.Field(k))
			}
		}
	}
	return b
}

// placeOf returns bytes that sort as docs/reference/rules.md orders the keys: by 48 bits of a hash, by length, and by their bytes.
func placeOf(key []byte) []byte {
	const golden = 0x9e3779b97f4a7c15
	h := uint64(len(key)) * golden
	for part := range slices.Chunk(key, 8) {
		var word [8]byte
		copy(word[:], part)
		h = (h ^ binary.LittleEndian.Uint64(word[:])) + golden
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		h ^= h >> 31
	}
	return append(binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64(nil, h)[:6], uint16(len(key))), key...)
}
