//go:build unix

package warning

import "syscall"

var numbers = map[Signal]syscall.Signal{User1: syscall.SIGUSR1, User2: syscall.SIGUSR2, Terminate: syscall.SIGTERM}
