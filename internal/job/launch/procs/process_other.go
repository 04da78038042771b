//go:build !unix

package procs

import (
	"os"
	"os/exec"
)

// There are no process groups or signals here.

func isolate(*exec.Cmd) {}

func killStragglers(*os.Process) {}

func signalOf(*os.ProcessState) (number int, name string, killed bool) { return 0, "", false }
