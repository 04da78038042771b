package protocol

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// A message is one in flight between simulated ranks.
type message struct {
	kind     string
	from, to int
	byBody   bool // and not by the handler
	tag      int
	at       Stamp
	array    string
	version  uint64 // that a request asks for; the writes that a reply shows; the phase of updates
	fence    uint64
	text     string // a history, or the arrays in a verdict
}

func (m message) forBody() bool { return m.kind == "reply" || m.kind == "ack" || m.kind == "data" }

// A lane is messages that keep their order: one sender's to the handler, or to the
// body with one tag. A rank's body and its handler race to send, so each has its own.
func (m message) lane() string {
	if m.forBody() {
		return fmt.Sprint(m.from, m.to, m.byBody, m.tag)
	}
	return fmt.Sprint(m.from, m.to, m.byBody)
}

func (m message) String() string {
	text := fmt.Sprintf("%d>%d %s", m.from, m.to, m.kind)
	switch m.kind {
	case "request", "reply":
		text += fmt.Sprintf(" %s version %d tag %d", m.array, m.version, m.tag)
	case "updates":
		text += fmt.Sprintf(" %s for fence %d", m.array, m.fence)
	case "up", "down":
		if text += fmt.Sprintf(" fence %d", m.fence); m.text != "" {
			text += " written " + m.text
		}
	case "notice":
		text += fmt.Sprintf(" %d", m.tag)
	}
	return text
}

// A rank does with its machine what the engine does, but its arrays hold only the
// number of their writes, and it does nothing until it is told to.
type rank struct {
	state
	program []string
	chooser chooser

	next    func() (wait, bool)
	stop    func()
	yield   func(wait) bool
	waiting wait
	out     Actions[*array, message]

	effects
}

// state is all that a rank's future depends on, given its program.
type state struct {
	machine   *Machine[*array, message]
	pauses    int // says where the body is
	arrays    map[string]*array
	mailbox   map[string][]message // by sender and tag
	notices   map[string][]int     // likewise, for messages that have yet to come
	transfers Transfers[int, *transfer]
	complete  uint64
	resumed   bool
	phase     uint64
	steps     []string
}

// effects is what a rank has done since they were last taken.
type effects struct {
	sent    []message
	written []array
	log     []string
	fault   string
}

type array struct {
	Array[*array]
	name   string
	writes uint64
	born   uint64 // the step
}

// A wait is where a body pauses, even if it is ready, so that the handler can come between.
type wait struct {
	why   string
	ready func() bool
}

func newRank(number int, s setting, program []string) *rank {
	r := &rank{program: program, chooser: s.chooser, state: state{
		machine: New[*array, message](number, s.ranks),
		arrays:  map[string]*array{}, mailbox: map[string][]message{}, notices: map[string][]int{},
	}}
	r.machine.limits = s.limits
	r.next, r.stop = iter.Pull(func(yield func(wait) bool) {
		defer func() {
			if v := recover(); v != nil && v != (stopped{}) {
				r.failf("panic: %v", v)
			}
		}()
		r.yield = yield
		for k := 0; ; k++ {
			r.await(idle, func() bool { return k < len(r.program) })
			r.run(strings.Fields(r.program[k]))
		}
	})
	r.advance()
	return r
}

const idle = "its next command"

type stopped struct{}

func (r *rank) await(why string, ready func() bool) {
	if r.pauses++; !r.yield(wait{why, ready}) {
		panic(stopped{})
	}
}

func (r *rank) canAdvance() bool { return r.waiting.ready != nil && r.waiting.ready() }

// advance runs the body to its next pause.
func (r *rank) advance() { r.waiting, _ = r.next() }

func (r *rank) take() (e effects) {
	e, r.effects = r.effects, effects{}
	return e
}

func (r *rank) logf(format string, args ...any) {
	r.log = append(r.log, fmt.Sprintf("%d ", r.machine.rank)+fmt.Sprintf(format, args...))
}

func (r *rank) failf(format string, args ...any) {
	r.fault = fmt.Sprintf(format, args...)
	r.logf("fails: %s", r.fault)
}

func (r *rank) send(to int, byBody bool, m message) {
	m.from, m.to, m.byBody = r.machine.rank, to, byBody
	r.sent, r.log = append(r.sent, m), append(r.log, m.String())
}

func slot(from, tag int) string { return fmt.Sprint(from, tag) }

// An array's name is one letter, which is its id too.
func idsOf(names string) (ids []uint64) {
	for _, name := range names {
		ids = append(ids, uint64(name))
	}
	return ids
}

func namesOf(ids []uint64) (names string) {
	for _, id := range ids {
		names += string(rune(id))
	}
	return names
}

func (r *rank) history() History {
	return r.machine.History(func(seq uint64) string { return r.steps[len(r.steps)-1-int(r.machine.now.Seq-seq)] })
}

// deliver puts a message in the mailbox, or has the handler serve it.
func (r *rank) deliver(m message) {
	switch verdict := (Verdict{Written: idsOf(m.text)}); m.kind {
	case "request":
		r.machine.Request(&r.out, Request[message]{m.from, m.at, idsOf(m.array)[0], m.version, m})
	case "updates":
		r.machine.Updates(&r.out, m.from, m.at, m.fence, m)
	case "up":
		r.machine.FenceUp(&r.out, Arrival{m.from, m.at, m.fence, m.tag, verdict})
	case "down":
		r.machine.FenceDown(&r.out, m.fence, m.tag, verdict)
	case "credit":
		r.machine.Credit(&r.out, m.from)
	case "notice":
		r.machine.Replied(&r.out, m.tag, 1)
	case "dispute":
		report, _, _ := strings.Cut(r.history().Disagreement(m.to, m.from, m.text).Error(), "\n")
		r.failf("%s", report)
	default:
		at := slot(m.from, m.tag)
		if r.mailbox[at] = append(r.mailbox[at], m); len(r.mailbox[at]) > mostUnread {
			r.failf("rank %d has run ahead by %d messages", m.from, len(r.mailbox[at]))
		}
		for _, notice := range r.notices[at] {
			r.send(m.to, false, message{kind: "notice", tag: notice})
		}
		delete(r.notices, at)
	}
	r.act(false)
}

// mostUnread is two windows of one message each, the message that overdraws
// them, and the one after which its sender waits.
const mostUnread = 4

func (r *rank) act(byBody bool) {
	for _, a := range r.out.List {
		m := message{at: a.At, fence: a.Fence, text: namesOf(a.Verdict.Written)}
		switch a.Kind {
		case Answer:
			m.kind, m.tag, m.array, m.version = "reply", a.Message.tag, a.Array.name, a.Array.writes
		case Acknowledge:
			m.kind, m.tag = "ack", a.Message.tag
		case FenceUp:
			m.kind = "up"
		case FenceDown:
			m.kind = "down"
		case Credit:
			m.kind = "credit"
		case Dispute:
			m.kind, m.text = "dispute", r.history().String()
		case Complete:
			r.complete = a.Fence
			r.logf("knows that fence %d is complete", a.Fence)
		case Resume:
			r.resumed = true
		}
		if m.kind != "" {
			r.send(a.Peer, byBody, m)
		}
	}
	r.out.Reset()
}

// unfinished says what a rank still waits for or holds, if anything.
func (r *rank) unfinished() string {
	m := r.machine
	if r.waiting.why != idle {
		return fmt.Sprintf("rank %d hangs: it waits for %s", m.rank, r.waiting.why)
	}
	left := []int{len(m.early), len(m.inbox), len(m.unfenced), len(m.held), len(m.entries), len(m.fences), len(r.mailbox), len(r.transfers.All())}
	if slices.Max(left) > 0 {
		return fmt.Sprintf("rank %d is left with these requests, updates, leases, holds, entries, fences, messages and transfers: %v", m.rank, left)
	}
	return ""
}
