package comm_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/job"
)

func TestFailureEndsEveryRank(t *testing.T) {
	errMine := errors.New("mine")
	for name, opts := range carriers() {
		t.Run(name, func(t *testing.T) {
			var told atomic.Int32
			err := comm.Run(4, func(c *comm.Comm) error {
				if c.Rank() == 2 {
					return errMine
				}
				_, err := comm.Recv[int](c, nil, 2, 0)
				if errors.Is(err, errMine) && errors.Is(c.Barrier(), errMine) {
					told.Add(1)
				}
				return err
			}, opts...)
			if !errors.Is(err, errMine) || err.Error() != "rank 2: mine" || told.Load() != 3 {
				t.Errorf("got %q, and %d ranks were told", err, told.Load())
			}
		})
	}
}

func TestPanicAndGoexitNameTheLine(t *testing.T) {
	var line string
	err := try(3, func(c *comm.Comm) {
		if c.Rank() == 1 {
			line = lineBelow(1)
			_ = make([]int, 1)[c.Rank()]
		}
		must(c.Barrier())
	})
	wantFailure(t, err, "rank 1: panic at "+line, "index out of range")
	err = try(1, func(*comm.Comm) {
		line = lineBelow(1)
		runtime.Goexit()
	})
	wantFailure(t, err, "Goexit at "+line)
}

func TestReadySendWithoutReceiveEndsTheJob(t *testing.T) {
	for name, opts := range carriers() {
		for _, size := range []int{1, large} {
			err := comm.Run(2, func(c *comm.Comm) error {
				if c.Rank() == 0 {
					return comm.Rsend(c, make([]byte, size), 1, 8)
				}
				return nil
			}, opts...)
			if wantFailure(t, err, "rank 0 with tag 8"); !errors.Is(err, comm.ErrNotReady) {
				t.Errorf("%s: %v is not ErrNotReady", name, err)
			}
		}
	}
}

func TestLeakedMessagesAreReported(t *testing.T) {
	for name, opts := range carriers() {
		var stderr bytes.Buffer
		run(t, 3, func(c *comm.Comm) {
			if c.Rank() == 1 {
				must(comm.Send(c, make([]float64, 3), 2, 41))
				comm.Isend(c, make([]int32, large), 2, 42)
			}
		}, with(opts, job.WithStderr(&stderr))...)
		for _, want := range []string{"rank 2 leaked", "source rank 1, tag 41, count 3 (float64)", "tag 42, count 204800"} {
			if !strings.Contains(stderr.String(), want) {
				t.Errorf("%s: the report does not say %q:\n%s", name, want, &stderr)
			}
		}
	}
}

func TestMessagesMoveWhileRanksCompute(t *testing.T) {
	for name, opts := range carriers() {
		t.Run(name, func(t *testing.T) {
			// Each rank in turn makes no call until the other has seen the transfer end.
			var ended [2]atomic.Bool
			run(t, suiteRanks, func(c *comm.Comm) {
				for turn, idler := range []int{sender, receiver} {
					var request *comm.Request
					switch data := make([]byte, 5<<20); c.Rank() {
					case sender:
						request = comm.Isend(c, data, receiver, 0)
					case receiver:
						request = comm.Irecv(c, data, sender, 0)
					default:
						return
					}
					for c.Rank() == idler && !ended[turn].Load() {
						time.Sleep(time.Millisecond)
					}
					get(request.Wait())
					ended[turn].Store(true)
				}
			}, opts...)
		})
	}
}

func TestBadSettings(t *testing.T) {
	nothing := func(*comm.Comm) {}
	wantFailure(t, try(0, nothing), "not 0")
	wantFailure(t, try(2, nothing, comm.WithEager(-1)), "eager limit is negative")
	wantFailure(t, try(2, nothing, comm.WithTransport("pigeon")), `unknown transport "pigeon"`)
	wantFailure(t, try(2, nothing, comm.WithWeights(filepath.Join(t.TempDir(), "absent.json"))), "absent.json")
	t.Setenv("COMMOPT_EAGER", "lots")
	wantFailure(t, try(2, nothing), `invalid value "lots" for COMMOPT_EAGER`)
}

func TestOptionsOverrideVariables(t *testing.T) {
	t.Setenv("COMMOPT_EAGER", "1K")
	for _, test := range []struct {
		size  int
		eager bool
		opts  []comm.Option
	}{{1024, true, nil}, {1025, false, nil}, {1025, true, []comm.Option{comm.WithEager(2000)}}} {
		run(t, 1, func(c *comm.Comm) {
			_, done, err := comm.Isend(c, make([]byte, test.size), 0, 0).Test()
			must(err)
			equal(done, test.eager)
			get(comm.Recv(c, make([]byte, test.size), 0, 0))
		}, test.opts...)
	}
}

func TestRunLeavesNothingBehind(t *testing.T) {
	type held struct{ descriptors, segments, goroutines int }
	open := func() held {
		descriptors, _ := os.ReadDir("/proc/self/fd")
		maps, _ := os.ReadFile("/proc/self/maps")
		stacks := make([]byte, 1<<20)
		stacks = stacks[:runtime.Stack(stacks, true)]
		return held{len(descriptors),
			bytes.Count(maps, []byte("memfd:commopt")), bytes.Count(stacks, []byte("created by github.com/commopt/commopt/"))}
	}
	run(t, 2, func(*comm.Comm) {}, comm.WithTransport(comm.TCP)) // starts Go's own poller
	before := open()
	before.goroutines = 0 // any that were counted are ending
	for _, opts := range carriers() {
		run(t, 4, func(c *comm.Comm) { must(c.Barrier()) }, opts...)
		wantFailure(t, try(4, func(c *comm.Comm) {
			comm.Isend(c, make([]byte, 4<<20), (c.Rank()+1)%4, 0)
			comm.Irecv(c, make([]byte, 4<<20), comm.AnySource, 0)
			must(c.Barrier())
			panic("midway")
		}, opts...), "midway")
	}
	// A goroutine that Run has waited for may take a moment more to vanish.
	for tries := 0; open() != before; tries++ {
		if time.Sleep(10 * time.Millisecond); tries == 1000 {
			t.Fatalf("before: %+v; after: %+v", before, open())
		}
	}
}
