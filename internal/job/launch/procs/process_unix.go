//go:build unix

package procs

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives a rank a process group of its own, so that what it starts can
// be ended with it, and so that Ctrl-C reaches the launcher alone.
func isolate(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// killStragglers ends what is left of an exited rank's group.
func killStragglers(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

func signalOf(state *os.ProcessState) (number int, name string, killed bool) {
	status, _ := state.Sys().(syscall.WaitStatus)
	return int(status.Signal()), status.Signal().String(), status.Signaled()
}
