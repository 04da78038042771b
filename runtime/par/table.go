package par

import (
	"reflect"

	"github.com/commopt/commopt/runtime/internal/table"
)

// A Table is a hash table whose entries are spread over the ranks. Their order depends
// only on the keys: it is the same on any number of ranks, and in later releases.
type Table[K comparable, V any] struct{ table *table.Table[K, V] }

// NewTable returns an empty table, in which merge combines the values that are put with one
// key. merge must be associative and commutative. Floating-point addition is not.
// It may be called at any time until the table is next read, so it must depend only on its arguments.
//
// K is a string type or a type without pointers, and V holds no pointer. A key has
// at most 65,535 bytes, and no NaN. A -0 in a key is taken for +0.
func NewTable[K comparable, V any](w *World, merge func(a, b V) V) *Table[K, V] {
	return &Table[K, V]{table.New[K](w.engine, merge)}
}

// Put merges v into the value of a key, or adds a copy of the key with v. It must
// be called inside a block, and takes effect when that ends.
func (t *Table[K, V]) Put(key K, v V) { t.table.Put(key, v) }

// Get returns the value of a key, and whether there is one. In a block, it sees the
// table as it was when the block began. Outside blocks it is collective.
func (t *Table[K, V]) Get(key K) (V, bool) { return t.table.Get(key) }

// Len returns the number of entries. It must be called outside blocks.
func (t *Table[K, V]) Len() int { return t.table.Store.Len() }

// Entry returns entry i, of 0 to Len()-1, on every rank. It must be called outside blocks.
func (t *Table[K, V]) Entry(i int) (K, V) { return t.table.Entry(i) }

// Clear removes all entries. It must be called outside blocks.
func (t *Table[K, V]) Clear() { t.table.Store.Clear() }

// ForEntries runs a block with one thread for each entry that t has when it
// starts, on the rank that holds the entry. i is the index that [Table.Entry] takes.
func ForEntries[K comparable, V any](t *Table[K, V], body func(i int, key K, v V)) {
	threads, entry := t.table.Entries()
	table.Batched(threads, entry, reflect.ValueOf(body).Pointer(), body)
}
