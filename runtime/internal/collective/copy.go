package collective

import (
	"errors"
	"fmt"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// Copy sets every element of an array, or row of a Lists, to that of another, of any layout.
func Copy(to, from *engine.Share) {
	if !to.SameJob(from) {
		panic(errors.New("par: Copy needs two arrays of one job"))
	}
	if to.Size != from.Size {
		panic(fmt.Errorf("par: Copy needs arrays of one shape, not %s and %s", to.Format(to.Size), from.Format(from.Size)))
	}
	to.Overwrite("Copy", from, func(l engine.Link) {
		if to.Type.Row == nil && to.SameLayout(from) {
			to.Type.Copy(to.Data, 0, from.Data, 0, from.Data.N)
		} else {
			Redistribute(l, &to.Shard, &from.Shard)
		}
	})
}

// Regular returns s or, if that is laid out by owner, a copy of it in contiguous shares.
func Regular(s *engine.Share) *engine.Share {
	if s.Listed() == nil {
		return s
	}
	return inBlocks(s)
}

func inBlocks(s *engine.Share) *engine.Share {
	regular := s.NewLike(s.Domain().World().Dealt(layout.Deal{N: s.Len()}))
	Copy(regular, s)
	return regular
}

// copyEach is Redistribute for rows, and for layouts by owner. Those have one dimension, and each rank has its indices in order.
func copyEach(l engine.Link, to, from *element.Shard) {
	// byPeer returns the offsets of a shard's elements, by their owners in another layout.
	byPeer := func(own, other *layout.Layout) [][]int {
		lists, there := make([][]int, l.Size()), make([]int, own.Share())
		for offset := range there {
			there[offset] = other.Position(0, 0, own.Axes[2].Global(own.Rank, offset))
		}
		other.Resolve(there)
		for offset, position := range there {
			peer, _ := other.Holder(position)
			lists[peer] = append(lists[peer], offset)
		}
		return lists
	}
	sent, received := byPeer(from.Layout, to.Layout), byPeer(to.Layout, from.Layout)
	var kept *buffer.Buffer
	for peer, offsets := range sent {
		if len(offsets) == 0 {
			continue
		} else if b := message.Pack(l.Stamp(), from, element.Selection{N: len(offsets), Wide: offsets}); peer == l.Rank() {
			kept = b
		} else {
			l.SendOneWay(peer, b)
		}
	}
	for peer, offsets := range received {
		b, values := kept, to.Type.Make(len(offsets))
		if len(offsets) == 0 {
			continue
		} else if peer != l.Rank() {
			b = l.ReceiveOneWay(peer)
		}
		to.Type.Decode(values, b.Bytes[message.StampSize:])
		b.Release()
		for k, offset := range offsets {
			to.Type.Copy(to.Data, offset, values, k, 1)
		}
	}
}

// Redistribute copies the elements of a shard of an array to one with another layout, in one exchange.
func Redistribute(l engine.Link, to, from *element.Shard) {
	if to.Type.Row != nil || to.Listed() != nil || from.Listed() != nil {
		copyEach(l, to, from)
		return
	}
	header := message.StampSize
	messages := schedule.PackFor(to, from, header)
	for peer, b := range messages {
		if b != nil {
			l.SendOneWay(peer, message.Stamped(b, l.Stamp()))
		}
	}
	clear(messages)
	for peer, n := range schedule.Overlaps(to.Layout, from.Layout) {
		if n > 0 {
			messages[peer] = l.ReceiveOneWay(peer)
		}
	}
	schedule.UnpackFrom(to, from.Layout, messages, header)
}
