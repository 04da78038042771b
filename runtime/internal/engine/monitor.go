package engine

import (
	"sync"
	"weak"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

type actions = protocol.Actions[*Share, inbound]

// A monitor is what a rank's body and its handler share, behind the engine's one lock.
// Its methods neither send nor wait: those that are events return the actions for
// their caller to perform, once the lock is free.
type monitor struct {
	ofBody, ofHandler actions

	mu      sync.Mutex
	machine any                       // see machineOf
	steps   [protocol.Remembered]step // by their numbers, in a ring
	arcs    map[arcName]*arc
	kept    map[uint64][]schedule.Send             // what readers asked for, of schedules that this rank has yet to make
	open    map[uint64]weak.Pointer[scheduleState] // of those that it has made and not closed
}

func (m *monitor) init(rank, size int) {
	m.machine = protocol.New[*Share, inbound](rank, size)
	m.arcs = make(map[arcName]*arc)
	m.kept = make(map[uint64][]schedule.Send)
	m.open = make(map[uint64]weak.Pointer[scheduleState])
}

// machineOf hides the machine's type. Go compiles the methods of a generic type again in
// every package that can reach it through fields or methods, as all users' packages would.
func machineOf(m *monitor) *protocol.Machine[*Share, inbound] {
	return m.machine.(*protocol.Machine[*Share, inbound])
}

// What is the body's own in the machine needs no lock.

func (m *monitor) now() protocol.Stamp     { return machineOf(m).Now() }
func (m *monitor) nextFence() uint64       { return machineOf(m).NextFence() }
func (m *monitor) unfenced() bool          { return machineOf(m).Unfenced() }
func (m *monitor) grant(l *protocol.Lease) { machineOf(m).Grant(l) }

// The handler's events.

// arrive takes a message with an envelope, and releases it unless an action will need it.
func (m *monitor) arrive(name arcName, from int, b *buffer.Buffer) *actions {
	e, out := *message.EnvelopeOf(b), &m.ofHandler
	if e.Kind != message.Request && e.Kind != message.Updates {
		defer b.Release()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch e.Kind {
	case message.Request:
		machineOf(m).Request(out, protocol.Request[inbound]{
			From: from, At: e.Stamp, Array: e.Array, Version: e.Version, Message: inbound{from, m.findArc(name), b},
		})
	case message.Updates:
		machineOf(m).Updates(out, from, e.Stamp, e.Serial, inbound{from, m.findArc(name), b})
	case message.FenceUp:
		machineOf(m).FenceUp(out, protocol.Arrival{From: from, At: e.Stamp, Fence: e.Serial, Tag: name.tag, Verdict: message.Verdict(b)})
	case message.FenceDown:
		machineOf(m).FenceDown(out, e.Serial, name.tag, message.Verdict(b))
	case message.Credit:
		machineOf(m).Credit(out, from)
	}
	return out
}

// replied is the body's event too, for replies that came before it could ask for a notice.
func (m *monitor) replied(out *actions, notice, n int) *actions {
	m.mu.Lock()
	defer m.mu.Unlock()
	machineOf(m).Replied(out, notice, n)
	return out
}

// The body's events.

func (m *monitor) step(s *step, args digest.Digest) *actions {
	m.mu.Lock()
	defer m.mu.Unlock()
	machineOf(m).Step(&m.ofBody, args)
	m.steps[m.now().Seq%protocol.Remembered] = *s
	return &m.ofBody
}

func (m *monitor) create(s *Share) *actions {
	m.mu.Lock()
	defer m.mu.Unlock()
	machineOf(m).Create(&m.ofBody, s.id, &s.state, s)
	return &m.ofBody
}

func (m *monitor) publish(s *Share) *actions {
	m.mu.Lock()
	defer m.mu.Unlock()
	machineOf(m).Publish(&m.ofBody, &s.state)
	return &m.ofBody
}

func (m *monitor) enter(v protocol.Verdict, tag, missing int) (protocol.Ticket, *actions) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).Enter(&m.ofBody, v, tag, missing), &m.ofBody
}

func (m *monitor) spend(peer, bytes int) (wait bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).Spend(peer, bytes)
}

func (m *monitor) consume(peer, bytes int) *actions {
	m.mu.Lock()
	defer m.mu.Unlock()
	machineOf(m).Consume(&m.ofBody, peer, bytes)
	return &m.ofBody
}

// collect gives a phase whose fence is complete its updates, and the arrays with some ids.
func (m *monitor) collect(p *phase, ids []uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range ids {
		if s, ok := machineOf(m).Find(id); ok {
			p.written = append(p.written, s)
		}
	}
	machineOf(m).Collect(func(updates inbound) { p.received = append(p.received, updates) })
}

// Questions.

func (m *monitor) verdict() protocol.Verdict {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).Verdict()
}

func (m *monitor) holdingUp(fence uint64) (peers []int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).HoldingUp(fence)
}

// latest is now for any goroutine.
func (m *monitor) latest() protocol.Stamp {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.now()
}

func (m *monitor) contradicts(theirs protocol.Stamp) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).Contradicts(theirs)
}

func (m *monitor) history() protocol.History {
	m.mu.Lock()
	defer m.mu.Unlock()
	return machineOf(m).History(func(seq uint64) string { return m.steps[seq%protocol.Remembered].String() })
}

// Arcs and schedules, which the handler may meet before the body does.

func (m *monitor) arc(name arcName) *arc {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.findArc(name)
}

func (m *monitor) findArc(name arcName) *arc {
	a := m.arcs[name]
	if a == nil {
		a = &arc{arcName: name}
		m.arcs[name] = a
	}
	return a
}

// openSchedule gives a new schedule the requests that came before it.
func (m *monitor) openSchedule(p *scheduleRef, state *scheduleState) {
	m.mu.Lock()
	defer m.mu.Unlock()
	state.asked, m.open[p.serial] = m.kept[p.serial], p.state
	delete(m.kept, p.serial)
}

func (m *monitor) keepRequest(serial uint64, asked schedule.Send) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if made, ok := m.open[serial]; !ok {
		m.kept[serial] = append(m.kept[serial], asked)
	} else if state := made.Value(); state != nil {
		state.asked = append(state.asked, asked)
	}
}

// closeSchedule leaves the requests of a schedule to the body.
func (m *monitor) closeSchedule(p *scheduleRef) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.open, p.serial)
}
