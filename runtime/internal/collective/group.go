package collective

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// A group is a partition.Group within one collective call.
type group struct{ engine.Link }

// Exchange is that of a partition.Group.
func (g group) Exchange(out [][]byte) (in [][]byte) { return deliver(g, out) }

// deliver gives each rank its part of out, and returns the part that each has for this one.
func deliver[T any](g group, out [][]T) (in [][]T) {
	// Bruck's all-to-all tells each rank who has something for it: the flag for the rank that is d ahead goes there in powers of two.
	rank, size := g.Rank(), g.Size()
	flags, arrived := make([]bool, size), make([]bool, size)
	for d := range flags {
		flags[d] = len(out[(rank+d)%size]) > 0
	}
	for bit := 1; bit < size; bit *= 2 {
		sendValues(g.Link, (rank+bit)%size, flags)
		receiveValues(g.Link, (rank-bit+size)%size, arrived)
		for d := range flags {
			if d&bit != 0 {
				flags[d] = arrived[d]
			}
		}
	}
	in = make([][]T, size)
	for d := 1; d < size; d++ {
		if to := (rank + d) % size; len(out[to]) > 0 {
			b, payload := message.New[T](g.Stamp(), len(out[to]))
			copy(payload, out[to])
			g.SendOneWay(to, b)
		}
	}
	for d, sent := range flags {
		if from := (rank - d + size) % size; d == 0 {
			in[rank] = out[rank]
		} else if sent {
			b := g.ReceiveOneWay(from)
			in[from] = slices.Clone(message.Payload[T, protocol.Stamp](b))
			b.Release()
		}
	}
	return in
}

// Combine is that of a partition.Group.
func (g group) Combine(values []int64, op func(a, b int64) int64) {
	AllReduce(g.Link, values, func(own, theirs []int64) []int64 {
		for k, v := range theirs[:len(own)] {
			own[k] = op(own[k], v)
		}
		return own
	})
}
