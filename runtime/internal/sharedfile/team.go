package sharedfile

import (
	"slices"

	"github.com/commopt/commopt/runtime/comm"
)

// A team is the ranks that write a file. One of a single rank sends nothing.
type team struct {
	comm       *comm.Comm
	rank, size int
	agree      func(error) error
	out, in    []byte // trade's
}

func newTeam(c *comm.Comm, agree func(error) error) team {
	if c == nil {
		return team{size: 1, agree: agree}
	}
	return team{comm: c, rank: c.Rank(), size: c.Size(), agree: agree}
}

func (t *team) greatest(own int) (int, error) {
	if t.size == 1 {
		return own, nil
	}
	all := []int{own}
	err := comm.Allreduce(t.comm, all, all, comm.Max)
	return all[0], err
}

// broadcast returns rank 0's text. The others pass none.
func (t *team) broadcast(text string) (string, error) {
	length, err := t.greatest(len(text))
	if err != nil || t.size == 1 {
		return text, err
	}
	bytes := make([]byte, length)
	copy(bytes, text)
	err = comm.Bcast(t.comm, bytes, 0)
	return string(bytes), err
}

// gather returns all ranks' extents, in order of rank.
func (t *team) gather(own []extent) ([]extent, error) {
	if t.size == 1 {
		return own, nil
	}
	counts, total := make([]int, t.size), 0
	if err := comm.Allgather(t.comm, []int{len(own)}, counts); err != nil {
		return nil, err
	}
	for _, n := range counts {
		total += n
	}
	all := make([]extent, total)
	return all, comm.Allgatherv(t.comm, own, all, counts)
}

// trade sends each rank its fragments, and returns those that are coming, which last until the next call.
func (t *team) trade(leaving [][]fragment, coming []extent) ([]fragment, error) {
	if t.size == 1 {
		return nil, nil
	}
	outCounts, inCounts, total := make([]int, t.size), make([]int, t.size), 0
	t.out = t.out[:0]
	for rank, fragments := range leaving {
		for _, h := range fragments {
			t.out = append(t.out, h.data...)
			outCounts[rank] += len(h.data)
		}
	}
	for _, e := range coming {
		inCounts[e.rank] += e.bytes
		total += e.bytes
	}
	t.in = slices.Grow(t.in[:0], total)[:total]
	received, rest := make([]fragment, len(coming)), t.in
	for k, e := range coming {
		received[k], rest = fragment{e.at, rest[:e.bytes]}, rest[e.bytes:]
	}
	return received, comm.Alltoallv(t.comm, t.out, outCounts, t.in, inCounts)
}
