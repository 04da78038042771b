package exchange

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// An arc's messages go by three ways. Each keeps its own order, so a push from
// a rank's body cannot be taken for an answer that its handler still owes.
const (
	Unasked node.Context = 0       // to a body, from a body
	Answer  node.Context = 1 << 60 // to a body, from a handler
	Service              = node.Service
)

// A Space is one package's tags. The runtime has one of its own.
type Space struct {
	Name    string
	context node.Context
	arcs    map[int]*Arc
}

// The runtime's own tags.
const (
	ControlTag = iota
	CollectiveTag
	RealignTag
	DirectoryTag // of a layout by owner
	UpdatesTag   // of updates that have no arc; their acknowledgements are all alike
	FirstMissTag // then one for each array in a round of misses
)

// An Arc is a tag in a space, and counts what this rank sends with it.
type Arc struct {
	monitor.Name
	messages, bytes atomic.Int64
}

// Space returns that of a package.
func (end *End) Space(name string) *Space {
	s := end.spaces[name]
	if s == nil {
		s = &Space{name, node.Par | node.Context(digest.Of(name)>>4), make(map[int]*Arc)}
		end.spaces[name] = s
	}
	return s
}

// ArcIn returns the arc with a tag.
func (end *End) ArcIn(s *Space, tag int) *Arc {
	a := s.arcs[tag]
	if a == nil {
		a = end.registry.arc(monitor.Name{Context: s.context, Tag: tag})
		s.arcs[tag] = a
		if end.Recorder != nil && s != end.Own {
			end.nameChannel(s, tag, trace.Channel{Package: s.Name})
		}
	}
	return a
}

// ReportArcs adds what the arcs have sent to the statistics.
func (end *End) ReportArcs() {
	for _, s := range end.spaces {
		for tag, a := range s.arcs {
			if s != end.Own && a.messages.Load() > 0 {
				counts := end.node.Stats().Arc(s.Name, tag)
				counts.Messages.Add(a.messages.Load())
				counts.Bytes.Add(a.bytes.Load())
			}
		}
	}
}

// Post sends b by one of the three ways.
func (end *End) Post(a *Arc, via node.Context, to int, b *buffer.Buffer) {
	a.messages.Add(1)
	size := int64(len(b.Bytes))
	a.bytes.Add(size)
	end.node.Post(a.Context|via, to, a.Tag, b)
	if end.Recorder != nil && via != Answer {
		end.Recorder.Charge(size)
	}
}

// An Expected message has its receive posted.
type Expected struct {
	receipt *node.Receipt
	arc     *Arc
	from    int
	at      protocol.Stamp
	answer  bool
	joint   *joint // if it is one of the parts of that
	part    int
}

// Ready reports whether it has arrived.
func (e *Expected) Ready() bool { return e.receipt.Ready() }

// Expect posts the receive for a message of the current step.
func (end *End) Expect(a *Arc, via node.Context, from int) Expected {
	return Expected{receipt: end.node.Expect(a.Context|via, from, a.Tag), arc: a, from: from, at: end.Now(), answer: via == Answer}
}

// Receive waits for an expected message, and checks that it is of the right step.
func (end *End) Receive(e Expected) *buffer.Buffer {
	if e.joint != nil {
		return end.partOf(e.joint, e.part)
	}
	why := func() (string, []int) {
		if e.arc.Context == end.Own.context {
			return fmt.Sprintf("data from rank %d", e.from), []int{e.from}
		}
		return fmt.Sprintf("arc %d from rank %d", e.arc.Tag, e.from), []int{e.from}
	}
	if end.Recorder != nil {
		end.awaitTimed(end.reasonFor(e), e.receipt.Ready, why)
	}
	end.Wait(e.receipt.Ready, why)
	_, b := e.receipt.Take()
	if end.Recorder != nil && e.answer {
		end.Recorder.Charge(int64(len(b.Bytes))) // the handler that sent it knows no line
	}
	if *message.Header[protocol.Stamp](b) != e.at {
		end.dispute(e.from)
		end.Wait(func() bool { return false }, why)
	}
	return b
}

// A registry has the arcs, which the handler may meet before the body does.
type registry struct {
	mu   sync.Mutex
	arcs map[monitor.Name]*Arc
}

func (r *registry) arc(name monitor.Name) *Arc {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.arcs[name]
	if a == nil {
		a = &Arc{Name: name}
		r.arcs[name] = a
	}
	return a
}
