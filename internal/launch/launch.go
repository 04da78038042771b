// Package launch owns a job that commopt starts: it puts the ranks on their
// hosts, runs their coordinator, finds the first failure, and starts over if
// it may. Package crew runs the processes of a host, and agent reaches the others.
package launch

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/commopt/commopt/internal/control"
	"github.com/commopt/commopt/internal/control/settings"
	"github.com/commopt/commopt/internal/launch/agent"
	"github.com/commopt/commopt/internal/launch/console"
	"github.com/commopt/commopt/internal/launch/crew"
	"github.com/commopt/commopt/internal/launch/hosts"
)

const (
	interruptedStatus = 130

	// relaunchPause follows a restart that could not reach every host.
	relaunchPause = 5 * time.Second
)

var interrupted = &control.Failure{Text: "interrupted", Status: interruptedStatus}

// Run starts binary with args once per rank, and waits for the job to end.
// stdin, which may be nil, goes to rank 0; the ranks' output is passed on in
// whole lines. Cancelling ctx ends the job. For other hosts, the calling
// program has to serve as their agent: see agent.Command.
//
// A job's first failure is printed on stderr, and gives exitStatus. err is only
// for a job that could not be started.
func Run(ctx context.Context, o Options, binary string, args []string, stdin io.Reader, stdout, stderr io.Writer) (exitStatus int, err error) {
	if err := o.Check(); err != nil {
		return 1, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	j := &job{
		options: o,
		shares:  o.shares(),
		work:    crew.Work{Binary: binary, Args: args, Environment: append(o.environment(), settings.ProgressEnvironment(stderr))},
		streams: crew.Streams{Input: console.Patient(ctx, stdin)},
	}
	j.streams.Output, j.streams.Errors = console.NewOutlets(stdout, stderr)
	if stdin != nil && o.restarts > 0 {
		if j.tape, err = console.NewTape(j.streams.Input); err != nil {
			return 1, err
		}
		defer j.tape.Close()
	}
	if slices.ContainsFunc(j.shares, func(s hosts.Share) bool { return s.Host != hosts.Local }) {
		if j.dialer, err = agent.NewDialer(o.shell, binary, o.NetworkTimeout, j.streams.Errors); err != nil {
			return 1, err
		}
	}
	return j.run(ctx)
}

// A job is what its attempts share.
type job struct {
	options Options
	shares  []hosts.Share
	work    crew.Work
	streams crew.Streams
	tape    *console.Tape // nil if the input is needed only once
	dialer  *agent.Dialer
}

func (j *job) run(ctx context.Context) (exitStatus int, err error) {
	for restart := 0; ; restart++ {
		if restart > 0 {
			j.say(fmt.Sprintf("restart %d of %d", restart, j.options.restarts))
		}
		failure, begun, err := j.attempt(ctx)
		var pause time.Duration
		switch {
		case err != nil && ctx.Err() != nil:
			failure = interrupted
		case err != nil && restart == 0:
			return 1, err
		case err != nil:
			failure, pause = control.NewFailure(err), relaunchPause
		case failure == nil:
			return 0, nil
		}
		// A program that has never got as far as Main would only refuse its arguments again.
		if j.say(failure); restart == j.options.restarts || ctx.Err() != nil || j.lostOutput() != nil || !begun && restart == 0 {
			return failure.Status, nil
		}
		select {
		case <-ctx.Done():
			j.say(interrupted)
			return interruptedStatus, nil
		case <-time.After(pause):
		}
	}
}

// lostOutput returns nil unless some could not be passed on, as to a full disk.
func (j *job) lostOutput() *control.Failure {
	if err := j.streams.Output.Err(); err != nil {
		return control.NewFailure(fmt.Errorf("the job's output is lost: %w", err))
	}
	return nil
}

func (j *job) say(what any) { _, _ = fmt.Fprintln(j.streams.Errors.NewVoice(), "commopt:", what) }
