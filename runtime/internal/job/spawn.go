package job

import (
	"context"
	"os"

	"github.com/commopt/commopt/internal/job/control/rendezvous"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/launch/hosts"
	"github.com/commopt/commopt/internal/job/launch/procs"
	"github.com/commopt/commopt/internal/job/launch/supervisor"
)

// A program that is started alone with COMMOPT_N is its own launcher. That is
// settled here and not in Main, by when it may have read its input, printed or
// changed folders. Nobody knows yet whether it will call Main at all, so rank 0
// is started first, and the others only once it has.
func init() {
	if rendezvous.HoldMembership() {
		return
	}
	rendezvous.Claim()
	if s, wanted := rendezvous.WantsProcesses(); wanted {
		status, err := spawn(s)
		if err != nil {
			announce(err)
		}
		os.Exit(status)
	}
}

func spawn(s settings.Settings) (exitStatus int, err error) {
	if err := procs.CheckCount(s.Ranks); err != nil {
		return 1, err
	}
	self, err := os.Executable()
	if err != nil {
		return 1, err
	}
	job := supervisor.Job{
		Settings: s,
		Work:     procs.Work{Binary: self, Name: os.Args[0], Args: os.Args[1:], Environment: []string{rendezvous.OwnLauncher}},
		Shares:   []hosts.Share{{Host: hosts.Local, Count: 1}, {Host: hosts.Local, First: 1, Count: s.Ranks - 1}},
		Signals:  supervisor.CatchSignals(),
		OnDemand: true,
	}
	return job.Run(context.Background(), os.Stdin, os.Stdout, os.Stderr)
}
