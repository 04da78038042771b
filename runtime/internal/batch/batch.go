// Package batch runs a block's unchanged closure. Threads run one after another on a carrier,
// which is a coroutine. When one must wait, a new carrier takes the next.
package batch

import (
	"cmp"
	"errors"
	"iter"
	"runtime"

	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/parking"
	"github.com/commopt/commopt/runtime/internal/scratch"
)

// A Thread is one index of a block.
type Thread struct {
	ID      int      // its flat index, which orders updates
	Updated uint64   // a bit for each array that it may have updated in this phase
	Carrier *Carrier // nil in compiled code
}

// A Block is one rank's threads, and what they need of the engine.
type Block struct {
	Node    *node.Node
	Running **Thread // where the engine looks for the one that runs
	Runs    []layout.Run
	Body    func(i, j, k int)
	Name    func(thread int) string
	Fetch   func() // the elements that the parked threads have missed
}

// window is how many threads park before their misses go out.
const window = 512

type batch struct {
	Block   // its Runs are the threads not yet started
	origin  callsite.Origin
	threads int
	all     []*Carrier
	idle    []*Carrier
	parked  []*Carrier // on a miss
	synced  []*Carrier
}

// A Carrier runs threads until one of them has to wait.
type Carrier struct {
	Seq     int // of its thread, among this rank's
	Scratch scratch.Loans

	batch  *batch
	thread Thread
	resume func() (*[]*Carrier, bool) // runs it, and returns the queue that it joins
	stop   func()
	yield  func(*[]*Carrier) bool
}

// ErrAbandoned unwinds a thread when the job has failed.
var ErrAbandoned = errors.New("par: the job has failed")

// Phases lets the caller go from phase to phase. In each, it calls run, which reports whether any thread waits for the next.
func (block Block) Phases(each func(run func() (alive bool))) {
	b := &batch{Block: block}
	b.origin.Capture()
	for _, r := range b.Runs {
		b.threads += r.N
	}
	defer func() {
		for _, c := range b.all {
			c.stop()
		}
	}()
	each(b.runPhase)
}

func (b *batch) runPhase() (alive bool) {
	limit := window
	if b.Node.Config().Mode == config.Naive {
		limit = 1
	}
	ready := b.synced
	b.synced = nil
	var answered []*Carrier
	for {
		switch {
		case len(b.parked) < limit && len(ready) > 0:
			ready[0].thread.Updated = 0
			b.run(ready[0])
			ready = ready[1:]
		case len(b.parked) < limit && len(b.Runs) > 0:
			b.run(b.freeCarrier())
		case len(b.parked) > 0:
			b.Fetch()
			answered, b.parked = b.parked, answered[:0]
			for _, c := range answered {
				b.run(c)
			}
		default:
			return len(b.synced) > 0
		}
	}
}

func (b *batch) run(c *Carrier) {
	*b.Running = &c.thread
	queue, ok := c.resume()
	if !ok {
		runtime.Goexit() // the thread has failed the job
	}
	*queue = append(*queue, c)
}

func (b *batch) freeCarrier() *Carrier {
	if last := len(b.idle) - 1; last >= 0 {
		c := b.idle[last]
		b.idle = b.idle[:last]
		return c
	}
	c := &Carrier{batch: b}
	c.thread.Carrier = c
	c.resume, c.stop = iter.Pull(c.carry)
	b.all = append(b.all, c)
	return c
}

func (c *Carrier) carry(yield func(*[]*Carrier) bool) {
	b := c.batch
	defer func() {
		if value := recover(); value != nil && value != ErrAbandoned {
			b.Node.Fail(callsite.Failure(b.Name(c.thread.ID), value, &b.origin))
		}
	}()
	c.yield = yield
	for {
		for len(b.Runs) > 0 && b.Node.Err() == nil {
			r := &b.Runs[0]
			at := r.First
			c.thread.ID, c.thread.Updated, c.Seq = r.Flat, 0, r.Seq
			if *r = r.Part(1, r.N); r.N == 0 {
				b.Runs = b.Runs[1:]
			}
			b.Body(at[0], at[1], at[2])
		}
		if b.Node.Err() != nil || !yield(&b.idle) {
			return
		}
	}
}

// wait suspends the carrier's thread in a queue.
func (c *Carrier) wait(queue *[]*Carrier) {
	if c.batch.Node.Stats().Parks.Add(1); !c.yield(queue) {
		panic(ErrAbandoned)
	}
}

// Park suspends the thread until the next Fetch.
func (c *Carrier) Park() { c.wait(&c.batch.parked) }

// Sync suspends the thread until the next phase.
func (c *Carrier) Sync() {
	if b := c.batch; len(b.synced)%parking.Stride == parking.Stride-1 {
		c.admit()
	}
	c.wait(&c.batch.synced)
}

// admit fails the job if the threads that are yet to Sync would not fit in memory.
func (c *Carrier) admit() {
	b := c.batch
	count := parking.Count{Parked: len(b.synced) + 1, Started: b.threads, Threads: b.threads, Ranks: cmp.Or(b.Node.OnHost, b.Node.Size())}
	if len(b.Runs) > 0 {
		count.Started = b.Runs[0].Seq
	}
	if err := parking.Admit(count); err != nil {
		c.Fail(err)
	}
}

// Fail ends the job on behalf of the thread, and unwinds that.
func (c *Carrier) Fail(cause error) {
	c.batch.Node.Fail(callsite.Failure(c.batch.Name(c.thread.ID), callsite.GivenUp{Cause: cause}, nil))
	panic(ErrAbandoned)
}
