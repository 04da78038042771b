package supervisor

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/warning"
)

// echo is how soon after one SIGTERM another is taken for the same. timeout(1),
// for one, signals its child and then the whole process group.
const echo = time.Second

var (
	interrupted = &control.Failure{Text: "interrupted", Status: 128 + 2}
	terminated  = &control.Failure{Text: "terminated", Status: 128 + 15}
)

// CatchSignals returns a job's Signals. Those that come before it runs are kept for it.
func CatchSignals() chan os.Signal {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, os.Interrupt)
	warning.Notify(signals, warning.User1, warning.User2, warning.Terminate)
	return signals
}

// A forwarder passes warnings on to the hosts of each attempt.
type forwarder struct {
	terminating atomic.Bool // SIGTERM has come

	mu      sync.Mutex
	started []Host
	all     bool             // no host is yet to start
	kept    []warning.Signal // for those that are
}

// listen returns why the job has to end, once it has.
func (f *forwarder) listen(ctx context.Context, signals chan os.Signal, grace time.Duration) error {
	var expired <-chan time.Time
	var first time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-expired:
			return &control.Failure{Text: fmt.Sprintf("terminated: the job had not ended %v after SIGTERM; -grace allows it longer", grace), Status: terminated.Status}
		case caught := <-signals:
			switch s := warning.Of(caught); {
			case s == "":
				signal.Stop(signals) // another ends this process at once
				return interrupted
			case s != warning.Terminate:
				f.forward(s)
			case !f.terminating.Swap(true):
				if first, expired = time.Now(), time.After(grace); grace == 0 || !f.forward(s) {
					return terminated
				}
			case time.Since(first) > echo:
				signal.Stop(signals)
				return terminated
			}
		}
	}
}

// forward reports whether any rank has started.
func (f *forwarder) forward(s warning.Signal) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, host := range f.started {
		host.Warn(s)
	}
	if !f.all && !slices.Contains(f.kept, s) {
		f.kept = append(f.kept, s)
	}
	return len(f.started) > 0
}

// add takes one of so many hosts, and returns the warnings that it has missed.
func (f *forwarder) add(host Host, of int) (missed []warning.Signal) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.started, missed = append(f.started, host), slices.Clone(f.kept)
	if f.all = len(f.started) == of; f.all {
		f.kept = nil
	}
	return missed
}

// forget drops the hosts of an attempt that is over.
func (f *forwarder) forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.started, f.all = nil, false
}
