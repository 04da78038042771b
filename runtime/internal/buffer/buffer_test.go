package buffer

import (
	"testing"
	"unsafe"
)

func TestBuffersAreAlignedAndTight(t *testing.T) {
	classes := make(map[int]int)
	for size := 0; size < 1<<22; size += 1 + size/50 {
		b := New(size)
		capacity := cap(b.Bytes)
		if len(b.Bytes) != size || capacity > max(smallest, size+size/4) {
			t.Fatalf("asked for %d bytes, got %d of %d", size, len(b.Bytes), capacity)
		}
		if address := uintptr(unsafe.Pointer(unsafe.SliceData(b.Bytes))); address%16 != 0 {
			t.Fatalf("%d bytes at %#x", size, address)
		}
		class, _ := classOf(size)
		if again, _ := classOf(capacity); again != class || classes[class] != 0 && classes[class] != capacity {
			t.Fatalf("%d bytes would return to a pool of another size", size)
		}
		classes[class] = capacity
		b.Release()
	}
}

func TestSecondReleasePanics(t *testing.T) {
	b := New(0)
	b.Release()
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	b.Release()
}
