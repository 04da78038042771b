//go:build unix

package reaper

import (
	"os/exec"
	"syscall"
)

// detach keeps a signal to this process's group from the reaper.
func detach(shell *exec.Cmd) { shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
