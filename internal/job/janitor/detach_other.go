//go:build !unix

package janitor

import "os/exec"

func detach(*exec.Cmd) {}
