package subprocess

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers the children that cannot notice a closed connection,
// such as ranks that are stopped, or have yet to call Main.
func dieWithParent(command *exec.Cmd) {
	if command.SysProcAttr == nil {
		command.SysProcAttr = new(syscall.SysProcAttr)
	}
	command.SysProcAttr.Pdeathsig = syscall.SIGKILL
}
