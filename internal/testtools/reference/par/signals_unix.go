//go:build unix

package par

import "syscall"

var userSignals = []syscall.Signal{syscall.SIGUSR1, syscall.SIGUSR2}
