//go:build unix

package ssh

import "os/exec"

// shellCommand stays in the terminal's process group, so that ssh can ask for
// a password, but leaves Ctrl-C and a scheduler's warnings to the launcher.
func shellCommand(command string, args ...string) *exec.Cmd {
	return exec.Command("/bin/sh", append([]string{"-c", "trap '' INT TERM USR1 USR2; exec " + command + ` "$@"`, "commopt"}, args...)...)
}
