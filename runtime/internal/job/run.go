// Package job owns the life of the ranks in this process: it gives each a node
// and a transport, runs its body, and does what the job's coordinator says.
package job

import (
	"errors"
	"sync"
	"time"
	"weak"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/goroutines"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/processor"
	"github.com/commopt/commopt/runtime/internal/transport/local"
)

// How long the bodies of a failed job get to return and run what they
// deferred. One that computes, or waits on a channel, cannot be stopped.
const (
	runGrace  = 2 * time.Second
	exitGrace = 250 * time.Millisecond
)

// Run runs body on each of a job's ranks, all in this process, and returns the
// first failure.
func Run(ranks int, body func(*node.Node) error, opts ...Option) error {
	c, err := config.FromEnvironment()
	if err != nil {
		return err
	}
	c.Ranks = ranks
	for _, option := range opts {
		option(c)
	}
	return runHere(c, body, runGrace)
}

// A process is what the ranks in this process share.
type process struct {
	config *config.Config
	body   func(*node.Node) error
	secret string
	direct bool // all ranks are here, and need no connections
	ranks  []*rank

	inspecting     sync.Mutex
	snapshot       weak.Pointer[goroutines.Snapshot] // it holds the text of every stack
	snapshotSerial int
}

func runHere(c *config.Config, body func(*node.Node) error, grace time.Duration) error {
	coordinator, err := control.NewCoordinator(c.Settings, c.Stderr)
	if err != nil {
		return err
	}
	p := &process{config: c, body: body}
	for number := range c.Ranks {
		p.addRank(number, func(notice control.Notice) { coordinator.Hear(number, notice) })
	}
	if p.direct = c.Transport == settings.Auto; p.direct {
		defer p.joinDirectly()()
	} else if c.Hold != nil {
		return errors.New("holding messages back needs the in-process transport, not " + string(c.Transport))
	} else {
		p.secret = handshake.NewSecret()
	}
	for number, r := range p.ranks {
		coordinator.Join(number, r.obey)
	}
	report, failure := coordinator.Run()
	p.close(grace)
	if failure != nil {
		return failure
	}
	if c.Report != nil {
		*c.Report = *report
	}
	return nil
}

// joinDirectly gives the ranks a transport that needs no channels.
func (p *process) joinDirectly() (closeTransport func()) {
	direct := make(local.Direct, len(p.ranks))
	for number, r := range p.ranks {
		direct[number] = r.node
	}
	// Ranks that outnumber the processors park at once: that is as cheap as a yield.
	pace := node.Pace{Yield: processor.YieldGoroutine}
	if !p.config.Jitter && p.config.Hold == nil {
		if len(p.ranks) <= p.config.Cores {
			pace.Burst, pace.Spin = 200, 100*time.Microsecond
		}
		for _, r := range p.ranks {
			r.node.Use(direct, nil, pace)
		}
		return func() {}
	}
	delayed := local.NewDelayed(direct, p.config, uint64(node.Par))
	for _, r := range p.ranks {
		r.node.Use(delayed, nil, pace)
	}
	return delayed.Close
}

// close releases the ranks of a job that has ended.
func (p *process) close(grace time.Duration) {
	expired := make(chan struct{})
	timer := time.AfterFunc(grace, func() { close(expired) })
	defer timer.Stop()
	for _, r := range p.ranks {
		r.close(expired)
	}
}

// inspect takes one snapshot for all the ranks that get the same order.
func (r *rank) inspect(family *goroutines.Family, order control.Order) control.Activity {
	p := r.process
	p.inspecting.Lock()
	defer p.inspecting.Unlock()
	snapshot := p.snapshot.Value()
	if snapshot == nil || p.snapshotSerial != order.Serial {
		if order.Kind == control.Verify {
			snapshot = goroutines.TakeInFull(r.isInMPI())
		} else {
			snapshot = goroutines.Take()
		}
		p.snapshot, p.snapshotSerial = weak.Make(snapshot), order.Serial
	}
	return snapshot.Activity(family)
}
