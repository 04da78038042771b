package par

import (
	"reflect"

	"github.com/commopt/commopt/runtime/internal/table"
)

// A Table is a hash table whose entries are spread over the ranks. Their order depends
// only on the keys: it is the same on any number of ranks, and in later releases.
//
// docs/reference/rules.md#the-order-of-a-tables-entries defines that order. Each rank holds an
// equal range of the keys' hashes. The hash has no secret, so someone who chooses the keys on
// purpose can make a table slow, though not wrong.
//
// An entry cannot be removed by itself: put those that stay in a new table. Package checkpoint can
// save a table.
//
// # Costs
//
// A rank merges its own threads' Puts, and sends each key once. It does that when a table may next
// be read: in a collective call on one, or before a block that reads one or runs batched. Until
// then it holds every key that it has put. Such a round takes a message between each pair of ranks,
// and time only for its own keys, unless the table grows by half or more.
//
// An entry takes 8 bytes, plus its key and its value, each rounded up to a multiple of 8. The index
// adds about 6 bytes, or 11 to 21 for a key that has yet to be sent. Get fetches a bucket of 2 to
// 12 entries on average, and compiled code fetches the buckets of all threads together.
type Table[K comparable, V any] struct{ table *table.Table[K, V] }

// NewTable returns an empty table, in which merge combines the values that are put with one
// key. merge must be associative and commutative. Floating-point addition is not.
// It may be called at any time until the table is next read, so it must depend only on its arguments.
//
// K is a string type or a type without pointers, and V holds no pointer. A key has
// at most 65,535 bytes, and no NaN. A -0 in a key is taken for +0.
//
// Keys are equal as by ==, so padding and _ fields do not count. A key that is too long or has a
// NaN panics in Put or Get, as an index out of range does.
//
// To add up amounts with the same result on any number of ranks, use integers, such as cents.
func NewTable[K comparable, V any](w *World, merge func(a, b V) V) *Table[K, V] {
	return &Table[K, V]{table.New[K](w.engine, merge)}
}

// Put merges v into the value of a key, or adds a copy of the key with v. It must
// be called inside a block, and takes effect when that ends.
func (t *Table[K, V]) Put(key K, v V) { t.table.Put(key, v) }

// Get returns the value of a key, and whether there is one. In a block, it sees the table as it was
// when the block began, even after a Put or a Sync. Outside blocks it is collective.
func (t *Table[K, V]) Get(key K) (V, bool) { return t.table.Get(key) }

// Len returns the number of entries. It must be called outside blocks.
func (t *Table[K, V]) Len() int { return t.table.Store.Len() }

// Entry returns entry i, of 0 to Len()-1, on every rank. It must be called outside blocks.
func (t *Table[K, V]) Entry(i int) (K, V) { return t.table.Entry(i) }

// Clear removes all entries. It must be called outside blocks.
func (t *Table[K, V]) Clear() { t.table.Store.Clear() }

// ForEntries runs a block with one thread for each entry that t has when it
// starts, on the rank that holds the entry. i is the index that [Table.Entry] takes.
//
// A key that is a string is not copied for the thread, which may keep it.
func ForEntries[K comparable, V any](t *Table[K, V], body func(i int, key K, v V)) {
	threads, entry := t.table.Entries()
	table.Batched(threads, entry, reflect.ValueOf(body).Pointer(), body)
}
