package buffer

import "runtime"

// Vast is the size from which a second copy of something would show in a rank's peak memory.
const Vast = 16 << 20

// Passing is New for contents that last for one phase. It takes large ones from the system, since the
// collector lets a program make as much garbage as its heap holds. The owner keeps the
// Buffer, and not only its Bytes.
func Passing(size int) *Buffer {
	if size < large {
		return New(size)
	}
	memory := mapFresh(size)
	if memory == nil {
		return New(size)
	}
	b := &Buffer{Bytes: memory, whole: memory}
	b.passing = new(runtime.AddCleanup(b, unmap, memory))
	return b
}

// Drain visits some memory in stretches of whole items. If that is vast, each goes
// back to the system once it is visited, so the memory must be of no further use.
func Drain(memory []byte, itemSize int, visit func(lo, hi int)) {
	stretch := max(Vast/4/itemSize, 1) * itemSize
	if len(memory) < Vast {
		visit(0, len(memory))
		return
	}
	for lo := 0; lo < len(memory); lo += stretch {
		hi := min(lo+stretch, len(memory))
		visit(lo, hi)
		Discard(memory[lo:hi])
	}
}
