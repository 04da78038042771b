//go:build !linux

package subprocess

import "os/exec"

// dieWithParent has no help from the kernel here. A child exits when its
// connection to this process closes.
func dieWithParent(*exec.Cmd) {}
