package node

import (
	"slices"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// A Pace says how a waiter spends the time before it parks. Polling spares a
// wake-up, which costs more than a short message does.
type Pace struct {
	Burst int                      // polls between yields
	Spin  time.Duration            // how long to poll while nothing moves; zero to park at once
	Yield func(idle time.Duration) // lets others have the processor
}

// A waiter is a parked goroutine.
type waiter struct {
	alarm  chan struct{}
	since  time.Time
	survey chan<- control.Wait // if set, it is to say there what it waits for
}

func (w *waiter) wake() {
	select {
	case w.alarm <- struct{}{}:
	default:
	}
}

func (n *Node) wakeWatchers() {
	for _, w := range n.watchers {
		w.wake()
	}
}

// Await blocks until ready, or returns the job's error once it has failed. Only
// par's messages and the handler may make ready true. A deadlock report shows
// why, and follows the peers that could end the wait.
func (n *Node) Await(ready func() bool, why func() (detail string, peers []int)) error {
	return n.wait(nil, true, ready, func() control.Wait {
		detail, peers := why()
		return control.Wait{Detail: detail, Peers: peers}
	})
}

// Wait blocks until the request is complete and collects it, or returns the
// job's error.
func (r *Request) Wait() error {
	op := r.operation
	if op == nil {
		return nil
	}
	if n := op.node; n.recorder != nil && !r.Done() {
		defer n.recorder.EndWait(n.beginWait(r))
	}
	err := op.node.wait(r, r.pars, r.Done, func() control.Wait { return op.node.describe(r) })
	if err == nil {
		r.Collect()
	}
	return err
}

// Test is Wait without the blocking.
func (r *Request) Test() (done bool, err error) {
	if !r.Done() {
		n := r.operation.node
		if err := n.Poll(); !r.Done() {
			return false, err
		}
	}
	r.Collect()
	return true, nil
}

// WaitAny blocks until one of count requests is Done, and returns its index.
// at gives each request, or nil for one to leave out. The index is -1 if all
// are left out, or with the job's error.
func WaitAny(count int, at func(int) *Request) (index int, err error) {
	var n *Node
	ready := func() bool {
		for index = range count {
			if r := at(index); r != nil {
				if r.Done() {
					return true
				}
				n = r.operation.node
			}
		}
		return false
	}
	if ready() {
		return index, nil
	}
	if n == nil {
		return -1, nil
	}
	if n.recorder != nil {
		defer n.recorder.EndWait(n.beginWait(nil))
	}
	if err := n.wait(nil, false, ready, func() control.Wait { return n.describeAny(count, at) }); err != nil {
		return -1, err
	}
	return index, nil
}

// Probe blocks until Peek finds a message.
func (n *Node) Probe(ctx Context, from, tag int, elements wire.Type) (r Result, err error) {
	ready := func() (found bool) {
		r, found = n.Peek(ctx, from, tag, elements)
		return found
	}
	if n.recorder != nil && !ready() {
		defer n.recorder.EndWait(n.beginWait(nil))
	}
	err = n.wait(nil, isPars(uint64(ctx)), ready, func() control.Wait { return describeReceive(pattern(ctx, from, tag)) })
	return r, err
}

// Poll moves what can move at once, for a caller that looks for an event in a
// loop of its own, and returns the job's error. On crowded cores it yields, or
// the loop would starve the rank that it waits for.
func (n *Node) Poll() error {
	if !n.transport.Poll() && n.pace.Burst <= 1 {
		n.pace.Yield(0)
	}
	return n.Err()
}

// wait blocks until ready. If only the completion of r can make it so, r
// spares the waiter from being woken by other events. pars says that the wait
// is part of a par call.
func (n *Node) wait(r *Request, pars bool, ready func() bool, describe func() control.Wait) error {
	if ready() {
		return nil
	}
	if pars {
		n.par.waits.Add(1)
		defer n.par.waits.Add(-1)
	}
	var since time.Time
	for {
		if err := n.Err(); err != nil {
			return err
		}
		if n.spin(ready) {
			return nil
		}
		if since.IsZero() {
			since = time.Now()
		}
		if survey := n.park(r, ready, since); survey != nil {
			w := locate(describe(), since)
			w.Par = pars && !ready()
			survey <- w
		}
		if ready() {
			return nil
		}
	}
}

// spin polls until ready, or until nothing has moved for a while. One
// goroutine at a time does so, for all.
func (n *Node) spin(ready func() bool) (done bool) {
	if n.pace.Spin == 0 || !n.spinning.CompareAndSwap(false, true) {
		return false
	}
	var idleSince time.Time
	for idle := 0; ; {
		moved := n.transport.Poll()
		n.runHandler()
		if done = ready(); done || n.surveying.Load() {
			break
		}
		if moved {
			idle, idleSince = 0, time.Time{}
		} else if idle++; idle >= n.pace.Burst {
			var waited time.Duration
			if idleSince.IsZero() {
				idleSince = time.Now()
			} else if waited = time.Since(idleSince); waited > n.pace.Spin {
				break
			}
			idle = 0
			n.pace.Yield(waited)
		}
	}
	n.spinning.Store(false)
	n.runHandler()
	if done && n.sleepers.Load() > 0 {
		n.transport.Rest()
	}
	return done
}

// park sleeps until something happens that may have made ready true, or until
// a survey asks what the goroutine waits for.
func (n *Node) park(r *Request, ready func() bool, since time.Time) (survey chan<- control.Wait) {
	n.mu.Lock()
	w := n.spareWaiters.get()
	if w.alarm == nil {
		w.alarm = make(chan struct{}, 1)
	}
	w.since = since
	n.parked[w] = struct{}{}
	n.sleepers.Add(1)
	attached := r != nil && !r.Done() && r.operation.waiter == nil
	if attached {
		r.operation.waiter = w
	} else {
		n.watchers = append(n.watchers, w)
	}
	n.mu.Unlock()

	if !ready() && n.Err() == nil {
		if !n.spinning.Load() {
			n.transport.Rest()
		}
		<-w.alarm
	}

	n.mu.Lock()
	defer n.mu.Unlock()
	if !attached {
		i := slices.Index(n.watchers, w)
		n.watchers = slices.Delete(n.watchers, i, i+1)
	} else if r.operation.waiter == w {
		r.operation.waiter = nil
	}
	delete(n.parked, w)
	n.sleepers.Add(-1)
	if len(w.alarm) > 0 {
		<-w.alarm
	}
	survey, w.survey = w.survey, nil
	n.spareWaiters.put(w)
	return survey
}
