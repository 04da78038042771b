package rt

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/table"
	"github.com/commopt/commopt/runtime/par"
)

func unwrapTable[K comparable, V any](t *par.Table[K, V]) *table.Table[K, V] {
	return *(**table.Table[K, V])(unsafe.Pointer(t))
}

// ForEntries is Block for par.ForEntries.
func ForEntries[K comparable, V any](p Package, t *par.Table[K, V], body func(int, K, V), compiled ...func(x *Exec, part func(int) (K, V))) {
	threads, entry := unwrapTable(t).Entries()
	site := reflect.ValueOf(body).Pointer()
	if !engine.Compiled(p.path, threads, site, len(compiled), func(version int, x *engine.Exec) { compiled[version]((*Exec)(unsafe.Pointer(x)), entry) }) {
		table.Batched(threads, entry, site, body)
	}
}

// Buckets returns the rows that hold a table's entries. All ranks call it before a block starts, since it may have to bring those up to date.
func Buckets[K comparable, V any](t *par.Table[K, V]) *par.Lists[uint64] {
	return (*par.Lists[uint64])(unsafe.Pointer(unwrapTable(t).Store.Buckets()))
}

// Bucket returns the row that a key belongs in.
func Bucket[K comparable, V any](t *par.Table[K, V], key K) int {
	return unwrapTable(t).Store.Bucket(unsafe.Pointer(&key))
}

// Find is par.Table.Get, given that row.
func Find[K comparable, V any](t *par.Table[K, V], bucket []uint64, key K) (V, bool) {
	return unwrapTable(t).Find(bucket, key)
}
