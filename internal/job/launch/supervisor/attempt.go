package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/reach"
	"github.com/commopt/commopt/internal/job/launch/hosts"
	"github.com/commopt/commopt/internal/job/launch/procs"
	"github.com/commopt/commopt/internal/job/warning"
)

// abortGrace is how long the ranks of a failed job get to exit by themselves,
// and so to run what they deferred.
const abortGrace = time.Second

// An attempt is one run of a job's processes.
type attempt struct {
	*run
	coordinator *control.Coordinator
	server      *control.Server
	work        procs.Work
	hosts       []Host // one for each share
	exits       chan exit
	running     int // processes whose exit is still to be received
}

// An exit is how a rank's process ended, and where.
type exit struct {
	procs.Exit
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
func (r *run) attempt(ctx context.Context) (failure *control.Failure, begun bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := &attempt{run: r, work: r.Work, exits: make(chan exit, r.Settings.Ranks)}
	if a.coordinator, err = control.NewCoordinator(r.Settings, r.streams.Errors.NewVoice()); err != nil {
		return nil, false, err
	}
	a.coordinator.Collect(r.Profiles)
	secret := handshake.NewSecret()
	if a.server, err = a.coordinator.Serve(reach.Loopback, secret); err != nil {
		return nil, false, err
	}
	defer a.server.Close()
	a.work.Coordinator = control.Invitation{Addresses: a.server.Address(), Secret: secret}
	if err = a.dial(ctx); err == nil { // no rank starts until every host is ready
		err = a.start(ctx, 0, a.startedAtOnce())
	}
	if err != nil {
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

func (a *attempt) startedAtOnce() (shares int) {
	if a.OnDemand {
		return 1
	}
	return len(a.Shares)
}

// start starts the shares from first up to end.
func (a *attempt) start(ctx context.Context, first, end int) error {
	for i := first; i < end; i++ {
		host, share, work, streams := a.hosts[i], a.Shares[i], a.work, a.streams
		work.First, work.Count = share.First, share.Count
		if a.spool != nil && share.First == 0 {
			streams.Input = a.spool.Replay(a.fail)
		}
		var left atomic.Int64
		left.Store(int64(share.Count))
		err := host.Start(ctx, work, streams, Events{
			Started: func() { go a.catchUp(ctx, host, a.forwarder.add(host, len(a.hosts))) },
			Joined:  a.server.Attend,
			Exited: func(e procs.Exit) {
				left.Add(-1)
				a.exits <- exit{e, share.Host}
			},
			Lost: func(err error) {
				if left.Load() > 0 {
					a.fail(blame(share, err))
				}
			},
		})
		if err != nil {
			return err
		}
		a.running += share.Count
	}
	return nil
}

// catchUp gives a host the warnings that came before its ranks. It waits until
// they have called Main, since any signal kills a process that has only just started.
func (a *attempt) catchUp(ctx context.Context, host Host, missed []warning.Signal) {
	select {
	case <-a.coordinator.Complete():
		for _, s := range missed {
			host.Warn(s)
		}
	case <-ctx.Done():
	}
}

func (a *attempt) fail(err error) { a.coordinator.Fail(control.NewFailure(err)) }

// watch follows the job until its processes have exited, or must be killed.
func (a *attempt) watch(ctx context.Context) (failure *control.Failure, joined bool) {
	c := a.coordinator
	var first *control.Failure
	var leading sync.WaitGroup
	leading.Go(func() { _, first = c.Run() })
	fault := a.awaitFault(ctx)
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
	if first == nil && fault == nil && a.running > 0 {
		first = c.Failure() // a host was lost while its ranks were still at work after Main
	}
	a.awaitExits()
	// The coordinator knows which failure was first, unless the job ended before this one.
	return cmp.Or(first, fault), true
}

// awaitFault returns when a process or the user ends the job, when the
// coordinator has, or when no process is left.
func (a *attempt) awaitFault(ctx context.Context) *control.Failure {
	var deserter *control.Failure // a fault only if some rank joins the job
	var joined, demanded <-chan struct{}
	if a.OnDemand {
		demanded = a.coordinator.Joined()
	}
	for a.running > 0 {
		select {
		case <-ctx.Done():
			return whyEnded(ctx)
		case <-a.streams.Output.Broken():
			return a.lostOutput()
		case <-a.coordinator.Failed():
			return nil
		case <-joined:
			return deserter
		case <-demanded:
			demanded = nil
			if err := a.start(ctx, a.startedAtOnce(), len(a.Shares)); err != nil {
				return control.NewFailure(err)
			}
		case e := <-a.exits:
			if a.running--; e.Status != 0 {
				return e.failure("")
			}
			if deserter == nil && !a.coordinator.IsEnding() {
				deserter, joined = e.failure(" before the end of the job"), a.coordinator.Joined()
			}
		}
	}
	if isClosed(joined) {
		return deserter
	}
	return nil
}

func (a *attempt) awaitExits() {
	expired := time.After(abortGrace)
	for range a.running {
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
