package engine

import (
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// An inbound is a peer's request, or its updates to one array.
type inbound struct {
	from   int
	arc    *arc
	buffer *buffer.Buffer
}

// serve is the service handler. It never runs the user's code.
func (w *World) serve(context node.Context, from, tag int, b *buffer.Buffer) {
	switch m := &w.monitor; {
	case b == nil:
		w.perform(m.replied(&m.ofHandler, tag, 1))
	case message.EnvelopeOf(b).Kind == message.Dispute:
		w.node.Fail(m.history().Disagreement(w.rank, from, message.History(b)))
		b.Release()
	default:
		w.perform(m.arrive(arcName{context &^ service, tag}, from, b))
	}
}

// perform does what the protocol asks for, and empties the list. It never waits.
func (w *World) perform(todo *actions) {
	if len(todo.List) > 0 { // most steps have nothing to do, and this much is inlined
		w.performEach(todo)
	}
}

func (w *World) performEach(todo *actions) {
	for k := range todo.List {
		switch a := &todo.List[k]; a.Kind {
		case protocol.Answer:
			w.reply(a.Array, a.Message)
		case protocol.Acknowledge:
			ack, _ := message.New[byte](a.At, 0)
			w.post(a.Message.arc, answer, a.Peer, ack)
		case protocol.FenceUp:
			w.postControl(a.Peer, a.Tag, message.NewFence(message.FenceUp, a.At, a.Fence, a.Verdict))
		case protocol.FenceDown:
			w.postControl(a.Peer, a.Tag, message.NewFence(message.FenceDown, a.At, a.Fence, a.Verdict))
		case protocol.Complete:
			raise(&w.fencesDone, a.Fence)
		case protocol.Credit:
			b, _ := message.New[byte](message.Envelope{Kind: message.Credit}, 0)
			w.postControl(a.Peer, controlTag, b)
		case protocol.Resume:
			w.credited.Store(true)
		case protocol.Dispute:
			a.Message.buffer.Release()
			w.dispute(a.Peer)
		}
	}
	todo.Reset()
}

// reply reads the share without the lock: it cannot change before the reader has this reply.
func (w *World) reply(s *Share, request inbound) {
	e := *message.EnvelopeOf(request.buffer)
	asked := schedule.SelectionIn(request.buffer, message.EnvelopeSize, schedule.Encoding(e.Flag))
	values := message.Pack(e.Stamp, &s.Shard, asked)
	if e.Serial == 0 {
		asked.Release()
	} else {
		w.monitor.keepRequest(e.Serial, schedule.Send{To: request.from, Selection: asked})
	}
	w.post(request.arc, answer, request.from, values)
}

// postControl sends the peer's handler a message that belongs to no arc.
func (w *World) postControl(to, tag int, b *buffer.Buffer) {
	w.node.Post(w.own.context|service, to, tag, b)
}
