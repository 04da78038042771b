package buffer

import (
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"
)

// large is the capacity from which memory is worth a system call.
const large = 512 << 10

// Make is make for a slice that may be large. It is then backed by huge pages,
// which spare random reads most of their TLB misses, and it takes the place of
// as much memory that lies idle in the pool.
func Make[T any](n int) []T {
	var item T
	each := int(unsafe.Sizeof(item))
	size := n * each
	if size < staggered {
		return make([]T, n)
	}
	if size >= large {
		idle.giveBack(size)
	}
	window := windowFor(size)
	items := make([]T, n+window/each)
	skip := (nextOffset() - uintptr(unsafe.Pointer(&items[0]))) % uintptr(window) / uintptr(each)
	if items = items[skip:][:n:n]; size >= large {
		adviseHuge(unsafe.Pointer(&items[0]), size)
	}
	return items
}

// Go starts a large slice on a page, and huge pages keep the low 21 bits of an address. So the
// elements that a loop takes together from arrays whose size is a power of two would compete for
// the same sets of every cache, and loads from one would seem to depend on stores to another.
// Each slice therefore starts at an offset of its own, within a window that wastes little of it.
const (
	staggered    = slack * page // the least size
	slack        = 16           // windows to a slice, at least
	widestWindow = 128 << 10    // a way of a large level 2 cache
	page, line   = 4 << 10, 64
)

// Remake is Make, with the memory of the last call that was given the same place, unless the collector has taken that.
func Remake[T any](last *any, n int) []T {
	pointer, _ := (*last).(weak.Pointer[[]T])
	if kept := pointer.Value(); kept != nil && len(*kept) == n {
		clear(*kept)
		return *kept
	}
	items := Make[T](n)
	*last = weak.Make(&items)
	return items
}

func windowFor(size int) int { return min(1<<(bits.Len(uint(size))-1)/slack, widestWindow) }

// Stagger returns how many bytes to skip before so many, in memory that starts on a huge page.
func Stagger(size int) int {
	if size < staggered {
		return 0
	}
	return int(nextOffset() % uintptr(windowFor(size)))
}

var made atomic.Uintptr

// nextOffset moves on by about 0.38 of a page, and of the widest window. With that
// fraction, the golden one, any few offsets in a row are far apart in both.
func nextOffset() uintptr { return made.Add(793 * line) }

// MostCommitted leaves the pages of a vast array, which may be meant to stay empty, to come as they are used.
const MostCommitted = 1 << 30

// Commit has the system supply the pages of some zeroed memory now. A page that is read before it is
// written would be faulted in twice, and in the middle of a step that other ranks wait for.
func Commit(zeros []byte) {
	for k := 0; k < len(zeros); k += page {
		zeros[k] = 0
	}
}

// A shelf holds large buffers that are not in use. A sync.Pool would keep a set
// for each processor, and cannot return pages while it keeps the addresses.
type shelf struct {
	mu      sync.Mutex
	buffers []shelved // the longest idle first
	ageing  bool
}

type shelved struct {
	*Buffer
	collections int  // that it has been idle for
	hollow      bool // the system has its pages
}

var idle shelf

func (s *shelf) get(capacity int) *Buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	for k, b := range slices.Backward(s.buffers) {
		if len(b.whole) == capacity {
			s.buffers = slices.Delete(s.buffers, k, k+1)
			return b.Buffer
		}
	}
	return nil
}

func (s *shelf) put(b *Buffer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.buffers = append(s.buffers, shelved{Buffer: b}); !s.ageing {
		s.ageAfterCollection()
	}
}

// GiveBack returns to the system the pages of all large buffers that lie idle.
func GiveBack() { idle.giveBack(math.MaxInt) }

func (s *shelf) giveBack(bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for k := 0; k < len(s.buffers) && bytes > 0; k++ {
		if b := &s.buffers[k]; !b.hollow {
			Discard(b.whole)
			b.hollow, bytes = true, bytes-len(b.whole)
		}
	}
}

func (s *shelf) ageAfterCollection() {
	s.ageing = true
	runtime.AddCleanup(new(*int), (*shelf).age, s)
}

// age lets go of what has not been used for two collections.
func (s *shelf) age() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for k := range s.buffers {
		s.buffers[k].collections++
	}
	s.buffers = slices.DeleteFunc(s.buffers, func(b shelved) bool {
		if b.collections > 2 && !b.hollow {
			Discard(b.whole)
		}
		return b.collections > 2
	})
	if s.ageing = false; len(s.buffers) > 0 {
		s.ageAfterCollection()
	}
}
