package exchange

import (
	"math/bits"
	"time"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// A Link carries the messages of one step, to the same step on other ranks.
type Link struct {
	*End
	arc *Arc
	at  protocol.Stamp
}

// NewLink returns one for the latest step, with the tag of the collective calls.
func (end *End) NewLink() Link { return end.LinkOn(end.ArcIn(end.Own, CollectiveTag)) }

// LinkOn is NewLink for an arc.
func (end *End) LinkOn(a *Arc) Link { return Link{end, a, end.Now()} }

// Stamp returns the header that each message has to start with.
func (l Link) Stamp() protocol.Stamp { return l.at }

// Send takes over a message, for a rank that also sends to this one, directly or not.
func (l Link) Send(to int, b *buffer.Buffer) { l.Post(l.arc, Unasked, to, b) }

// Receive waits for what a rank Sends.
func (l Link) Receive(from int) *buffer.Buffer { return l.Await(l.Expect(from)) }

// Expect is the first half of Receive, and has to come before the next step.
func (l Link) Expect(from int) Expected { return l.End.Expect(l.arc, Unasked, from) }

// Await is the second half.
func (l Link) Await(e Expected) *buffer.Buffer { return l.End.Receive(e) }

// SendOneWay is Send for a rank that need not answer, and may have to catch up.
func (l Link) SendOneWay(to int, b *buffer.Buffer) {
	size := len(b.Bytes)
	l.Send(to, b)
	l.Spend(to, size)
}

// ReceiveOneWay is Receive for SendOneWay.
func (l Link) ReceiveOneWay(from int) *buffer.Buffer {
	b := l.Receive(from)
	l.Consume(from, len(b.Bytes))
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
	l.AwaitFence(l.EnterFence(protocol.Verdict{}, ControlTag), why)
	return time.Since(l.began)
}
