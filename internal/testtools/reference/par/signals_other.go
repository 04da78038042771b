//go:build !unix

package par

import "syscall"

var userSignals []syscall.Signal
