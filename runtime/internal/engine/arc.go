package engine

import (
	"fmt"
	"sync/atomic"

	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/nearby"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// An arc's messages go by three ways. Each keeps its own order, so a push from
// a rank's body cannot be taken for an answer that its handler still owes.
const (
	unasked node.Context = 0       // to a body, from a body
	answer  node.Context = 1 << 60 // to a body, from a handler
	service              = node.Service
)

// A space is one package's tags. The engine has one of its own.
type space struct {
	name    string
	context node.Context
	arcs    map[int]*arc
}

// The engine's own tags.
const (
	controlTag = iota
	collectiveTag
	realignTag
	updatesTag   // of updates that have no arc; their acknowledgements are all alike
	firstMissTag // then one for each array in a round of misses
)

// An arc is a tag in a space, and counts what this rank sends with it.
type arc struct {
	monitor.Name
	messages, bytes atomic.Int64
	gather          *gather        // the body's own
	trial           schedule.Trial // likewise
	reader          nearby.Reader  // likewise
}

func (w *World) space(name string) *space {
	s := w.spaces[name]
	if s == nil {
		s = &space{name, node.Par | node.Context(digest.Of(name)>>4), make(map[int]*arc)}
		w.spaces[name] = s
	}
	return s
}

func (w *World) arcIn(s *space, tag int) *arc {
	a := s.arcs[tag]
	if a == nil {
		a = w.registry.arc(monitor.Name{Context: s.context, Tag: tag})
		s.arcs[tag] = a
		if w.recorder != nil && s != w.own {
			w.nameChannel(s, tag, trace.Channel{Package: s.name})
		}
	}
	return a
}

func (w *World) reportArcs() {
	for _, s := range w.spaces {
		for tag, a := range s.arcs {
			if s != w.own && a.messages.Load() > 0 {
				counts := w.node.Stats().Arc(s.name, tag)
				counts.Messages.Add(a.messages.Load())
				counts.Bytes.Add(a.bytes.Load())
			}
		}
	}
}

// post sends b by one of the three ways.
func (w *World) post(a *arc, via node.Context, to int, b *buffer.Buffer) {
	a.messages.Add(1)
	size := int64(len(b.Bytes))
	a.bytes.Add(size)
	w.node.Post(a.Context|via, to, a.Tag, b)
	if w.recorder != nil && via != answer {
		w.recorder.Charge(size)
	}
}

// An Expected message has its receive posted.
type Expected struct {
	receipt *node.Receipt
	arc     *arc
	from    int
	at      protocol.Stamp
	answer  bool
	joint   *joint // if it is one of the parts of that
	part    int
}

// Ready reports whether it has arrived.
func (e *Expected) Ready() bool { return e.receipt.Ready() }

// expect posts the receive for a message of the current step.
func (w *World) expect(a *arc, via node.Context, from int) Expected {
	return Expected{receipt: w.node.Expect(a.Context|via, from, a.Tag), arc: a, from: from, at: w.now(), answer: via == answer}
}

// receive waits for an expected message, and checks that it is of the right step.
func (w *World) receive(e Expected) *buffer.Buffer {
	if e.joint != nil {
		return w.partOf(e.joint, e.part)
	}
	why := func() (string, []int) {
		if e.arc.Context == w.own.context {
			return fmt.Sprintf("data from rank %d", e.from), []int{e.from}
		}
		return fmt.Sprintf("arc %d from rank %d", e.arc.Tag, e.from), []int{e.from}
	}
	if w.recorder != nil {
		w.awaitTimed(w.reasonFor(e), e.receipt.Ready, why)
	}
	w.await(e.receipt.Ready, why)
	_, b := e.receipt.Take()
	if w.recorder != nil && e.answer {
		w.recorder.Charge(int64(len(b.Bytes))) // the handler that sent it knows no line
	}
	if *message.Header[protocol.Stamp](b) != e.at {
		w.dispute(e.from)
		w.await(func() bool { return false }, why)
	}
	return b
}
