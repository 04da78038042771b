package comm_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/commopt/commopt/runtime/comm"
)

// lineBelow names a line by its distance from the call.
func lineBelow(distance int) string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", filepath.ToSlash(file), line+distance)
}

// zeros is sent by all the rings, to spare them the memory.
var zeros [8_000_000]byte

func ring(size int) (body func(c *comm.Comm) error, sendLine string) {
	sendLine = lineBelow(2)
	return func(c *comm.Comm) error {
		if err := comm.Send(c, zeros[:size], (c.Rank()+1)%c.Size(), 6); err != nil {
			return err
		}
		_, err := comm.Recv(c, make([]byte, size), comm.AnySource, 6)
		return err
	}, sendLine
}

// together runs subtests at once, whatever -parallel says: they mostly sleep.
func together(t *testing.T, tests map[string]func(t *testing.T)) {
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, test) })
	}
	running.Wait()
}

func wantDeadlock(t *testing.T, err error, texts ...string) {
	t.Helper()
	if wantFailure(t, err, append(texts, "deadlock")...); !errors.Is(err, comm.ErrDeadlock) {
		t.Errorf("%v is not ErrDeadlock", err)
	}
}

// The tests of deadlock are not parallel: the proof waits for the whole process to be idle.

func TestRingReliesOnBuffering(t *testing.T) {
	small, _ := ring(100)
	size := 1_000_000
	if long {
		size = 8_000_000 // more than a socket holds
	}
	big, line := ring(size)
	flowing, stuck := make(map[string]func(t *testing.T)), make(map[string]func(t *testing.T))
	for name, opts := range carriers() {
		flowing[name+"/eager"] = func(t *testing.T) {
			if err := errors.Join(comm.Run(3, small, opts...), comm.Run(3, big, with(opts, comm.WithEager(size))...)); err != nil {
				t.Error(err)
			}
		}
		stuck[name+"/large"] = func(t *testing.T) {
			wantDeadlock(t, comm.Run(3, big, opts...),
				fmt.Sprintf("rank 0: Send at %s: sending %d bytes to rank 1, tag 6", line, size),
				fmt.Sprintf("rank 2: Send at %s: sending %d bytes to rank 0, tag 6", line, size),
				"rank 0 -> rank 1 -> rank 2 -> rank 0", "Sendrecv", "eager limit is 65536")
		}
		stuck[name+"/synchronous"] = func(t *testing.T) {
			wantDeadlock(t, comm.Run(3, small, with(opts, comm.WithSyncSends())...), "-sync-sends", "Sendrecv")
		}
	}
	together(t, flowing)
	together(t, stuck)
}

func TestDeadlocks(t *testing.T) {
	together(t, map[string]func(t *testing.T){
		"with a rank that has finished": func(t *testing.T) {
			var line string
			err := comm.Run(2, func(c *comm.Comm) (err error) {
				if c.Rank() == 1 {
					line = lineBelow(1)
					_, err = comm.Recv(c, make([]int, 1), 0, 3)
				}
				return err
			})
			wantDeadlock(t, err, "rank 0: finished", "rank 1: Recv at "+line+": receiving from rank 0, tag 3", "which has finished")
		},
		"in different collectives": func(t *testing.T) {
			err := comm.Run(2, func(c *comm.Comm) error {
				if c.Rank() == 0 {
					return c.Barrier()
				}
				return comm.Allreduce(c, []int{1}, []int{0}, comm.Sum)
			})
			wantDeadlock(t, err, "rank 0: Barrier at ", "rank 1: Allreduce at ", "different collectives")
		},
		"in a probe and in WaitAny": func(t *testing.T) {
			err := comm.Run(2, func(c *comm.Comm) (err error) {
				if c.Rank() == 0 {
					_, err = comm.Probe[int](c, comm.AnySource, comm.AnyTag)
				} else {
					requests := []*comm.Request{comm.Irecv[int](c, nil, 0, 1), comm.Issend[int](c, nil, 1, 2)}
					_, _, err = comm.WaitAny(requests...)
				}
				return err
			})
			wantDeadlock(t, err, "Probe at ", "any rank, any tag", "WaitAny at ", "tag 1; or sending 0 bytes to rank 1, tag 2")
		},
		"past the bound on unexpected messages": func(t *testing.T) {
			err := try(2, func(c *comm.Comm) {
				for range 100 {
					must(comm.Send(c, make([]byte, 50_000), 1-c.Rank(), 0))
				}
			}, comm.WithUnexpected(1<<20))
			wantDeadlock(t, err, "-unexpected", "Sendrecv")
		},
		"behind a lock and a full channel": func(t *testing.T) {
			err := comm.Run(2, func(c *comm.Comm) error {
				turn := make(chan bool)
				var receiving sync.WaitGroup
				receiving.Go(func() { _ = comm.WaitAll(comm.Irecv[int](c, nil, 1-c.Rank(), 0)); <-turn })
				if c.Rank() == 0 {
					go func() { turn <- true }()
					receiving.Wait()
				} else {
					turn <- true
				}
				return nil
			})
			wantDeadlock(t, err, "rank 0: sync.WaitGroup.Wait at ", "rank 1: chan send at ", "rank 1: WaitAll at ")
		},
		"after a timer was stopped": func(t *testing.T) {
			wantDeadlock(t, try(2, func(c *comm.Comm) {
				time.AfterFunc(time.Hour, func() { signal(c, 1-c.Rank()) }).Stop()
				await(c, 1-c.Rank())
			}))
		},
		"of many ranks, briefly": func(t *testing.T) {
			err := comm.Run(256, func(c *comm.Comm) error { return comm.WaitAll(comm.Irecv[int](c, nil, comm.AnySource, 0)) })
			wantDeadlock(t, err, "ranks 0-255: WaitAll at ")
		},
	})
}

func TestDeadlockIsReportedToATestThatWaitsWithATimer(t *testing.T) {
	result := make(chan error)
	go func() { result <- try(1, func(c *comm.Comm) { await(c, 0) }) }()
	select {
	case err := <-result:
		wantDeadlock(t, err)
	case <-time.After(time.Hour):
	}
}

func TestTimeoutNamesWhoKeepsOthersWaiting(t *testing.T) {
	t.Parallel()
	err := comm.Run(3, func(c *comm.Comm) (err error) {
		for c.Rank() == 2 && err == nil {
			time.Sleep(10 * time.Millisecond)
			_, _, err = comm.Iprobe[int](c, 0, 0)
		}
		if err == nil {
			_, err = comm.Recv[int](c, nil, c.Rank()+1, 0)
		}
		return err
	}, comm.WithTimeout(time.Second))
	if wantFailure(t, err, "timeout: rank 2 kept rank", "rank 1: Recv at "); !errors.Is(err, comm.ErrTimeout) {
		t.Errorf("%v is not ErrTimeout", err)
	}
}
