package comm

import (
	"cmp"
	"math/bits"

	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/number"
)

// A Number can be added and multiplied.
type Number interface{ number.Number }

// Sum is an operator for Reduce, Allreduce, Scan and Exscan.
func Sum[T Number](a, b T) T { return a + b }

// Product is an operator for Reduce, Allreduce, Scan and Exscan.
func Product[T Number](a, b T) T { return a * b }

// Min is an operator for Reduce, Allreduce, Scan and Exscan.
func Min[T cmp.Ordered](a, b T) T { return min(a, b) }

// Max is an operator for Reduce, Allreduce, Scan and Exscan.
func Max[T cmp.Ordered](a, b T) T { return max(a, b) }

// halvingBytes is the size from which Allreduce splits its vector, which takes
// twice the steps but shares out the data and the arithmetic.
const halvingBytes = 16 << 10

// A reduction combines vectors in a tree that depends on the number of ranks
// alone. The first ranks fold in pairs, which leaves a power of two of virtual ranks,
// and neighbouring runs of virtual ranks are then combined.
type reduction[T any] struct {
	collective
	op     func(a, b T) T
	vranks int
	folded int // the virtual ranks that stand for two ranks
	buffer *node.Buffer
	theirs []T // in buffer
}

func (r *reduction[T]) begin(c *Comm, kind collectiveKind, send []T, op func(a, b T) T) {
	elements, err := typeOf[T]()
	r.init(c, kind, elements, err)
	r.op = op
	r.vranks = 1 << (bits.Len(uint(c.size)) - 1)
	r.folded = c.size - r.vranks
	if r.err == nil {
		r.buffer = node.NewBuffer(len(send) * r.elements.Size())
		r.theirs = elementsIn[T](r.buffer.Bytes)
	}
}

func (r *reduction[T]) end() error {
	r.release(r.buffer)
	return r.err
}

func (r *reduction[T]) rankAt(vrank int) int { return vrank + min(vrank, r.folded) }

// combine merges a peer's vector into mine, the lower rank's on the left.
func (r *reduction[T]) combine(mine, theirs []T, peer int) {
	if r.err != nil {
		return
	}
	left, right, op := mine, theirs[:len(mine)], r.op
	if peer < r.rank {
		left, right = right, left
	}
	for i := range mine {
		mine[i] = op(left[i], right[i])
	}
}

func (r *reduction[T]) absorb(mine []T, peer int) {
	r.receive(bytesOf(r.theirs), peer)
	r.combine(mine, r.theirs, peer)
}

// fold returns this rank's virtual rank, or -1 if it has left its vector with the rank before.
func (r *reduction[T]) fold(mine []T) (vrank int) {
	switch {
	case r.rank >= 2*r.folded:
		return r.rank - r.folded
	case r.rank%2 == 1:
		r.send(bytesOf(mine), r.rank-1)
		return -1
	}
	r.absorb(mine, r.rank+1)
	return r.rank / 2
}

// Reduce combines the ranks' send, element by element, into root's recv; the
// others' recv is not used.
//
// op must be associative. Its operands are always in rank order, so it need not
// commute, and they are grouped by the number of ranks alone, so floating-point
// results repeat from run to run.
func Reduce[T any](c *Comm, send, recv []T, op func(a, b T) T, root int) error {
	var r reduction[T]
	r.begin(c, reduceKind, send, op)
	if r.checkRoot(root); c.rank == root {
		r.checkLength("recv", len(recv), len(send))
	} else {
		recv = nil
	}
	if r.reclaim(bytesOf(send), bytesOf(recv)); r.err != nil {
		return r.err
	}
	partial := node.NewBuffer(len(r.buffer.Bytes))
	mine := elementsIn[T](partial.Bytes)
	copy(mine, send)
	for vrank, bit := r.fold(mine), 1; vrank >= 0 && bit < r.vranks; bit *= 2 {
		if vrank&bit != 0 {
			r.send(partial.Bytes, r.rankAt(vrank-bit))
			break
		}
		r.absorb(mine, r.rankAt(vrank+bit))
	}
	switch {
	case c.rank == 0 && root == 0:
		copy(recv, mine)
	case c.rank == 0:
		r.send(partial.Bytes, root)
	case c.rank == root:
		r.receive(bytesOf(recv), 0)
	}
	r.release(partial)
	return r.end()
}

// Allreduce is a Reduce to every rank. All get the same bits as Reduce gives.
//
// From 16 KiB on it takes 2 log N steps, to share out the work. A floating-point result may change
// with the number of ranks, unlike that of a reducer of package par.
func Allreduce[T any](c *Comm, send, recv []T, op func(a, b T) T) error {
	var r reduction[T]
	r.begin(c, allreduceKind, send, op)
	r.checkLength("recv", len(recv), len(send))
	if r.reclaim(bytesOf(send), bytesOf(recv)); r.err != nil {
		return r.err
	}
	copy(recv, send)
	vrank := r.fold(recv)
	if vrank < 0 {
		r.receive(bytesOf(recv), c.rank-1)
		return r.end()
	}
	r.spread(recv, vrank, 1)
	if vrank < r.folded {
		r.send(bytesOf(recv), c.rank+1)
	}
	return r.end()
}

// spread completes mine on all virtual ranks, of which those that differ only below
// bit are already combined.
func (r *reduction[T]) spread(mine []T, vrank, bit int) {
	if bit == r.vranks {
		return
	}
	peer := r.rankAt(vrank ^ bit)
	kept, given := mine, mine
	halve := len(mine)*r.elements.Size() >= halvingBytes
	if halve {
		if kept, given = mine[:len(mine)/2], mine[len(mine)/2:]; vrank&bit != 0 {
			kept, given = given, kept
		}
	}
	r.exchange(bytesOf(given), peer, bytesOf(r.theirs[:len(kept)]), peer)
	r.combine(kept, r.theirs, peer)
	r.spread(kept, vrank, 2*bit)
	if halve {
		r.exchange(bytesOf(kept), peer, bytesOf(given), peer)
	}
}

// Scan gives each rank the Reduce of the ranks up to and including itself.
func Scan[T any](c *Comm, send, recv []T, op func(a, b T) T) error {
	return scan(c, send, recv, op, true)
}

// Exscan gives each rank the Reduce of the ranks before it. It leaves rank 0's
// recv as it was, which is where to put op's identity.
func Exscan[T any](c *Comm, send, recv []T, op func(a, b T) T) error {
	return scan(c, send, recv, op, false)
}

func scan[T any](c *Comm, send, recv []T, op func(a, b T) T, inclusive bool) error {
	var r reduction[T]
	r.begin(c, scanKind, send, op)
	r.checkLength("recv", len(recv), len(send))
	if r.reclaim(bytesOf(send), bytesOf(recv)); r.err != nil {
		return r.err
	}
	// After each step, run combines the ranks that differ from this one only below the next bit.
	partial := node.NewBuffer(len(r.buffer.Bytes))
	run := elementsIn[T](partial.Bytes)
	copy(run, send)
	started := inclusive
	if inclusive {
		copy(recv, send)
	}
	for bit := 1; bit < c.size && r.err == nil; bit *= 2 {
		peer := c.rank ^ bit
		if peer >= c.size {
			continue
		}
		r.exchange(partial.Bytes, peer, r.buffer.Bytes, peer)
		r.combine(run, r.theirs, peer)
		if peer < c.rank && started {
			r.combine(recv, r.theirs, peer)
		} else if peer < c.rank {
			copy(recv, r.theirs)
			started = true
		}
	}
	r.release(partial)
	return r.end()
}
