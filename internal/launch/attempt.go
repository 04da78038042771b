package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/commopt/commopt/internal/control"
	"github.com/commopt/commopt/internal/control/handshake"
	"github.com/commopt/commopt/internal/control/reach"
	"github.com/commopt/commopt/internal/launch/agent"
	"github.com/commopt/commopt/internal/launch/crew"
	"github.com/commopt/commopt/internal/launch/hosts"
)

const (
	// abortGrace is how long the ranks of a failed job get to exit by
	// themselves, and so to run what they deferred.
	abortGrace = time.Second

	// dialsAtOnce stays under the ten logins that a jump host's sshd takes at a time.
	dialsAtOnce = 8
)

// An attempt is one run of a job's processes.
type attempt struct {
	*job
	coordinator *control.Coordinator
	dismissals  []func() error // one for each host
	exits       chan exit
}

// An exit is how a rank's process ended, and where.
type exit struct {
	crew.Exit
	host string
}

func (e exit) failure(when string) *control.Failure {
	text := fmt.Sprintf("rank %d %s%s", e.Rank, e.How, when)
	if e.host != hosts.Local {
		text += ", on " + e.host
	}
	return &control.Failure{Text: text, Status: max(1, e.Status)}
}

// attempt returns once every process has gone and its output has been passed
// on. begun is false if a rank exited in order before any had called Main.
func (j *job) attempt(ctx context.Context) (failure *control.Failure, begun bool, err error) {
	a := &attempt{job: j, exits: make(chan exit, j.options.Ranks)}
	if a.coordinator, err = control.NewCoordinator(j.options.Settings, j.streams.Errors.NewVoice()); err != nil {
		return nil, false, err
	}
	secret := handshake.NewSecret()
	server, err := a.coordinator.Serve(reach.Loopback, secret)
	if err != nil {
		return nil, false, err
	}
	defer server.Close()
	if err := a.start(ctx, server, secret); err != nil {
		_ = a.dismiss() // there is a better error
		return nil, false, err
	}
	failure, joined := a.watch(ctx)
	if err := a.dismiss(); err != nil && failure == nil {
		failure = control.NewFailure(err)
	}
	failure = cmp.Or(failure, a.lostOutput())
	return failure, joined || failure != nil && failure.Status > 128, nil
}

// start starts no rank until every host is ready.
func (a *attempt) start(ctx context.Context, server *control.Server, secret string) error {
	remotes, err := a.dial(ctx)
	if err != nil {
		return err
	}
	work, streams := a.work, a.streams
	work.Coordinator = control.Invitation{Addresses: server.Address(), Secret: secret}
	if a.tape != nil {
		streams.Input = a.tape.Play(a.fail)
	}
	for i, share := range a.shares {
		work.First, work.Count = share.First, share.Count
		var left atomic.Int64
		left.Store(int64(share.Count))
		exited := func(e crew.Exit) {
			left.Add(-1)
			a.exits <- exit{e, share.Host}
		}
		if remotes[i] != nil {
			go remotes[i].Admit(server.Attend)
			remotes[i].Start(work, streams, exited, func(err error) {
				if left.Load() > 0 {
					a.fail(blame(share, err))
				}
			})
			continue
		}
		c, err := crew.Start(ctx, work, streams, exited)
		if err != nil {
			return err
		}
		a.dismissals = append(a.dismissals, func() error {
			c.Dismiss()
			return nil
		})
	}
	return nil
}

// dial returns an agent for each share, or nil for the launcher's own host.
func (a *attempt) dial(ctx context.Context) ([]*agent.Remote, error) {
	remotes := make([]*agent.Remote, len(a.shares))
	dials, ctx := errgroup.WithContext(ctx)
	dials.SetLimit(dialsAtOnce)
	for i, share := range a.shares {
		if share.Host != hosts.Local {
			dials.Go(func() (err error) {
				remotes[i], err = a.dialer.Dial(ctx, share.Host)
				return blame(share, err)
			})
		}
	}
	err := dials.Wait()
	for i, remote := range remotes {
		if remote != nil {
			a.dismissals = append(a.dismissals, func() error { return blame(a.shares[i], remote.Dismiss()) })
		}
	}
	return remotes, err
}

// blame names the host of an error, which may be nil.
func blame(share hosts.Share, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("host %s, of %s: %w", share.Host, share.Ranks(), crew.Advise(err))
}

func (a *attempt) fail(err error) { a.coordinator.Fail(control.NewFailure(err)) }

func (a *attempt) dismiss() error {
	var all errgroup.Group
	for _, dismiss := range a.dismissals {
		all.Go(dismiss)
	}
	return all.Wait()
}

// watch follows the job until its processes have exited, or must be killed.
func (a *attempt) watch(ctx context.Context) (failure *control.Failure, joined bool) {
	c := a.coordinator
	var first *control.Failure
	var leading sync.WaitGroup
	leading.Go(func() { _, first = c.Run() })
	fault, running := a.awaitFault(ctx)
	if !isClosed(c.Joined()) && !isClosed(c.Failed()) {
		// No rank has called Main. That is no fault: the program may have printed its usage.
		a.fail(errors.New("no rank joined"))
		leading.Wait()
		return fault, false
	}
	if fault != nil {
		c.Fail(fault)
	}
	leading.Wait()
	if first == nil && fault == nil && running > 0 {
		first = c.Failure() // a host was lost while its ranks were still at work after Main
	}
	a.awaitExits(running)
	// The coordinator knows which failure was first, unless the job ended before this one.
	return cmp.Or(first, fault), true
}

// awaitFault returns when a process or the user ends the job, when the
// coordinator has, or when no process is left.
func (a *attempt) awaitFault(ctx context.Context) (fault *control.Failure, running int) {
	var deserter *control.Failure // a fault only if some rank joins the job
	var joined <-chan struct{}
	for running = a.options.Ranks; running > 0; {
		select {
		case <-ctx.Done():
			return interrupted, running
		case <-a.streams.Output.Broken():
			return a.lostOutput(), running
		case <-a.coordinator.Failed():
			return nil, running
		case <-joined:
			return deserter, running
		case e := <-a.exits:
			if running--; e.Status != 0 {
				return e.failure(""), running
			}
			if deserter == nil && !a.coordinator.IsEnding() {
				deserter, joined = e.failure(" before the end of the job"), a.coordinator.Joined()
			}
		}
	}
	if isClosed(joined) {
		return deserter, 0
	}
	return nil, 0
}

func (a *attempt) awaitExits(running int) {
	expired := time.After(abortGrace)
	for range running {
		select {
		case <-a.exits:
		case <-expired:
			return
		}
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
