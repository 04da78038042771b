// Package match owns the pairing of messages with receives. It is a state
// machine with no I/O and no locks, and every step takes constant time.
//
// A receive has one of four shapes of pattern: exact, any source, any tag, or
// both. A waiting receive stands in the queue of its own pattern, so a message
// compares the heads of at most four queues. A waiting message stands in the
// queues of all four patterns that fit it, so a receive looks at one head.
// Queues are in order of arrival, which is why nothing overtakes.
package match

import "iter"

// Any is the wildcard for a pattern's Source or Tag.
const Any = -1

// An Envelope is all that matching knows of a message. With wildcards, it is
// the pattern of a receive.
type Envelope struct {
	Context     uint64
	Source, Tag int32
}

const (
	anySource = 1 << iota
	anyTag
	shapes
)

func (e Envelope) shape() (shape int) {
	if e.Source == Any {
		shape |= anySource
	}
	if e.Tag == Any {
		shape |= anyTag
	}
	return shape
}

func (e Envelope) widen(shape int) Envelope {
	if shape&anySource != 0 {
		e.Source = Any
	}
	if shape&anyTag != 0 {
		e.Tag = Any
	}
	return e
}

// A Message is the matcher's record of a waiting message. The caller provides
// it, and may reuse it once it has been taken.
type Message[M any] struct {
	Value M
	links [shapes]link[Message[M]]
}

// A Receive is the same for a waiting receive.
type Receive[R any] struct {
	Value R
	order uint64
	link  link[Receive[R]]
}

// A Matcher holds the messages and the receives that wait for each other.
// The zero value is empty.
type Matcher[M, R any] struct {
	messages table[Message[M]]
	depth    int

	receives table[Receive[R]]
	byShape  [shapes]int
	posted   uint64
}

// TakeReceive removes and returns the earliest receive that fits a message, or nil.
func (m *Matcher[M, R]) TakeReceive(message Envelope) *Receive[R] {
	var first *Receive[R]
	var firstShape int
	for shape := range shapes {
		if m.byShape[shape] == 0 {
			continue
		}
		if r := m.receives.oldest(message.widen(shape)); r != nil && (first == nil || r.order < first.order) {
			first, firstShape = r, shape
		}
	}
	if first != nil {
		m.receives.remove(&first.link)
		m.byShape[firstShape]--
	}
	return first
}

// AddMessage queues a message for which TakeReceive found nothing.
func (m *Matcher[M, R]) AddMessage(envelope Envelope, message *Message[M]) {
	for shape := range shapes {
		m.messages.push(envelope.widen(shape), &message.links[shape], message)
	}
	m.depth++
}

// PeekMessage returns the earliest message that fits a pattern, or nil.
func (m *Matcher[M, R]) PeekMessage(pattern Envelope) *Message[M] {
	return m.messages.oldest(pattern)
}

// TakeMessage removes and returns the earliest message that fits a pattern, or nil.
func (m *Matcher[M, R]) TakeMessage(pattern Envelope) *Message[M] {
	message := m.messages.oldest(pattern)
	if message != nil {
		for shape := range shapes {
			m.messages.remove(&message.links[shape])
		}
		m.depth--
	}
	return message
}

// AddReceive queues a receive for which TakeMessage found nothing.
func (m *Matcher[M, R]) AddReceive(pattern Envelope, r *Receive[R]) {
	m.posted++
	r.order = m.posted
	m.receives.push(pattern, &r.link, r)
	m.byShape[pattern.shape()]++
}

// WouldBeFirst reports whether a new receive would find no message waiting for
// it, and no other receive waiting at all.
func (m *Matcher[M, R]) WouldBeFirst(pattern Envelope) bool {
	return m.receives.queues == 0 && (m.depth == 0 || m.PeekMessage(pattern) == nil)
}

// Fits reports whether a receive with this pattern can take a message.
func (e Envelope) Fits(message Envelope) bool { return e == message.widen(e.shape()) }

// Depth returns the number of waiting messages.
func (m *Matcher[M, R]) Depth() int { return m.depth }

// Messages visits the waiting messages, each context's in order of arrival.
func (m *Matcher[M, R]) Messages() iter.Seq[M] {
	return func(yield func(M) bool) {
		for _, q := range m.messages.buckets {
			for ; q != nil; q = q.chain {
				if q.pattern.shape() != anySource|anyTag {
					continue
				}
				for l := q.head; l != nil; l = l.next {
					if !yield(l.item.Value) {
						return
					}
				}
			}
		}
	}
}
