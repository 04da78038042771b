package comm_test

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
)

func TestUnexpectedMessagesAreBounded(t *testing.T) {
	const bound, messages, size = 1 << 20, 200, 30_000
	for name, opts := range carriers() {
		t.Run(name, func(t *testing.T) {
			run(t, suiteRanks, between(func(c *comm.Comm) {
				var requests []*comm.Request
				for i := range messages {
					requests = append(requests, comm.Isend(c, pattern(size, i), receiver, 0))
				}
				signal(c, receiver)
				must(comm.WaitAll(requests...))
			}, func(c *comm.Comm) {
				await(c, sender)
				depth, held := c.Unexpected()
				equal(depth, messages)
				equal(bound/2 < held && held <= bound, true)
				in := make([]byte, size)
				for i := range messages {
					get(comm.Recv(c, in, sender, 0))
					equal(bytes.Equal(in, pattern(size, i)), true)
				}
				depth, held = c.Unexpected()
				equal([]int{depth, held}, []int{0, 0})
			}), with(opts, comm.WithUnexpected(bound))...)
		})
	}
}

// Taking them in reverse would cost a scanning matcher billions of steps.
func TestHundredThousandWaiting(t *testing.T) {
	const count = 100_000
	run(t, 2, func(c *comm.Comm) {
		values := make([]int, count)
		if c.Rank() == 0 {
			for tag := range count {
				must(comm.Send(c, []int{tag}, 1, tag))
			}
			must(c.Barrier())
			must(c.Barrier())
			for tag := count - 1; tag >= 0; tag-- {
				must(comm.Send(c, []int{tag}, 1, tag))
			}
			return
		}
		must(c.Barrier())
		requests := make([]*comm.Request, count)
		for tag := count - 1; tag >= 0; tag-- {
			equal(receiveOne[int](c, comm.AnySource, tag), tag)
		}
		for tag := range count {
			requests[tag] = comm.Irecv(c, values[tag:tag+1], -(tag % 2), tag)
		}
		must(c.Barrier())
		must(comm.WaitAll(requests...))
		equal(slices.IsSorted(values) && values[count-1] == count-1, true)
	}, comm.WithTransport(comm.SharedMemory))
}

func TestThousandRanks(t *testing.T) {
	const ranks = 1024
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run(t, ranks, func(c *comm.Comm) {
		sum := []int{1}
		must(comm.Allreduce(c, sum, sum, comm.Sum))
		equal(sum[0], ranks)
	})
	runtime.ReadMemStats(&after)
	if perRank := (after.TotalAlloc - before.TotalAlloc) / ranks; perRank > 32<<10 {
		t.Errorf("%d bytes allocated per rank", perRank)
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	if testing.CoverMode() != "" || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("instrumented code allocates: pools drop what they are given, and less is inlined")
	}
	const rounds = 300
	for name, opts := range oneOfEach() {
		t.Run(name, func(t *testing.T) {
			run(t, 2, func(c *comm.Comm) {
				peer, out, in, sum := 1-c.Rank(), make([]byte, large), make([]byte, large), []float64{0}
				round := func() {
					for _, size := range []int{8, 5000, large} {
						get(comm.Sendrecv(c, out[:size], peer, 0, in, peer, 0))
						must(comm.WaitAll(comm.Isend(c, out[:size], peer, 1), comm.Irecv(c, in, peer, 1)))
					}
					must(comm.Send(c, out[:8], peer, 2))
					get(comm.Recv(c, in, peer, 2))
					must(comm.Allreduce(c, sum, sum, comm.Sum))
				}
				if c.Rank() == 1 {
					for range rounds + 1 {
						round()
					}
				} else if allocations := testing.AllocsPerRun(rounds, round); allocations != 0 {
					t.Errorf("%v allocations per round", allocations)
				}
			}, opts...)
		})
	}
}

func TestMessageAboveFourGiB(t *testing.T) {
	if !long {
		t.Skip("takes 9 GiB: set COMMOPT_TEST_LONG=1")
	}
	const size, stride = 1<<32 + 1<<20 + 8, 1 << 16
	out, in := make([]byte, size), make([]byte, size)
	all, seed := carriers(), uint64(0)
	for _, name := range []string{"in-process", "tcp-static", "shm-tree"} {
		seed++
		for at := size - 8; at >= 0; at -= stride {
			binary.LittleEndian.PutUint64(out[at:], uint64(at)+seed)
		}
		run(t, suiteRanks, between(func(c *comm.Comm) {
			must(comm.Send(c, out, receiver, 0))
		}, func(c *comm.Comm) {
			equal(get(comm.Probe[byte](c, sender, 0)).Count, size)
			equal(get(comm.Recv(c, in, sender, 0)).Count, size)
			for at := size - 8; at >= 0; at -= stride {
				equal(binary.LittleEndian.Uint64(in[at:]), uint64(at)+seed)
			}
		}), all[name]...)
	}
}
