package delve

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/reach"
	"github.com/commopt/commopt/internal/job/control/rendezvous"
	"github.com/commopt/commopt/internal/job/launch/subprocess"
)

// A job is the coordinator, and the ranks that Delve does not run.
type job struct {
	Session
	coordinator *control.Coordinator
	server      *control.Server
	invitation  control.Invitation
	ranks       []*os.Process
	watching    sync.WaitGroup
	ending      atomic.Bool
}

func (s Session) startOthers() (_ *job, err error) {
	j, secret := &job{Session: s}, handshake.NewSecret()
	if j.coordinator, err = control.NewCoordinator(s.Settings, os.Stderr); err != nil {
		return nil, err
	}
	if j.server, err = j.coordinator.Serve(reach.Loopback, secret); err != nil {
		return nil, err
	}
	j.invitation = control.Invitation{Addresses: j.server.Address(), Secret: secret}
	j.watching.Go(func() {
		if _, failure := j.coordinator.Run(); failure != nil && !j.ending.Load() {
			fmt.Fprintln(os.Stderr, "commopt:", failure)
		}
	})
	for rank := range s.Settings.Ranks {
		if rank == s.Rank {
			continue
		}
		if err := j.start(rank); err != nil {
			j.end()
			return nil, err
		}
	}
	return j, nil
}

func (j *job) environment(rank int) []string {
	return slices.Concat(os.Environ(), j.Settings.Environment(), rendezvous.Environment(rank, j.invitation))
}

func (j *job) start(rank int) error {
	command := exec.Command(j.Binary, j.Args...)
	command.Env, command.Stdout, command.Stderr = j.environment(rank), os.Stdout, os.Stderr
	isolate(command)
	exited, err := subprocess.Start(command)
	if err != nil {
		return err
	}
	j.ranks = append(j.ranks, command.Process)
	j.watching.Go(func() {
		if <-exited; !command.ProcessState.Success() {
			j.coordinator.Fail(control.NewFailure(fmt.Errorf("rank %d has ended: %v", rank, command.ProcessState)))
		}
	})
	return nil
}

// end kills the ranks that are left, and waits for them.
func (j *job) end() {
	j.ending.Store(true)
	for _, p := range j.ranks {
		kill(p)
	}
	j.coordinator.Fail(control.NewFailure(errors.New("the debugger has quit")))
	j.watching.Wait()
	j.server.Close()
}
