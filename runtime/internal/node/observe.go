package node

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/traffic"
	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/match"
	"github.com/commopt/commopt/runtime/internal/stats"
)

// Pulse returns the node's signs of life.
func (n *Node) Pulse() control.Pulse {
	n.countCatch()
	n.mu.Lock()
	defer n.mu.Unlock()
	pulse := control.Pulse{
		All:     control.Motion{Begun: n.begun, Ended: n.ended},
		Par:     n.par.motion,
		InPar:   n.par.waits.Load() > 0,
		Serving: n.service.running || n.service.due.Load(),
		Parked:  len(n.parked),
	}
	for w := range n.parked {
		pulse.LongestWait = max(pulse.LongestWait, time.Since(w.since))
	}
	return pulse
}

// Survey asks each parked goroutine what it waits for, and where. They answer
// for themselves so that parking need not record a stack.
func (n *Node) Survey() []control.Wait {
	n.surveying.Store(true)
	defer n.surveying.Store(false)
	if n.spinning.Load() {
		time.Sleep(time.Millisecond) // for the spinning waiter to park
	}
	n.mu.Lock()
	answers := make(chan control.Wait, len(n.parked))
	for w := range n.parked {
		w.survey = answers
		w.wake()
	}
	n.mu.Unlock()
	waits := make([]control.Wait, cap(answers))
	for i := range waits {
		waits[i] = <-answers
	}
	slices.SortFunc(waits, func(a, b control.Wait) int { return cmp.Compare(b.Age, a.Age) })
	return waits
}

// locate adds the calling goroutine's place in the user's code to w.
func locate(w control.Wait, since time.Time) control.Wait {
	w.Position, w.Call = callsite.Here().Written()
	w.Age = time.Since(since)
	return w
}

func (n *Node) describe(r *Request) control.Wait {
	n.mu.Lock()
	defer n.mu.Unlock()
	op := r.operation
	if r.Done() {
		return control.Wait{Detail: "complete"}
	}
	if op.role != sending {
		return describeReceive(op.envelope)
	}
	w := control.Wait{
		Detail: fmt.Sprintf("sending %d bytes to %s", len(op.data), describeEnvelope(op.envelope)),
		Peers:  []int{int(op.envelope.Source)},
	}
	switch {
	case Context(op.envelope.Context)&Collective != 0:
		w.Collective = true
	case op.mode == Synchronous:
		w.Rendezvous = "Ssend always waits for the receive"
	case n.isEager(op.mode, len(op.data)):
		w.Rendezvous = "the receiver holds all the unexpected messages that -unexpected allows"
	case len(op.data) > n.config.Eager:
		w.Rendezvous = "it is above the eager limit"
	default:
		w.Rendezvous = "-sync-sends is on"
	}
	return w
}

func (n *Node) describeAny(count int, at func(int) *Request) control.Wait {
	const shown = 4
	var all control.Wait
	var details []string
	for i := range count {
		if r := at(i); r != nil && r.operation != nil {
			w := n.describe(r)
			details = append(details, w.Detail)
			all.Peers = append(all.Peers, w.Peers...)
			all.Rendezvous = cmp.Or(all.Rendezvous, w.Rendezvous)
		}
	}
	if len(details) > shown {
		details = append(details[:shown], fmt.Sprintf("%d more", len(details)-shown))
	}
	all.Detail = strings.Join(details, "; or ")
	return all
}

func describeReceive(pattern match.Envelope) control.Wait {
	w := control.Wait{
		Detail:     "receiving from " + describeEnvelope(pattern),
		Collective: Context(pattern.Context)&Collective != 0,
	}
	if pattern.Source != Any {
		w.Peers = []int{int(pattern.Source)}
	}
	return w
}

func describeEnvelope(e match.Envelope) string {
	text := "any rank"
	if e.Source != Any {
		text = fmt.Sprintf("rank %d", e.Source)
	}
	ctx := Context(e.Context)
	switch {
	case ctx&Par != 0:
		return fmt.Sprintf("%s, par's tag %d", text, e.Tag)
	case ctx&Collective != 0:
		text += " in a collective"
	case e.Tag == Any:
		text += ", any tag"
	default:
		text += fmt.Sprintf(", tag %d", e.Tag)
	}
	if ctx &^= Collective; ctx != 0 && ctx&Library == 0 {
		text += fmt.Sprintf(", communicator %d.%d", ctx>>contextRankShift, ctx&lastContext)
	}
	return text
}

// Unreceived describes the messages that wait for a receive.
func (n *Node) Unreceived() control.Unreceived {
	const shown = 10
	n.mu.Lock()
	defer n.mu.Unlock()
	u := control.Unreceived{Count: matcherOf(n).Depth()}
	for a := range matcherOf(n).Messages() {
		h := &a.header
		if Context(h.Context)&(Par|Collective) == Collective {
			u.CollectiveFrom = append(u.CollectiveFrom[:0], int(h.From))
		}
		if len(u.First) < shown {
			source := describeEnvelope(envelopeOf(h))
			u.First = append(u.First, fmt.Sprintf("source %s, count %d (%v)", source, int(h.Size)/h.Type.Size(), h.Type))
		}
	}
	return u
}

// Traffic returns the rank's counts so far.
func (n *Node) Traffic() *stats.Report {
	report := n.stats.Snapshot()
	n.mu.Lock()
	defer n.mu.Unlock()
	for number := range n.peers {
		page := n.peers[number].Load()
		for i := 0; page != nil && i < len(page); i++ {
			if p := &page[i]; p.messages > 0 {
				report.Messages += p.messages
				report.Bytes += p.bytes
				report.Pairs = append(report.Pairs, traffic.Pair{
					From: n.rank, To: number*peersPerPage + i, Messages: p.messages, Bytes: p.bytes,
				})
			}
		}
	}
	return report
}
