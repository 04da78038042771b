package job

import (
	"fmt"
	"os"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/rendezvous"
	_ "github.com/commopt/commopt/runtime/internal/hydra" // MPICH's launcher needs a step before main
)

const (
	watchInterval = 250 * time.Millisecond

	// deadmanLag leaves the other ranks time to report the timeout first.
	deadmanLag = control.HostsLead + time.Second
)

// keepWatch does for a rank what commopt's launcher would, and others may not:
// it ends the process if the launcher is killed, or if the process stays
// stopped past the timeout.
func keepWatch(member *rendezvous.Member, timeout time.Duration) (stop func()) {
	var fuse deadman
	if timeout > 0 {
		fuse = newDeadman()
	}
	parent := os.Getppid()
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		defer fuse.close()
		for {
			fuse.reset(timeout + deadmanLag)
			// A script between the launcher and the rank hides the one sign, but not the other.
			if member.Launcher != "" && (os.Getppid() != parent || isHungUp(os.Stderr)) {
				announce(fmt.Errorf("rank %d: %s has gone", member.Rank, member.Launcher))
				os.Exit(1)
			}
			select {
			case <-stopping:
				return
			case <-time.After(watchInterval):
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
