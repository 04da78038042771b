//go:build !unix

package warning

import "syscall"

var numbers = map[Signal]syscall.Signal{Terminate: syscall.SIGTERM}
