package exchange

import (
	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// Record adds a step to the fingerprint that every message carries.
func (end *End) Record(s *monitor.Step, args digest.Digest) {
	end.Recorder.Step()
	end.Perform(end.Monitor.Step(s, args))
}

// Now returns the stamp of the body's latest step.
func (end *End) Now() protocol.Stamp { return end.Monitor.Now() }

func (end *End) latestStep() control.Step {
	at := end.Monitor.Latest()
	return control.Step{Rank: end.rank, Number: at.Seq, Digest: uint64(at.Print)}
}

// compareStep serves a rank that has waited long, and whose step no message may ever bring here.
func (end *End) compareStep(theirs control.Step) {
	if end.Monitor.Contradicts(protocol.Stamp{Seq: theirs.Number, Print: digest.Digest(theirs.Digest)}) {
		end.dispute(theirs.Rank)
	}
}

// dispute sends this rank's history to a peer that has another, for it to report.
func (end *End) dispute(peer int) {
	end.postControl(peer, ControlTag, message.NewDispute(end.Monitor.History()))
}
