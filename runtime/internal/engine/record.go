package engine

import (
	"github.com/commopt/commopt/internal/job/control/profile"
	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/record"
)

// startRecording names the engine's own traffic, if the rank has a recorder.
func (w *World) startRecording() {
	if w.recorder = w.node.Recorder(); w.recorder == nil {
		return
	}
	w.nameChannel(w.own, controlTag, trace.Channel{Name: "fences and credits"})
	w.nameChannel(w.own, collectiveTag, trace.Channel{Name: "collectives"})
	w.nameChannel(w.own, trace.AnyTag, trace.Channel{Name: "elements without an arc"})
}

func (w *World) nameChannel(s *space, tag int, c trace.Channel) {
	for _, via := range [...]node.Context{unasked, answer, service} {
		c.Envelope = trace.Envelope{Context: uint64(s.context | via), Tag: tag}
		w.recorder.Name(c)
	}
}

var forFence = record.Reason{Cause: profile.Fence, Peer: -1}

func forCredit(peer int) record.Reason { return record.Reason{Cause: profile.Credit, Peer: peer} }

func (w *World) reasonFor(e Expected) record.Reason {
	reason := record.Reason{Cause: profile.Data, Peer: e.from}
	if e.arc.Context != w.own.context {
		reason.Arc = trace.Envelope{Context: uint64(e.arc.Context), Tag: e.arc.Tag}
	} else if e.arc.Tag == collectiveTag {
		reason.Cause = profile.Collective
	}
	return reason
}

// awaitTimed is await, and charges the time to the present line if the rank has a recorder.
func (w *World) awaitTimed(reason record.Reason, ready func() bool, why func() (detail string, peers []int)) {
	if w.recorder == nil || ready() {
		w.await(ready, why)
		return
	}
	wait := w.recorder.BeginWait(reason)
	w.await(ready, why)
	w.recorder.EndWait(wait)
}
