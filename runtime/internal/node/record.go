package node

import (
	"github.com/commopt/commopt/internal/job/control/profile"
	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/runtime/internal/record"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// Record has the node tell r of its messages, and of the waits of package comm.
// It must come before Use.
func (n *Node) Record(r *record.Recorder) { n.recorder = r }

// Recorder returns what Record was given, or nil.
func (n *Node) Recorder() *record.Recorder { return n.recorder }

// CountLogged counts updates that the running block has logged.
func (n *Node) CountLogged(updates int) {
	n.stats.Logged.Add(int64(updates))
	n.recorder.Count(0, int64(updates))
}

// CountRebuilt counts a schedule that all ranks drop.
func (n *Node) CountRebuilt() {
	if n.recorder.Count(1, 0); n.rank == 0 {
		n.stats.Rebuilt.Add(1)
	}
}

func (n *Node) recordSend(h wire.Header) {
	if Context(h.Context)&Par == 0 {
		n.recorder.ChargeCaller(h.Size)
	}
	n.recordMessage(trace.Sent, h.To, h)
}

func (n *Node) recordArrival(h wire.Header) { n.recordMessage(trace.Arrived, h.From, h) }

func (n *Node) recordMessage(kind trace.Kind, peer int32, h wire.Header) {
	switch context := Context(h.Context); {
	case context&Par != 0 && h.Tag == Uncounted:
		return
	case context&(Par|Collective) == Collective:
		n.recorder.Name(trace.Channel{Envelope: trace.Envelope{Context: h.Context, Tag: trace.AnyTag}, Name: "collectives"})
	}
	n.recorder.Message(kind, int(peer), trace.Envelope{Context: h.Context, Tag: int(h.Tag)}, h.Size)
}

// beginWait records a wait for r or, if that is nil, for one of several messages.
func (n *Node) beginWait(r *Request) record.Wait {
	reason := record.Reason{Cause: profile.Receive, Peer: -1}
	if r != nil {
		n.mu.Lock()
		op := r.operation
		if reason.Peer = int(op.envelope.Source); Context(op.envelope.Context)&Collective != 0 {
			reason.Cause = profile.Collective
		} else if op.role == sending {
			reason.Cause = profile.Send
		}
		n.mu.Unlock()
	}
	return n.recorder.BeginCallerWait(reason)
}
