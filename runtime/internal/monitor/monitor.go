// Package monitor owns what a rank's body and its handler share of the protocol, behind one lock.
//
// Its methods neither send nor wait. Those that are events return the actions for their caller
// to perform, once the lock is free. An array is whatever its creator says, and comes back in those actions.
package monitor

import (
	"sync"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// A Name is that of an arc.
type Name struct {
	Context node.Context
	Tag     int
}

// An Inbound is a peer's request, or its updates to one array.
type Inbound struct {
	From   int
	Arc    Name
	Buffer *buffer.Buffer
}

// Actions are what the caller of an event has to do.
type Actions = protocol.Actions[any, Inbound]

// An Array is the version of one, and the lease of its readers.
type Array = protocol.Array[any]

// A Step is kept for the report of a disagreement.
type Step struct {
	What     string
	Position string     // of the block, if it is in one
	Callers  [7]uintptr // otherwise
	Depth    int
}

func (s *Step) String() string {
	position := s.Position
	if s.Depth > 0 {
		position, _ = callsite.At(s.Callers[:s.Depth]).Entry()
	}
	if position == "" {
		return s.What
	}
	return s.What + " at " + position
}

// A Monitor is one rank's.
type Monitor struct {
	ofBody, ofHandler Actions

	mu      sync.Mutex
	machine any                       // see machineOf
	steps   [protocol.Remembered]Step // by their numbers, in a ring
}

// Init readies m.
func (m *Monitor) Init(rank, size int) { m.machine = protocol.New[any, Inbound](rank, size) }

// machineOf hides the machine's type. Go compiles the methods of a generic type again in
// every package that can reach it through fields or methods, as all users' packages would.
func machineOf(m *Monitor) *protocol.Machine[any, Inbound] {
	return m.machine.(*protocol.Machine[any, Inbound])
}

// What is the body's own in the machine needs no lock.

// Now returns the stamp of the body's latest step.
func (m *Monitor) Now() protocol.Stamp { return machineOf(m).Now() }

// NextFence returns the number of the one that the body will enter next.
func (m *Monitor) NextFence() uint64 { return machineOf(m).NextFence() }

// Unfenced reports whether some lease waits for that.
func (m *Monitor) Unfenced() bool { return machineOf(m).Unfenced() }

// Grant has that fence end a lease.
func (m *Monitor) Grant(l *protocol.Lease) { machineOf(m).Grant(l) }

// The handler's events.

// Arrive takes a message with an envelope, and releases it unless an action will need it.
func (m *Monitor) Arrive(name Name, from int, b *buffer.Buffer) *Actions {
	e, out := *message.EnvelopeOf(b), &m.ofHandler
	if e.Kind != message.Request && e.Kind != message.Updates {
		defer b.Release()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch e.Kind {
	case message.Request:
		machineOf(m).Request(out, protocol.Request[Inbound]{
			From: from, At: e.Stamp, Array: e.Array, Version: e.Version, Message: Inbound{from, name, b},
		})
	case message.Updates:
		machineOf(m).Updates(out, from, e.Stamp, e.Serial, Inbound{from, name, b})
	case message.FenceUp:
		machineOf(m).FenceUp(out, protocol.Arrival{From: from, At: e.Stamp, Fence: e.Serial, Tag: name.Tag, Verdict: message.Verdict(b)})
	case message.FenceDown:
		machineOf(m).FenceDown(out, e.Serial, name.Tag, message.Verdict(b))
	case message.Credit:
		machineOf(m).Credit(out, from)
	}
	return out
}

// Replied counts a reply that a fence has waited for.
func (m *Monitor) Replied(notice int) *Actions { return m.replied(&m.ofHandler, notice, 1) }

// RepliedEarly is the body's event for replies that came before it could ask for a notice.
func (m *Monitor) RepliedEarly(notice, n int) *Actions { return m.replied(&m.ofBody, notice, n) }

func (m *Monitor) replied(out *Actions, notice, n int) *Actions {
	m.mu.Lock()
	defer m.mu.Unlock()
	machineOf(m).Replied(out, notice, n)
	return out
}

// The body's events.

// Step records one.
func (m *Monitor) Step(s *Step, args digest.Digest) *Actions {
	m.mu.Lock()
	defer m.mu.Unlock()
	machineOf(m).Step(&m.ofBody, args)
	m.steps[m.Now().Seq%protocol.Remembered] = *s
	return &m.ofBody
}

// Create adds an array.
func (m *Monitor) Create(id uint64, state *Array, array any) *Actions {
	m.mu.Lock()
	defer m.mu.Unlock()
	machineOf(m).Create(&m.ofBody, id, state, array)
	return &m.ofBody
}

// Publish makes the next version of an array.
func (m *Monitor) Publish(state *Array) *Actions {
	m.mu.Lock()
	defer m.mu.Unlock()
	machineOf(m).Publish(&m.ofBody, state)
	return &m.ofBody
}

// Enter enters a fence, once some missing replies have come.
func (m *Monitor) Enter(v protocol.Verdict, tag, missing int) (protocol.Ticket, *Actions) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).Enter(&m.ofBody, v, tag, missing), &m.ofBody
}

// Spend counts a message that is sent one way, and reports whether the body has to wait for credit.
func (m *Monitor) Spend(peer, bytes int) (wait bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).Spend(peer, bytes)
}

// Consume counts one that has come one way.
func (m *Monitor) Consume(peer, bytes int) *Actions {
	m.mu.Lock()
	defer m.mu.Unlock()
	machineOf(m).Consume(&m.ofBody, peer, bytes)
	return &m.ofBody
}

// Collect visits the arrays with some ids, and then the updates of a phase whose fence is complete.
func (m *Monitor) Collect(ids []uint64, written func(array any), received func(Inbound)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range ids {
		if s, ok := machineOf(m).Find(id); ok {
			written(s)
		}
	}
	machineOf(m).Collect(received)
}

// Questions.

// Verdict returns that of the latest complete fence.
func (m *Monitor) Verdict() protocol.Verdict {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).Verdict()
}

// HoldingUp returns the ranks that a fence waits for.
func (m *Monitor) HoldingUp(fence uint64) (peers []int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).HoldingUp(fence)
}

// Latest is Now for any goroutine.
func (m *Monitor) Latest() protocol.Stamp {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.Now()
}

// Contradicts reports whether another rank's step differs from this one's of the same number.
func (m *Monitor) Contradicts(theirs protocol.Stamp) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).Contradicts(theirs)
}

// History returns the latest steps.
func (m *Monitor) History() protocol.History {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).History(func(seq uint64) string { return m.steps[seq%protocol.Remembered].String() })
}
