package engine

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// A Link carries the messages of a collective call.
type Link = exchange.Link

// link is NewLink for any call but a reduction, whose messages have the same tag.
func (w *World) link() Link {
	w.Reductions.Finish()
	return w.NewLink()
}

// Collective records a call that every rank must make with the same arguments, outside blocks.
func (w *World) Collective(what string, args digest.Digest) Link {
	w.collective(what, args)
	return w.link()
}

// Reduction is Collective for a call that uses no array. It returns the number of its step.
func (w *World) Reduction(what string, args digest.Digest) uint64 {
	w.call(what, args, false)
	return w.Now().Seq
}

// Collective is that of s's world, for a call on s.
func (s *Share) Collective(what string, args ...int) Link {
	return s.world.Collective(what, s.Identity().Ints(args...))
}

// Overwrite is a collective call that changes s, and may read another share of its job.
func (s *Share) Overwrite(what string, from *Share, change func(Link)) {
	s.overwrite(what, s.Identity().With(from.id), func() { change(s.world.link()) })
}

// SameJob reports whether two shares belong to one world.
func (s *Share) SameJob(other *Share) bool { return s.world == other.world }

// SameLayout reports whether two shares have the same indices on every rank.
func (s *Share) SameLayout(other *Share) bool { return s.space.print == other.space.print }

// Barrier returns when every rank has called it.
func (w *World) Barrier() {
	w.collective("Barrier", 0)
	w.AwaitFence(w.EnterFence(protocol.Verdict{}, exchange.ControlTag), "the other ranks to call Barrier")
}

// broadcast returns a copy of one element on every rank.
func (s *Share) broadcast(position int) unsafe.Pointer {
	w := s.world
	w.collective("Get", s.Identity().Ints(position))
	owner, offset := s.Holder(s.Resolved(position))
	var b *buffer.Buffer
	if owner == w.Rank() {
		b = message.Pack(w.Now(), &s.Shard, element.Selection{N: 1, Wide: []int{offset}})
	}
	b = w.link().Spread(owner, b)
	defer b.Release()
	one := s.Type.Make(1)
	s.Type.Decode(one, message.Payload[byte, protocol.Stamp](b))
	return one.First
}

// Note records a collective call that sends its messages by other means.
func (w *World) Note(what string) { w.collective(what, 0) }

// Note is that of d's world, for a package that has only par's face of it.
func (d Domain) Note(what string) { d.World().Note(what) }
