package engine

import (
	"math/bits"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/number"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

func (w *World) collectiveArc() *arc { return w.arcIn(w.own, collectiveTag) }

func sendValues[T any](w *World, to int, parts ...[]T) {
	n := 0
	for _, part := range parts {
		n += len(part)
	}
	b, values := message.New[T](w.now(), n)
	for _, part := range parts {
		values = values[copy(values, part):]
	}
	w.post(w.collectiveArc(), unasked, to, b)
}

func receiveValues[T any](w *World, from int, parts ...[]T) {
	b := w.receive(w.expect(w.collectiveArc(), unasked, from))
	rest := b.Bytes[message.StampSize:]
	for _, part := range parts {
		rest = rest[copy(part, element.ValuesIn[T](rest, len(part)))*element.SizeOf[T]():]
	}
	b.Release()
}

// spread passes the root's message down a binomial tree, and returns it on every rank.
func (w *World) spread(root int, b *buffer.Buffer) *buffer.Buffer {
	place, reach := (w.rank-root+w.size)%w.size, 1<<bits.Len(uint(w.size))
	if place > 0 {
		reach = place & -place
		parent := (place - reach + root) % w.size
		b = w.receive(w.expect(w.collectiveArc(), unasked, parent))
		w.consume(parent, len(b.Bytes))
	}
	for reach /= 2; reach > 0; reach /= 2 {
		if place+reach < w.size {
			child := (place + reach + root) % w.size
			w.post(w.collectiveArc(), unasked, child, buffer.Clone(b.Bytes))
			w.spend(child, len(b.Bytes))
		}
	}
	return b
}

// broadcast returns a copy of one element on every rank.
func (s *Share) broadcast(position int) unsafe.Pointer {
	w := s.world
	w.collective("Get", s.print().Ints(position))
	owner, offset := s.Holder(position)
	var b *buffer.Buffer
	if owner == w.rank {
		b = message.Pack(w.now(), &s.Shard, element.Selection{N: 1, Wide: []int{offset}})
	}
	b = w.spread(owner, b)
	defer b.Release()
	one := s.Type.Make(1)
	s.Type.Decode(one, message.Payload[byte, protocol.Stamp](b))
	return one.First
}

// GatherAll returns the whole array, row-major, on every rank.
func (s *Share) GatherAll() element.Items {
	w, t := s.world, s.Type
	w.collective("Gather", s.print())
	bases, byRank := s.Bases(), t.Make(s.Len())
	t.Copy(byRank, s.Base, s.Data, 0, s.Data.N)
	between := func(first, end int) []byte { return t.Bytes(t.Cut(byRank, bases[first], bases[end])) }
	// shares returns those of n ranks from first on, which may wrap around.
	shares := func(first, n int) [][]byte {
		if first+n <= w.size {
			return [][]byte{between(first, first+n)}
		}
		return [][]byte{between(first, w.size), between(0, first+n-w.size)}
	}
	for held := 1; held < w.size; held *= 2 {
		n, from := min(held, w.size-held), (w.rank+held)%w.size
		sendValues(w, (w.rank-held+w.size)%w.size, shares(w.rank, n)...)
		receiveValues(w, from, shares(from, n)...)
	}
	if w.size == 1 || s.Dims == 1 && s.Contiguous() {
		return byRank
	}
	whole := t.Make(byRank.N)
	for rank := range w.size {
		for _, r := range s.Runs(nil, rank, s.Whole()) {
			t.Space(whole, r.Flat, r.Step, t.From(byRank, bases[rank]+r.Offset), r.N)
		}
	}
	return whole
}

// Scan replaces each element by the sum of those before it, and returns the sum of all.
func Scan[T number.Integer](a *Store[T]) (total T) {
	s := &a.Share
	data := element.As[T](s.Data)
	s.overwrite("Scan", s.print(), func() {
		// In each lap of the deal a rank holds one block.
		w, block, laps := s.world, max(len(data), 1), 1
		if cycle := s.Axes[2].Cycle; cycle > 0 {
			block, laps = cycle, ((s.Len()+cycle-1)/cycle+w.size-1)/w.size
		}
		own := make([]T, laps)
		for k, v := range data {
			own[k/block] += v
		}
		upTo, totals := scanRanks(w, own)
		for lap := range laps {
			sum := total + upTo[lap] - own[lap]
			for k := lap * block; k < min((lap+1)*block, len(data)); k++ {
				data[k], sum = sum, sum+data[k]
			}
			total += totals[lap]
		}
	})
	return total
}

// scanRanks returns the element-wise sums of own over the ranks up to this one, and over all.
func scanRanks[T number.Integer](w *World, own []T) (upTo, totals []T) {
	upTo, totals = append(upTo, own...), make([]T, len(own))
	for distance := 1; distance < w.size; distance *= 2 {
		if w.rank+distance < w.size {
			sendValues(w, w.rank+distance, upTo)
		}
		if w.rank >= distance {
			receiveValues(w, w.rank-distance, totals)
			for k, v := range totals {
				upTo[k] += v
			}
		}
	}
	var b *buffer.Buffer
	if w.rank == w.size-1 {
		var values []T
		b, values = message.New[T](w.now(), len(upTo))
		copy(values, upTo)
	}
	b = w.spread(w.size-1, b)
	copy(totals, message.Payload[T, protocol.Stamp](b))
	b.Release()
	return upTo, totals
}
