//go:build unix

package launch

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// isolate gives a rank a process group of its own, so that what it starts can
// be ended with it, and so that Ctrl-C reaches the launcher alone.
func isolate(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithLauncher(command.SysProcAttr)
}

// failBackgroundReads makes a read of the terminal give EIO while the launcher
// is in the background, where it would otherwise be stopped.
func failBackgroundReads() { signal.Ignore(syscall.SIGTTIN) }

// killStragglers ends what is left of an exited rank's group.
func killStragglers(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

func signalOf(state *os.ProcessState) (number int, name string, killed bool) {
	status, _ := state.Sys().(syscall.WaitStatus)
	return int(status.Signal()), status.Signal().String(), status.Signaled()
}
