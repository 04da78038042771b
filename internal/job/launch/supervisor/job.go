// Package supervisor owns the life of a job's processes: it starts them, runs
// their coordinator, passes on signals, finds the first failure, and starts over
// if it may. Every program links it, so the way to other hosts is the caller's.
package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/launch/console"
	"github.com/commopt/commopt/internal/job/launch/hosts"
	"github.com/commopt/commopt/internal/job/launch/procs"
)

// relaunchPause follows a restart that could not reach every host.
const relaunchPause = 5 * time.Second

// A Job is a program, and where to run it.
type Job struct {
	Settings settings.Settings
	Work     procs.Work // without its ranks and its coordinator
	Shares   []hosts.Share
	Restarts int
	Signals  chan os.Signal // from CatchSignals, or nil

	// Profiles, if not nil, says which ones the ranks are to take, and gets them.
	Profiles *control.Profiles

	// Dial returns a host that is ready to start ranks. It is not called for hosts.Local.
	Dial func(ctx context.Context, name string, errors *console.Outlet) (Host, error)

	// OnDemand starts the shares after the first only once a rank has called
	// Main, for a program that may never do so.
	OnDemand bool
}

// A run is what a job's attempts share.
type run struct {
	Job
	streams   procs.Streams
	spool     *console.Spool // nil if the input is needed only once
	forwarder forwarder
}

// Run waits for the job to end. stdin, which may be nil, goes to rank 0; the
// ranks' output is passed on in whole lines. Cancelling ctx ends the job.
//
// A job's first failure is printed on stderr, and gives exitStatus. err is only
// for a job that could not be started.
func (j Job) Run(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) (exitStatus int, err error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	r := &run{Job: j}
	r.Work.Environment = append(r.Work.Environment, settings.ProgressEnvironment(stderr))
	r.streams.Output, r.streams.Errors = console.NewOutlets(stdout, stderr)
	r.streams.Input = console.Patient(ctx, stdin, r.streams.Output, r.streams.Errors)
	if stdin != nil && j.Restarts > 0 {
		if r.spool, err = console.NewSpool(r.streams.Input); err != nil {
			return 1, err
		}
		defer r.spool.Close()
	}
	go func() { end(r.forwarder.listen(ctx, j.Signals, j.Settings.Grace)) }()
	return r.persist(ctx)
}

func (r *run) persist(ctx context.Context) (exitStatus int, err error) {
	for restart := 0; ; restart++ {
		if restart > 0 {
			r.say(fmt.Sprintf("restart %d of %d", restart, r.Restarts))
		}
		failure, begun, err := r.attempt(ctx)
		var pause time.Duration
		switch {
		case err != nil && ctx.Err() != nil:
			failure = whyEnded(ctx)
		case err != nil && restart == 0:
			return 1, err
		case err != nil:
			failure, pause = control.NewFailure(err), relaunchPause
		case failure == nil:
			return 0, nil
		case r.OnDemand && !begun && r.lostOutput() == nil: // there was no job, only a program that has had its say
			return failure.Status, nil
		}
		// A program that has never got as far as Main would only refuse its arguments again.
		hopeless := r.lostOutput() != nil || !begun && restart == 0
		if r.say(failure); restart == r.Restarts || hopeless || ctx.Err() != nil || r.forwarder.terminating.Load() {
			return failure.Status, nil
		}
		select {
		case <-ctx.Done():
			r.say(whyEnded(ctx))
			return whyEnded(ctx).Status, nil
		case <-time.After(pause):
		}
	}
}

func whyEnded(ctx context.Context) *control.Failure {
	if failure, ok := errors.AsType[*control.Failure](context.Cause(ctx)); ok {
		return failure
	}
	return interrupted
}

// lostOutput returns nil unless some could not be passed on, as to a full disk.
func (r *run) lostOutput() *control.Failure {
	if err := r.streams.Output.Err(); err != nil {
		return control.NewFailure(fmt.Errorf("the job's output is lost: %w", err))
	}
	return nil
}

func (r *run) say(what any) { _, _ = fmt.Fprintln(r.streams.Errors.NewVoice(), "commopt:", what) }
