package engine

import (
	"math/bits"
	"time"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// A Link carries the messages of a collective call, to the same call on other ranks.
type Link struct {
	*World
	arc *arc
	at  protocol.Stamp
}

// NewLink returns one for the latest step.
func (w *World) NewLink() Link { return Link{w, w.arcIn(w.own, collectiveTag), w.now()} }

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
	return w.now().Seq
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

// Stamp returns the header that each message has to start with.
func (l Link) Stamp() protocol.Stamp { return l.at }

// Send takes over a message, for a rank that also sends to this one, directly or not.
func (l Link) Send(to int, b *buffer.Buffer) { l.post(l.arc, unasked, to, b) }

// Receive waits for what a rank Sends.
func (l Link) Receive(from int) *buffer.Buffer { return l.Await(l.Expect(from)) }

// Expect is the first half of Receive, and has to come before the next step.
func (l Link) Expect(from int) Expected { return l.expect(l.arc, unasked, from) }

// Await is the second half.
func (l Link) Await(e Expected) *buffer.Buffer { return l.receive(e) }

// SendOneWay is Send for a rank that need not answer, and may have to catch up.
func (l Link) SendOneWay(to int, b *buffer.Buffer) {
	size := len(b.Bytes)
	l.Send(to, b)
	l.spend(to, size)
}

// ReceiveOneWay is Receive for SendOneWay.
func (l Link) ReceiveOneWay(from int) *buffer.Buffer {
	b := l.Receive(from)
	l.consume(from, len(b.Bytes))
	return b
}

// Spread passes the root's message down a binomial tree, and returns it on every rank.
func (l Link) Spread(root int, b *buffer.Buffer) *buffer.Buffer {
	place, reach := (l.rank-root+l.size)%l.size, 1<<bits.Len(uint(l.size))
	if place > 0 {
		reach = place & -place
		b = l.ReceiveOneWay((place - reach + root) % l.size)
	}
	for reach /= 2; reach > 0; reach /= 2 {
		if place+reach < l.size {
			l.SendOneWay((place+reach+root)%l.size, buffer.Clone(b.Bytes))
		}
	}
	return b
}

// Meet returns when every rank has made the call, and says how long this one has run.
func (l Link) Meet(why string) time.Duration {
	l.awaitFence(l.enterFence(protocol.Verdict{}, controlTag), why)
	return time.Since(l.began)
}

// Barrier returns when every rank has called it.
func (w *World) Barrier() {
	w.collective("Barrier", 0)
	w.awaitFence(w.enterFence(protocol.Verdict{}, controlTag), "the other ranks to call Barrier")
}

// broadcast returns a copy of one element on every rank.
func (s *Share) broadcast(position int) unsafe.Pointer {
	w := s.world
	w.collective("Get", s.Identity().Ints(position))
	owner, offset := s.Holder(position)
	var b *buffer.Buffer
	if owner == w.rank {
		b = message.Pack(w.now(), &s.Shard, element.Selection{N: 1, Wide: []int{offset}})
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
