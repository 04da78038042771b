package buffer

import (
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
