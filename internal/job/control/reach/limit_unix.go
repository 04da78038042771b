//go:build unix

package reach

import "syscall"

func descriptorLimit() uint64 {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // zero is the safe guess
	return uint64(limit.Cur)                             //nolint:unconvert // it is signed on FreeBSD
}
