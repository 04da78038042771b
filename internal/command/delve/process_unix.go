//go:build unix

package delve

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate keeps Ctrl-C from a rank, and lets kill reach what the rank has started.
func isolate(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func kill(rank *os.Process) { _ = syscall.Kill(-rank.Pid, syscall.SIGKILL) }
