//go:build unix && !linux

package launch

import "syscall"

// dieWithLauncher has no help from the kernel here. A rank exits when its
// connection to the launcher closes.
func dieWithLauncher(*syscall.SysProcAttr) {}
