// Package table is the distributed hash table.
//
// A Put goes into a table of the rank's own, where it is merged with earlier ones for its key. These pending
// entries go to their owners only when a table may be read: in a collective call, or before a block that may read it.
// The owners keep them in buckets, which are the rows of a Lists, so a thread reads one as it reads any row.
//
// Before a table may be read, a fence tells the ranks which tables have pending entries, and which
// any rank has collected.
//
// Entries are ordered by their hash, and each rank owns an equal range of hashes. So the order is the
// same on any number of ranks, and no entry changes its owner as the table grows.
//
// Only this file is generic, since Go compiles such code again in every package that uses it.
package table

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/engine"
)

// A Table is a Store with its types.
type Table[K comparable, V any] struct{ Store *Store }

// New returns an empty table. It is collective.
func New[K comparable, V any](w *engine.World, merge func(a, b V) V) *Table[K, V] {
	if merge == nil {
		panic(errors.New("par: NewTable needs a merge function, not nil"))
	}
	return &Table[K, V]{newStore(w, reflect.TypeFor[K](), reflect.TypeFor[V](), func(into, from unsafe.Pointer) {
		*(*V)(into) = merge(*(*V)(into), *(*V)(from))
	})}
}

// Put merges v into the key's pending entry.
func (t *Table[K, V]) Put(key K, v V) { *(*V)(t.Store.put(unsafe.Pointer(&key))) = v }

// Get returns a key's value, for the running thread or, outside blocks, on every rank.
func (t *Table[K, V]) Get(key K) (V, bool) { return t.Find(t.Store.fetch(unsafe.Pointer(&key)), key) }

// Find is Get, given the key's bucket.
func (t *Table[K, V]) Find(bucket []uint64, key K) (v V, ok bool) {
	if r := t.Store.find(bucket, unsafe.Pointer(&key)); r != nil {
		return *(*V)(t.Store.value(r)), true
	}
	return v, false
}

// Entry returns entry i on every rank.
func (t *Table[K, V]) Entry(i int) (K, V) { return t.unpack(t.Store.entry(i)) }

// Entries returns a thread for each entry, and a function that gives the entry of any of this
// rank's threads until the table changes. That is quickest if the indices ascend. It is collective.
func (t *Table[K, V]) Entries() (engine.Domain, func(i int) (K, V)) {
	d, c := t.Store.entries()
	return d, func(i int) (K, V) { return t.unpack(c.seek(i)) }
}

// Batched runs the threads that Entries has returned.
func Batched[K, V any](threads engine.Domain, entry func(int) (K, V), site uintptr, body func(i int, key K, v V)) {
	engine.Batched(threads, site, func(_, _, i int) {
		key, v := entry(i)
		body(i, key, v)
	})
}

func (t *Table[K, V]) unpack(r record) (key K, v V) {
	if bytes := t.Store.key(r); t.Store.keys.text {
		*(*string)(unsafe.Pointer(&key)) = unsafe.String(unsafe.SliceData(bytes), len(bytes))
	} else {
		t.Store.keys.unpack(unsafe.Pointer(&key), bytes)
	}
	return key, *(*V)(t.Store.value(r))
}
