package table

import (
	"iter"
	"unsafe"
)

// Own returns the index of this rank's first entry, and its entries in order, each as the bytes of its key and
// the address of its value. The bytes are a text's own, or a key's fields end to end. It comes after Len.
func (s *Store) Own() (first int, entries iter.Seq2[[]byte, unsafe.Pointer]) {
	return s.starts[s.world.Rank()], func(yield func([]byte, unsafe.Pointer) bool) {
		for _, row := range s.buckets.rows() {
			for ; len(row) > 0; row = row[s.size(row[0]):] {
				if !yield(s.key(row), s.value(row)) {
					return
				}
			}
		}
	}
}

// Replace is a collective call that replaces the entries by those that fill adds, on any ranks. Given
// the address of a key, add returns that of its value, or nil if a table cannot have that key.
func (s *Store) Replace(fill func(add func(key unsafe.Pointer) (value unsafe.Pointer))) {
	s.Clear()
	fill(func(p unsafe.Pointer) unsafe.Pointer {
		key, ok := s.keys.pack(p)
		if !ok {
			return nil
		}
		return s.pending.put(key)
	})
	s.exchange()
}
