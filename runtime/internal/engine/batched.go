package engine

import (
	"cmp"
	"errors"
	"iter"
	"runtime"

	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/parking"
	"github.com/commopt/commopt/runtime/internal/scratch"
)

// A Thread is one index of a block.
type Thread struct {
	ID      int    // its flat index, which orders updates
	updated uint64 // a bit for each array that it may have updated in this phase
	carrier *carrier
}

// window is how many threads park before their misses go out.
const window = 512

// A batch runs a block's unchanged closure. Threads run one after another on a
// carrier, which is a coroutine; when one must wait, a new carrier takes the next.
type batch struct {
	world   *World
	space   *indexSpace
	body    func(i, j, k int)
	runs    []layout.Run // the threads not yet started
	threads int
	all     []*carrier
	idle    []*carrier
	parked  []*carrier // on a miss
	synced  []*carrier
	misses  misses
}

type carrier struct {
	batch  *batch
	thread Thread
	seq    int                        // of the thread, among this rank's
	resume func() (*[]*carrier, bool) // runs it, and returns the queue that it joins
	stop   func()
	yield  func(*[]*carrier) bool

	scratch scratch.Loans
}

// errAbandoned unwinds a waiting thread when the job has failed.
var errAbandoned = errors.New("par: the job has failed")

// Batched runs a block whose body is at the code address site.
func Batched(d Domain, site uintptr, body func(i, j, k int)) {
	w := d.world()
	w.beginBlock(d.print(), site)
	w.recorder.Enter()
	w.runBatched(d, body)
	w.endBlock()
	w.recorder.Leave(trace.Batched)
}

func (w *World) runBatched(d Domain, body func(i, j, k int)) {
	if d.box.Empty() {
		return
	}
	b := &batch{world: w, space: d.space, body: body, runs: d.runs()}
	for _, r := range b.runs {
		b.threads += r.N
	}
	defer func() {
		for _, c := range b.all {
			c.stop()
		}
	}()
	for alive := true; alive; {
		w.phase.open = true
		b.runPhase()
		alive = w.endPhase(len(b.synced) > 0)
	}
	// Other ranks have read the closure's arrays until now.
	runtime.KeepAlive(body)
}

func (b *batch) runPhase() {
	limit := window
	if b.world.mode == config.Naive {
		limit = 1
	}
	ready := b.synced
	b.synced = nil
	var answered []*carrier
	for {
		switch {
		case len(b.parked) < limit && len(ready) > 0:
			ready[0].thread.updated = 0
			b.run(ready[0])
			ready = ready[1:]
		case len(b.parked) < limit && len(b.runs) > 0:
			b.run(b.freeCarrier())
		case len(b.parked) > 0:
			b.misses.fetch()
			answered, b.parked = b.parked, answered[:0]
			for _, c := range answered {
				b.run(c)
			}
		default:
			return
		}
	}
}

func (b *batch) run(c *carrier) {
	b.world.thread = &c.thread
	queue, ok := c.resume()
	if !ok {
		runtime.Goexit() // the thread has failed the job
	}
	*queue = append(*queue, c)
}

func (b *batch) freeCarrier() *carrier {
	if last := len(b.idle) - 1; last >= 0 {
		c := b.idle[last]
		b.idle = b.idle[:last]
		return c
	}
	c := &carrier{batch: b}
	c.thread.carrier = c
	c.resume, c.stop = iter.Pull(c.carry)
	b.all = append(b.all, c)
	return c
}

func (c *carrier) carry(yield func(*[]*carrier) bool) {
	b := c.batch
	defer func() {
		if value := recover(); value != nil && value != errAbandoned {
			b.world.node.Fail(threadFailure(b.space, c.thread.ID, value))
		}
	}()
	c.yield = yield
	for {
		for len(b.runs) > 0 && b.world.node.Err() == nil {
			r := &b.runs[0]
			at := r.First
			c.thread.ID, c.thread.updated, c.seq = r.Flat, 0, r.Seq
			if *r = r.Part(1, r.N); r.N == 0 {
				b.runs = b.runs[1:]
			}
			b.body(at[0], at[1], at[2])
		}
		if b.world.node.Err() != nil || !yield(&b.idle) {
			return
		}
	}
}

// wait suspends the carrier's thread in a queue.
func (c *carrier) wait(queue *[]*carrier) {
	if !c.yield(queue) {
		panic(errAbandoned)
	}
}

// Sync ends the running thread's phase.
func (w *World) Sync() {
	if w.thread == nil {
		panic(errors.New("par: Sync must be called inside a block"))
	}
	c := w.thread.carrier
	if c == nil {
		panic(errUnplanned)
	}
	w.node.Stats().Parks.Add(1)
	if b := c.batch; len(b.synced)%parking.Stride == parking.Stride-1 {
		b.admit()
	}
	c.wait(&c.batch.synced)
}

// admit fails the job if the threads that are yet to Sync would not fit in memory.
func (b *batch) admit() {
	n := b.world.node
	count := parking.Count{Parked: len(b.synced) + 1, Started: b.threads, Threads: b.threads, Ranks: cmp.Or(n.OnHost, n.Size())}
	if len(b.runs) > 0 {
		count.Started = b.runs[0].Seq
	}
	if err := parking.Admit(count); err != nil {
		b.world.Fail(err)
	}
}
