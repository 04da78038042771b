//go:build !unix

package ssh

import (
	"os/exec"
	"strings"
)

func shellCommand(command string, args ...string) *exec.Cmd {
	words := append(strings.Fields(command), args...)
	return exec.Command(words[0], words[1:]...)
}
