//go:build unix

package rendezvous

import "golang.org/x/sys/unix"

// isInheritedSocket is false for one that Go has opened, which it closes on exec.
func isInheritedSocket(fd int) bool {
	var info unix.Stat_t
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	return err == nil && flags&unix.FD_CLOEXEC == 0 && unix.Fstat(fd, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFSOCK
}
