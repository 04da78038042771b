package supervisor

import (
	"context"
	"fmt"
	"net"
	"sync"

	"github.com/commopt/commopt/internal/job/launch/hosts"
	"github.com/commopt/commopt/internal/job/launch/procs"
	"github.com/commopt/commopt/internal/job/warning"
)

// dialsAtOnce stays under the ten logins that a jump host's sshd takes at a time.
const dialsAtOnce = 8

// A Host runs one share of the ranks, for one attempt.
type Host interface {
	Start(context.Context, procs.Work, procs.Streams, Events) error
	// Warn signals the ranks, once they have started. It does not block.
	Warn(warning.Signal)
	// Dismiss kills the ranks that are left, and returns once the last of their
	// output has been passed on. An error means that some may be lost.
	Dismiss() error
}

// Events are how a host reports.
type Events struct {
	Started func() // every rank has
	Exited  func(procs.Exit)
	Joined  func(line net.Conn, rank int) // for a rank that cannot reach the coordinator itself
	Lost    func(error)                   // the host can tell no more, which includes after Dismiss
}

// local is the supervisor's own host.
type local struct{ group *procs.Group }

func (l *local) Start(ctx context.Context, work procs.Work, streams procs.Streams, on Events) (err error) {
	if l.group, err = procs.Start(ctx, work, streams, on.Exited); err == nil {
		on.Started()
	}
	return err
}

func (l *local) Warn(s warning.Signal) { l.group.Warn(s) }

func (l *local) Dismiss() error {
	if l.group != nil {
		l.group.Dismiss()
	}
	return nil
}

// dial finds a host for each share, and gives up on the rest when one fails.
func (a *attempt) dial(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	a.hosts = make([]Host, len(a.Shares))
	var dials sync.WaitGroup
	turns := make(chan struct{}, dialsAtOnce)
	for i, share := range a.Shares {
		if share.Host == hosts.Local {
			a.hosts[i] = new(local)
			continue
		}
		turns <- struct{}{}
		dials.Go(func() {
			defer func() { <-turns }()
			if host, err := a.Dial(ctx, share.Host, a.streams.Errors); err != nil {
				fail(blame(share, err))
			} else {
				a.hosts[i] = host
			}
		})
	}
	dials.Wait()
	return context.Cause(ctx)
}

// dismiss returns the error of the first host that has one.
func (a *attempt) dismiss() error {
	defer a.forwarder.forget()
	errs := make([]error, len(a.hosts))
	var all sync.WaitGroup
	for i, host := range a.hosts {
		if host != nil {
			all.Go(func() { errs[i] = host.Dismiss() })
		}
	}
	all.Wait()
	for i, err := range errs {
		if err != nil {
			return blame(a.Shares[i], err)
		}
	}
	return nil
}

func blame(share hosts.Share, err error) error {
	return fmt.Errorf("host %s, of %s: %w", share.Host, share.Ranks(), procs.Advise(err))
}
