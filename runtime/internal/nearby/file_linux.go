package nearby

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The file is a memfd, which ends with the last process that maps it, however that ends. The other ranks
// open it through /proc, which only a process of the same user may, and only until all have it mapped.

var errOtherFile = errors.New("not the file that rank 0 offers")

// lengthFor rounds up to huge pages if that wastes at most half.
func lengthFor(size int) int {
	if size < hugePage/2 {
		return size
	}
	return (size + hugePage - 1) &^ (hugePage - 1)
}

func create(size int) (name, error) {
	descriptor, err := unix.MemfdCreate("commopt-array", unix.MFD_CLOEXEC)
	if err != nil {
		return name{}, err
	}
	n := name{process: os.Getpid(), descriptor: descriptor}
	var info unix.Stat_t
	if err := errors.Join(unix.Fchmod(descriptor, 0o600), unix.Ftruncate(descriptor, int64(lengthFor(size))), unix.Fstat(descriptor, &info)); err != nil {
		n.close()
		return name{}, err
	}
	n.device, n.inode = identity(&info)
	return n, nil
}

func (n name) close() { _ = unix.Close(n.descriptor) }

//nolint:unconvert // The type of Dev depends on the architecture.
func identity(info *unix.Stat_t) (device, inode uint64) {
	return uint64(info.Dev) & wordMask, info.Ino & wordMask
}

// open maps the file. In another container the name may be that of something else, which it must not even open.
func (n name) open(size int) ([]byte, error) {
	path, length := fmt.Sprintf("/proc/%d/fd/%d", n.process, n.descriptor), lengthFor(size)
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return nil, err
	}
	if device, inode := identity(&info); device != n.device || inode != n.inode || info.Size != int64(length) {
		return nil, errOtherFile
	}
	descriptor, err := unix.Open(path, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer name{descriptor: descriptor}.close()
	return mapAligned(descriptor, length)
}

// mapAligned maps a file at the start of a huge page, in room that it reserves first.
func mapAligned(descriptor, length int) ([]byte, error) {
	size := (uintptr(length) + uintptr(os.Getpagesize()) - 1) &^ (uintptr(os.Getpagesize()) - 1)
	room, err := unix.MmapPtr(-1, 0, nil, size+hugePage, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, err
	}
	before := -uintptr(room) % hugePage
	start, err := unix.MmapPtr(descriptor, 0, unsafe.Add(room, before), size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_FIXED)
	if err != nil {
		return nil, errors.Join(err, unix.MunmapPtr(room, size+hugePage))
	}
	if before > 0 {
		_ = unix.MunmapPtr(room, before)
	}
	_ = unix.MunmapPtr(unsafe.Add(start, size), hugePage-before)
	return unsafe.Slice((*byte)(start), length), nil
}

func unmap(memory []byte) { _ = unix.MunmapPtr(unsafe.Pointer(&memory[0]), uintptr(len(memory))) }

// makeHuge is only advice. Shared memory seldom gets huge pages unasked, and Linux takes this request from 6.1 on.
func makeHuge(page []byte) { _ = unix.Madvise(page, unix.MADV_COLLAPSE) }
