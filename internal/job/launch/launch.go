// Package launch owns `commopt run`: its options, its profiles, and the way to other hosts.
// Package supervisor leads the job, procs runs the processes of a host, and agent
// reaches the others.
package launch

import (
	"context"
	"io"
	"slices"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/launch/agent"
	"github.com/commopt/commopt/internal/job/launch/hosts"
	"github.com/commopt/commopt/internal/job/launch/procs"
	"github.com/commopt/commopt/internal/job/launch/supervisor"
)

// Run starts binary with args once per rank, as [supervisor.Job.Run] describes.
// For other hosts, the calling program has to serve as their agent: see agent.Command.
func Run(ctx context.Context, o Options, binary string, args []string, stdin io.Reader, stdout, stderr io.Writer) (exitStatus int, err error) {
	if err := o.Check(); err != nil {
		return 1, err
	}
	job := supervisor.Job{
		Settings: o.Settings,
		Work:     procs.Work{Binary: binary, Args: args, Environment: o.environment()},
		Shares:   o.shares(),
		Restarts: o.restarts,
		Signals:  o.signals,
		Profiles: &control.Profiles{Sampling: control.Sampling{CPU: o.cpuProfile != "", Memory: o.memProfile != ""}},
	}
	if slices.ContainsFunc(job.Shares, func(s hosts.Share) bool { return s.Host != hosts.Local }) {
		dialer, err := agent.NewDialer(o.shell, binary, o.NetworkTimeout)
		if err != nil {
			return 1, err
		}
		job.Dial = dialer.Dial
	}
	if o.signals != nil {
		ctx = context.WithoutCancel(ctx)
	}
	if exitStatus, err = job.Run(ctx, stdin, stdout, stderr); err != nil {
		return exitStatus, err
	}
	if err := o.writeProfiles(job.Profiles.ByRank, stderr); err != nil {
		return max(exitStatus, 1), err
	}
	return exitStatus, nil
}

// CatchSignals keeps this process's signals from now on for Run, which then heeds
// them in place of its context: SIGINT ends the job, and warnings go to the ranks.
func (o *Options) CatchSignals() { o.signals = supervisor.CatchSignals() }
