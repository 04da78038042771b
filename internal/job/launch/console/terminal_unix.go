//go:build unix

package console

import (
	"os/signal"
	"syscall"
)

// failBackgroundReads makes a read of the terminal give EIO while the launcher
// is in the background, where it would otherwise be stopped.
func failBackgroundReads() { signal.Ignore(syscall.SIGTTIN) }
