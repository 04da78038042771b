package comm_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
)

const overlapRanks = 3

// A twoBufferCall reads send and writes recv. Each has a block for every rank,
// of which the call uses as much as it needs.
type twoBufferCall func(c *comm.Comm, send, recv []int) error

func twoBufferCalls(block int) map[string]twoBufferCall {
	const root = 1
	next := func(c *comm.Comm, by int) int { return (c.Rank() + by) % c.Size() }
	counts := []int{block, block - 1, block}
	total := overlapRanks*block - 1
	return map[string]twoBufferCall{
		"Sendrecv": func(c *comm.Comm, send, recv []int) error {
			_, err := comm.Sendrecv(c, send, next(c, 1), 0, recv, next(c, 2), 0)
			return err
		},
		"Sendrecv to itself": func(c *comm.Comm, send, recv []int) error {
			_, err := comm.Sendrecv(c, send, c.Rank(), 0, recv, c.Rank(), 0)
			return err
		},
		"Isend and Irecv": func(c *comm.Comm, send, recv []int) error {
			return comm.WaitAll(comm.Isend(c, send, next(c, 1), 0), comm.Irecv(c, recv, next(c, 2), 0))
		},
		"Issend to itself and Recv": func(c *comm.Comm, send, recv []int) error {
			sent := comm.Issend(c, send, c.Rank(), 0)
			_, err := comm.Recv(c, recv, c.Rank(), 0)
			return errors.Join(err, comm.WaitAll(sent))
		},
		"Bcast": func(c *comm.Comm, send, recv []int) error {
			if c.Rank() == root {
				return comm.Bcast(c, send, root)
			}
			return comm.Bcast(c, recv, root)
		},
		"Reduce":    func(c *comm.Comm, send, recv []int) error { return comm.Reduce(c, send, recv, comm.Sum, root) },
		"Allreduce": func(c *comm.Comm, send, recv []int) error { return comm.Allreduce(c, send, recv, comm.Sum) },
		"Scan":      func(c *comm.Comm, send, recv []int) error { return comm.Scan(c, send, recv, comm.Sum) },
		"Exscan":    func(c *comm.Comm, send, recv []int) error { return comm.Exscan(c, send, recv, comm.Sum) },
		"Gather":    func(c *comm.Comm, send, recv []int) error { return comm.Gather(c, send[:block], recv, root) },
		"Gatherv": func(c *comm.Comm, send, recv []int) error {
			return comm.Gatherv(c, send[:counts[c.Rank()]], recv[:total], counts, root)
		},
		"Scatter": func(c *comm.Comm, send, recv []int) error { return comm.Scatter(c, send, recv[:block], root) },
		"Scatterv": func(c *comm.Comm, send, recv []int) error {
			return comm.Scatterv(c, send[:total], counts, recv[:counts[c.Rank()]], root)
		},
		"Allgather": func(c *comm.Comm, send, recv []int) error { return comm.Allgather(c, send[:block], recv) },
		"Allgatherv": func(c *comm.Comm, send, recv []int) error {
			return comm.Allgatherv(c, send[:counts[c.Rank()]], recv[:total], counts)
		},
		"Alltoall": func(c *comm.Comm, send, recv []int) error { return comm.Alltoall(c, send, recv) },
		"Alltoallv": func(c *comm.Comm, send, recv []int) error {
			mine := counts[c.Rank()]
			return comm.Alltoallv(c, send[:total], counts, recv[:overlapRanks*mine], slices.Repeat([]int{mine}, overlapRanks))
		},
	}
}

// Each call must leave memory as it does when send is a copy, and must not harm
// a send that is pending from the same memory.
func TestBuffersMayOverlap(t *testing.T) {
	t.Parallel()
	const pendingTag = 5
	blocks := []int{2, 40, 17_000} // relayed, eager, and long enough to be copied between processes
	names := slices.Sorted(maps.Keys(twoBufferCalls(1)))
	for carrier, opts := range carriers() {
		if !long && !slices.Contains([]string{"in-process", "jitter", "tcp-static", "shm-roomy-static"}, carrier) {
			continue
		}
		t.Run(carrier, func(t *testing.T) {
			run(t, overlapRanks, func(c *comm.Comm) {
				right, left := (c.Rank()+1)%c.Size(), (c.Rank()+2)%c.Size()
				for _, block := range blocks {
					size, calls := overlapRanks*block, twoBufferCalls(block)
					fill := func(rank int) []int {
						memory := make([]int, size+2*block)
						for i := range memory {
							memory[i] = i<<8 + rank
						}
						return memory
					}
					mine, theirs := fill(c.Rank()), fill(left)
					want, got, passed := slices.Clone(mine), slices.Clone(mine), slices.Clone(mine)
					for _, name := range names {
						if !long && block > 1000 && !slices.Contains([]string{"Sendrecv", "Isend and Irecv", "Alltoall"}, name) {
							continue
						}
						for i, at := range []int{block, block, block, block + 1, block - 1, 0, 2 * block} {
							copy(want, mine)
							copy(got, mine)
							must(calls[name](c, mine[block:][:size], want[at:][:size]))

							var sent, received *comm.Request
							if i == 1 { // the pending send is accepted at once
								received = comm.Irecv(c, passed, left, pendingTag)
								must(c.Barrier())
							}
							if i == 1 || i == 2 {
								sent = comm.Issend(c, got, right, pendingTag)
							}
							must(calls[name](c, got[block:][:size], got[at:][:size]))
							if i == 2 { // or only after the call
								must(c.Barrier())
								received = comm.Irecv(c, passed, left, pendingTag)
							}
							must(comm.WaitAll(sent, received))
							if !slices.Equal(got, want) || sent != nil && !slices.Equal(passed, theirs) {
								panic(fmt.Sprintf("%s of blocks of %d, case %d: the data changed", name, block, i))
							}
						}
					}
				}
			}, opts...)
		})
	}
}

// Only rank 1 is at fault, and it ignores the error. The others must not wait for it.
func TestBufferOfAPendingReceiveEndsTheJob(t *testing.T) {
	t.Parallel()
	calls := twoBufferCalls(2)
	for name, send := range map[string]func(*comm.Comm, []int, int, int) error{
		"Send": comm.Send[int], "Ssend": comm.Ssend[int], "Bsend": comm.Bsend[int], "Rsend": comm.Rsend[int],
	} {
		calls[name] = func(c *comm.Comm, data, _ []int) error { return send(c, data, 0, 0) }
	}
	onlyRead := []string{"Send", "Ssend", "Bsend", "Rsend", "Bcast"}
	for name, call := range calls {
		for pending := range 2 {
			if pending == 1 && slices.Contains(onlyRead, name) {
				continue
			}
			err := try(overlapRanks, func(c *comm.Comm) {
				buffers := [2][]int{make([]int, 6), make([]int, 6)}
				if c.Rank() != 1 {
					_, _ = comm.Recv[int](c, nil, 1, 8)
					return
				}
				must(comm.Send(c, []int{1}, 1, 7)) // it makes no difference that the message has come
				comm.Irecv(c, buffers[pending][:1], 1, 7)
				_ = call(c, buffers[0], buffers[1])
			})
			if wantFailure(t, err, "rank 1: ", "overlap_test.go:", "Irecv from rank 1, tag 7"); !errors.Is(err, comm.ErrOverlap) {
				t.Errorf("%s: %v is not ErrOverlap", name, err)
			}
		}
	}
}

func TestNeighboursOfAPendingReceiveAreFree(t *testing.T) {
	t.Parallel()
	run(t, 1, func(c *comm.Comm) {
		row := []int{1, 0, 0, 4}
		first, second := comm.Irecv(c, row[1:2], 0, 0), comm.Irecv(c, row[2:3], 0, 0)
		must(comm.Allreduce(c, row[2:2], row[2:2], comm.Sum))
		must(comm.Send(c, row[3:], 0, 0))
		get(first.Wait())
		must(comm.Send(c, row[1:2], 0, 0))
		get(second.Wait())
		equal(row, []int{1, 4, 4, 4})
	})
}
