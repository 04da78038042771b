//go:build !unix

package delve

import (
	"os"
	"os/exec"
)

// There are no process groups here.

func isolate(*exec.Cmd) {}

func kill(rank *os.Process) { _ = rank.Kill() }
