package buffer

import (
	"runtime"
	"testing"
	"unsafe"
)

func TestSlicesOfOneSizeDoNotCollide(t *testing.T) {
	for _, n := range []int{1 << 13, 1 << 16, 1 << 18, 500 * 500} {
		var starts []uintptr
		for range 5 {
			items := Make[float64](n)
			start := uintptr(unsafe.Pointer(&items[0]))
			if len(items) != n || cap(items) != n || start%line != 0 {
				t.Fatalf("asked for %d items, got %d of %d at %#x", n, len(items), cap(items), start)
			}
			for _, other := range starts {
				apart := func(period uintptr) uintptr { return min((start-other)%period, (other-start)%period) }
				if apart(page) < 8*line || 8*n >= slack*widestWindow && apart(widestWindow) < 4*page {
					t.Errorf("slices of %d items start at %#x and %#x", n, other, start)
				}
			}
			starts = append(starts, start)
		}
	}
}

func TestItemsOfAnySizeAreStaggered(t *testing.T) {
	for range 70 {
		if odd, huge := Make[[3]*int](5000), Make[[1 << 17]byte](1); len(odd) != 5000 || len(huge) != 1 {
			t.Fatalf("got %d and %d items", len(odd), len(huge))
		}
	}
}

func TestPassingMemoryIsNotTheCollectors(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it comes from the pool here")
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	b := Passing(Vast + 5)
	defer b.Release()
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > Vast/16 {
		t.Errorf("the heap has grown by %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
	for k := 0; k < len(b.Bytes); k += page {
		b.Bytes[k] = 1
	}
	next := 0
	Drain(b.Bytes, 3, func(lo, hi int) {
		if first := (lo + page - 1) &^ (page - 1); lo != next || lo%3 != 0 || b.Bytes[first] != 1 || lo > 0 && b.Bytes[0] != 0 {
			t.Errorf("after %d come %d to %d, with %d, and the start has %d", next, lo, hi, b.Bytes[first], b.Bytes[0])
		}
		next = hi
	})
	if next != len(b.Bytes) {
		t.Errorf("it ends at %d", next)
	}
}
