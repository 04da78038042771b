// Package subprocess starts processes that do not outlive this one.
package subprocess

import (
	"os/exec"
	"runtime"
)

// Start starts command, and closes exited once it has been waited for.
func Start(command *exec.Cmd) (exited <-chan struct{}, err error) {
	dieWithParent(command)
	started, done := make(chan error), make(chan struct{})
	go func() {
		// The kernel ties the child to the thread that started it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		if started <- err; err == nil {
			_ = command.Wait() // its state says the same
		}
		close(done)
	}()
	return done, <-started
}
