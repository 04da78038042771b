package mesh

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// reachablePeer returns the process at the other end of a Unix socket if this
// one may copy its memory, which takes the right to trace it, and otherwise 0.
func reachablePeer(socket descriptor) int32 {
	peer, err := unix.GetsockoptUcred(int(socket), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || peer.Pid <= 0 {
		return 0
	}
	// Rights are checked before addresses.
	if err := copyAcross(unix.SYS_PROCESS_VM_READV, peer.Pid, 0, make([]byte, 1)); err != unix.EFAULT {
		return 0
	}
	return peer.Pid
}

func copyAcross(call uintptr, pid int32, address uint64, local []byte) error {
	here := unix.Iovec{Base: &local[0]}
	here.SetLen(len(local))
	there := unix.RemoteIovec{Base: uintptr(address), Len: len(local)}
	n, _, errno := unix.Syscall6(call, uintptr(pid), uintptr(unsafe.Pointer(&here)), 1, uintptr(unsafe.Pointer(&there)), 1, 0)
	if errno != 0 {
		return errno
	}
	if int(n) < len(local) {
		return unix.EFAULT
	}
	return nil
}

// Reaches implements transport.Reach.
func (m *Mesh) Reaches(rank int32) bool {
	c := m.channels[rank]
	return c.peer == int(rank) && c.process.Load() != 0
}

// Fetch implements transport.Reach.
func (m *Mesh) Fetch(rank int32, address uint64, into []byte) bool {
	return m.copy(unix.SYS_PROCESS_VM_READV, rank, address, into)
}

// Store implements transport.Reach.
func (m *Mesh) Store(rank int32, address uint64, data []byte) bool {
	return m.copy(unix.SYS_PROCESS_VM_WRITEV, rank, address, data)
}

func (m *Mesh) copy(call uintptr, rank int32, address uint64, local []byte) bool {
	err := copyAcross(call, m.channels[rank].process.Load(), address, local)
	if err != nil {
		m.fail(fmt.Errorf("copying a message between here and rank %d: %w", rank, err))
	}
	return err == nil
}
