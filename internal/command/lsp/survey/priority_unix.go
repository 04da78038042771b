//go:build unix && !linux

package survey

import "syscall"

func lowerPriority() { _ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, 10) }
