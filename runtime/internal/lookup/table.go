package lookup

import (
	"math/bits"
	"unsafe"
)

// A Table finds pointers by number, with open addressing. The zero value is empty.
type Table struct {
	slots []slot
	used  int
}

type slot struct {
	key   int // plus one, so that a free slot has 0
	value unsafe.Pointer
}

// Home returns where the search for a key starts, in a table whose size is a power of two.
func Home(key, size int) int {
	home, _ := bits.Mul64(uint64(key)*0x9e3779b97f4a7c15, uint64(size))
	return int(home)
}

// Len returns how many keys have been set.
func (t *Table) Len() int { return t.used }

// Get returns the value of a key, or nil.
func (t *Table) Get(key int) unsafe.Pointer {
	if t.used == 0 {
		return nil
	}
	return t.find(key).value
}

// Set gives a value to a key, which must not be negative.
func (t *Table) Set(key int, value unsafe.Pointer) {
	t.Grow(1)
	s := t.find(key)
	if s.key == 0 {
		t.used++
	}
	*s = slot{key + 1, value}
}

// Grow makes room for n more keys.
func (t *Table) Grow(n int) {
	if 2*(t.used+n) <= len(t.slots) {
		return
	}
	old := t.slots
	t.slots = make([]slot, 1<<bits.Len(uint(2*(t.used+n))))
	for _, s := range old {
		if s.key != 0 {
			*t.find(s.key - 1) = s
		}
	}
}

func (t *Table) find(key int) *slot {
	for k := Home(key, len(t.slots)); ; k = (k + 1) & (len(t.slots) - 1) {
		if s := &t.slots[k]; s.key == key+1 || s.key == 0 {
			return s
		}
	}
}
