//go:build mpi

package job

import (
	"os"
	"os/exec"
)

// postSentinel gives the other ranks a second to name this one, should it die.
// MPICH's launcher kills them all the moment that the PMI socket of a rank in
// MPI closes, even by a plain exit, which package hydra does not delay. So a
// shell inherits the socket, and keeps it open that long unless it is dismissed.
// Like the rank, it outlives the signals by which a scheduler warns a job.
func postSentinel() (dismiss func()) {
	if os.Getenv("PMI_FD") == "" {
		return func() {}
	}
	shell := exec.Command("/bin/sh", "-c", "trap '' TERM USR1 USR2; read line || exec sleep 1")
	shell.Stdout = os.Stdout // the launcher waits for its end, so the shell cannot outlive it
	input, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = input.Write([]byte("\n"))
		_ = shell.Wait()
	}
}
