package collective

import (
	"math/bits"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// AllReduce merges the values of all ranks, by recursive doubling. Each rank meets the
// others' values in an order of its own. merge may change own, and must not keep theirs.
func AllReduce[T any](l engine.Link, own []T, merge func(own, theirs []T) []T) []T {
	receive := func(from int, take func(own, theirs []T) []T) {
		b := l.Receive(from)
		own = take(own, message.Payload[T, protocol.Stamp](b))
		b.Release()
	}
	rank, core := l.Rank(), 1<<(bits.Len(uint(l.Size()))-1)
	if rank >= core {
		sendValues(l, rank-core, own)
		receive(rank-core, func(own, all []T) []T { return append(own[:0], all...) })
		return own
	}
	if rank+core < l.Size() {
		receive(rank+core, merge)
	}
	for bit := 1; bit < core; bit *= 2 {
		sendValues(l, rank^bit, own)
		receive(rank^bit, merge)
	}
	if rank+core < l.Size() {
		sendValues(l, rank+core, own)
	}
	return own
}

// AllSum replaces own by its element-wise sum over the ranks, and returns it.
func AllSum[T int | uint32](l engine.Link, own []T) []T {
	return AllReduce(l, own, func(own, theirs []T) []T {
		for k, v := range theirs[:len(own)] {
			own[k] += v
		}
		return own
	})
}

// PrefixSum returns the element-wise sums of own over the ranks up to this one, and over all.
func PrefixSum(l engine.Link, own []int) (upTo, totals []int) { return scanRanks(l, own) }

// pieceHeader is that of a message of AllToAll.
type pieceHeader struct {
	protocol.Stamp
	more uint64
}

// AllToAll carries a stream from every rank to every rank, itself included. The streams go in
// pieces, so that only a few megabytes are under way. fill appends the next piece of one to an empty
// slice, and should keep to its capacity. take gets each stream's pieces in order, aligned for any number.
func AllToAll(l engine.Link, fill func(to int, piece []byte) (filled []byte, more bool), take func(from int, piece []byte)) {
	header, room := element.SizeOf[pieceHeader](), min(max(4<<20/l.Size(), 16<<10), 128<<10)
	pack := func(to int) (_ *buffer.Buffer, more bool) {
		b := buffer.New(header + room)
		piece, more := fill(to, b.Bytes[header:header:header+room])
		if len(piece) > room {
			b.Release()
			b = buffer.New(header + len(piece))
			copy(b.Bytes[header:], piece)
		}
		b.Bytes = b.Bytes[:header+len(piece)]
		if *message.Header[pieceHeader](b) = (pieceHeader{Stamp: l.Stamp()}); more {
			message.Header[pieceHeader](b).more = 1
		}
		return b, more
	}
	unpack := func(from int, b *buffer.Buffer) (more bool) {
		defer b.Release()
		take(from, b.Bytes[header:])
		return message.Header[pieceHeader](b).more != 0
	}
	// A round sends a piece of each stream before it waits for any. So the rank
	// that is furthest behind never waits for a credit, and none waits for ever.
	sent, received := make([]bool, l.Size()), make([]bool, l.Size())
	for busy := true; busy; {
		busy = false
		for distance := 1; distance <= l.Size(); distance++ {
			if to := (l.Rank() + distance) % l.Size(); !sent[to] {
				b, more := pack(to)
				if sent[to], busy = !more, busy || more; to == l.Rank() {
					unpack(to, b)
				} else {
					l.SendOneWay(to, b)
				}
			}
		}
		for distance := 1; distance < l.Size(); distance++ {
			if from := (l.Rank() - distance + l.Size()) % l.Size(); !received[from] {
				more := unpack(from, l.ReceiveOneWay(from))
				received[from], busy = !more, busy || more
			}
		}
	}
}
