// Package buffer owns the pool of byte buffers that messages travel in, and how
// large memory is got from the system.
//
// A share of up to 1 GiB gets its pages when it is made, and large memory asks Linux for huge
// pages. Buffers go back to the system after two idle collections. Memory of 64 KB or more starts
// at a staggered offset, which wastes at most a sixteenth and never more than 128 KB. Otherwise the
// elements that a loop takes together from two arrays could compete for the same sets of every
// cache.
package buffer

import (
	"math/bits"
	"runtime"
	"sync"
)

// A Buffer has one owner at a time, who hands it on or releases it.
type Buffer struct {
	// Bytes is 16-byte aligned. The owner may reslice it within its capacity.
	Bytes []byte

	whole   []byte
	passing *runtime.Cleanup // if it lies outside the heap
}

// Capacities grow in four steps per doubling, so at most a fifth is wasted.
// All are multiples of 16, which Go's allocator then aligns to 16.
const (
	smallest = 64
	stepBits = 2
)

var pools [bits.UintSize << stepBits]sync.Pool

func classOf(size int) (class, capacity int) {
	last := max(size, smallest) - 1
	shift := bits.Len(uint(last)) - 1 - stepBits
	steps := last >> shift
	return shift<<stepBits + steps, (steps + 1) << shift
}

// New returns a buffer of size bytes, which are not zeroed.
func New(size int) *Buffer {
	class, capacity := classOf(size)
	var b *Buffer
	if capacity >= large {
		b = idle.get(capacity)
	} else {
		b, _ = pools[class].Get().(*Buffer)
	}
	if b == nil {
		b = &Buffer{whole: Make[byte](capacity)}
	}
	b.Bytes = b.whole[:size]
	return b
}

// Clone returns a buffer that holds a copy of data.
func Clone(data []byte) *Buffer {
	b := New(len(data))
	copy(b.Bytes, data)
	return b
}

// Release returns b to the pool. Releasing nil does nothing.
func (b *Buffer) Release() {
	if b == nil {
		return
	}
	if b.Bytes == nil {
		panic("commopt: a buffer was released twice")
	}
	switch b.Bytes = nil; {
	case b.passing != nil:
		b.passing.Stop()
		unmap(b.whole)
	case len(b.whole) >= large:
		idle.put(b)
	default:
		class, _ := classOf(len(b.whole))
		pools[class].Put(b)
	}
}
