//go:build unix

package ssh

import "os/exec"

// shellCommand stays in the terminal's process group, so that ssh can ask for
// a password, but leaves Ctrl-C to the launcher, which ends the job in order.
func shellCommand(command string, args ...string) *exec.Cmd {
	return exec.Command("/bin/sh", append([]string{"-c", "trap '' INT; exec " + command + ` "$@"`, "commopt"}, args...)...)
}
