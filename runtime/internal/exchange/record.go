package exchange

import (
	"github.com/commopt/commopt/internal/job/control/profile"
	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/record"
)

// startRecording names the runtime's own traffic, if the rank has a recorder.
func (end *End) startRecording() {
	if end.Recorder = end.node.Recorder(); end.Recorder == nil {
		return
	}
	end.nameChannel(end.Own, ControlTag, trace.Channel{Name: "fences and credits"})
	end.nameChannel(end.Own, CollectiveTag, trace.Channel{Name: "collectives"})
	end.nameChannel(end.Own, trace.AnyTag, trace.Channel{Name: "elements without an arc"})
}

func (end *End) nameChannel(s *Space, tag int, c trace.Channel) {
	for _, via := range [...]node.Context{Unasked, Answer, Service} {
		c.Envelope = trace.Envelope{Context: uint64(s.context | via), Tag: tag}
		end.Recorder.Name(c)
	}
}

var forFence = record.Reason{Cause: profile.Fence, Peer: -1}

func forCredit(peer int) record.Reason { return record.Reason{Cause: profile.Credit, Peer: peer} }

func (end *End) reasonFor(e Expected) record.Reason {
	reason := record.Reason{Cause: profile.Data, Peer: e.from}
	if e.arc.Context != end.Own.context {
		reason.Arc = trace.Envelope{Context: uint64(e.arc.Context), Tag: e.arc.Tag}
	} else if e.arc.Tag == CollectiveTag {
		reason.Cause = profile.Collective
	}
	return reason
}

// awaitTimed is await, and charges the time to the present line if the rank has a recorder.
func (end *End) awaitTimed(reason record.Reason, ready func() bool, why func() (detail string, peers []int)) {
	if end.Recorder == nil || ready() {
		end.Wait(ready, why)
		return
	}
	wait := end.Recorder.BeginWait(reason)
	end.Wait(ready, why)
	end.Recorder.EndWait(wait)
}
