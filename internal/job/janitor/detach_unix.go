//go:build unix

package janitor

import (
	"os/exec"
	"syscall"
)

// detach keeps a signal to this process's group from the janitor.
func detach(shell *exec.Cmd) { shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
