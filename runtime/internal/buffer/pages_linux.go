package buffer

import (
	"os"
	"syscall"
	"unsafe"
)

const hugePage = 2 << 20

// adviseHuge rounds outwards, so that neighbours merge into one mapping. Like
// Discard it is only advice, and a failure changes nothing.
func adviseHuge(start unsafe.Pointer, size int) {
	lo, hi := uintptr(start)&^(hugePage-1), (uintptr(start)+uintptr(size)+hugePage-1)&^(hugePage-1)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, lo, hi-lo, syscall.MADV_HUGEPAGE)
}

// Discard gives the system the whole pages of b, which then read as zeros.
func Discard(b []byte) {
	mask := os.Getpagesize() - 1
	b = b[min(int(-uintptr(unsafe.Pointer(&b[0]))&uintptr(mask)), len(b)):]
	_ = syscall.Madvise(b[:len(b)&^mask], syscall.MADV_DONTNEED)
}

// mapFresh returns zeros outside the heap, or nil.
func mapFresh(size int) []byte {
	memory, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANONYMOUS)
	if err != nil {
		return nil
	}
	_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE)
	return memory
}

func unmap(memory []byte) { _ = syscall.Munmap(memory) }
