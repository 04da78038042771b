package comm_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"sync"
	"testing"
	"time"

	"github.com/commopt/commopt/runtime/comm"
)

// slowness is twice what it takes to report a deadlock.
const slowness = time.Second

// late has rank 1 wait for a message that rank 0 takes its time to send, and
// rank 0 for the answer.
func late(wait func(send func()), opts ...comm.Option) func(t *testing.T) {
	return func(t *testing.T) {
		run(t, 2, func(c *comm.Comm) {
			if c.Rank() == 0 {
				wait(func() { signal(c, 1) })
				await(c, 1)
			} else {
				await(c, 0)
				signal(c, 0)
			}
		}, opts...)
	}
}

func sleep(then func()) { time.Sleep(slowness); then() }

func onTimer(then func()) { <-time.After(slowness); then() }

func inWaitGroup(release func(then func())) func(send func()) {
	return func(send func()) {
		var group sync.WaitGroup
		group.Add(1)
		release(group.Done)
		group.Wait()
		send()
	}
}

func TestSlowRanksAreNotAccused(t *testing.T) {
	together(t, map[string]func(t *testing.T){
		"sleeping":     late(sleep),
		"sleeping/tcp": late(sleep, comm.WithTransport(comm.TCP)),
		"computing": late(func(send func()) {
			for start := time.Now(); time.Since(start) < slowness; {
				runtime.Gosched()
			}
			send()
		}),
		"on a timer": late(onTimer),
		"on a ticker, in a select": late(func(send func()) {
			select {
			case <-time.Tick(slowness):
			case <-t.Context().Done():
			}
			send()
		}),
		"reading": late(func(send func()) {
			r, w, err := os.Pipe()
			must(err)
			go sleep(func() { must(w.Close()) })
			get(io.ReadAll(r))
			must(r.Close())
			send()
		}),
		"in a WaitGroup, for a timer": late(inWaitGroup(func(done func()) { go onTimer(done) })),
		"in a Cond, for a timer": late(func(send func()) {
			rung := sync.NewCond(new(sync.Mutex))
			rung.L.Lock()
			go onTimer(func() { rung.L.Lock(); rung.Signal(); rung.L.Unlock() })
			rung.Wait()
			send()
		}),
		"with a goroutine on a timer": late(func(send func()) { go onTimer(send) }),
		"with an orphaned grandchild": late(func(send func()) { go func() { go sleep(send) }() }),
		"with a child that has labels of its own": late(func(send func()) {
			pprof.Do(context.Background(), pprof.Labels("mine", "own"), func(context.Context) { go sleep(send) })
		}),
	})
}

// apart is together with a process for each test.
func apart(t *testing.T, tests map[string]func(t *testing.T)) {
	const variable = "COMM_TEST_APART"
	if name := os.Getenv(variable); name != "" {
		tests[name](t)
		return
	}
	starters := make(map[string]func(t *testing.T))
	for name := range tests {
		cmd := exec.CommandContext(t.Context(), get(os.Executable()), "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"="+name)
		starters[name] = func(t *testing.T) {
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		}
	}
	together(t, starters)
}

// These run apart, since each excuses every job in its process.
func TestWhatNoBodyStartedMayEndAWait(t *testing.T) {
	apart(t, map[string]func(t *testing.T){
		"time.AfterFunc": late(func(send func()) { time.AfterFunc(slowness, send) }),
		"a timer that keeps starting another": late(func(send func()) {
			var tick func(left int)
			tick = func(left int) {
				if left == 0 {
					send()
				} else {
					time.AfterFunc(slowness/500, func() { tick(left - 1) })
				}
			}
			tick(500)
		}),
		"a context": late(inWaitGroup(func(done func()) {
			ctx, cancel := context.WithTimeout(context.Background(), slowness)
			context.AfterFunc(ctx, func() { cancel(); done() })
		})),
		"a cleanup": late(func(send func()) {
			runtime.AddCleanup(new(*int), func(send func()) { send() }, send)
		}),
		"a worker": func(t *testing.T) {
			work := make(chan func())
			go func() { onTimer(<-work) }()
			late(func(send func()) { work <- send })(t)
		},
		"the goroutine that started the job": func(t *testing.T) {
			work := make(chan func())
			var job sync.WaitGroup
			job.Go(func() { late(inWaitGroup(func(done func()) { work <- done }))(t) })
			onTimer(<-work)
			job.Wait()
		},
	})
}
