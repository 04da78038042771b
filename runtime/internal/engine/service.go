package engine

import (
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// serve is the service handler. It never runs the user's code.
func (w *World) serve(context node.Context, from, tag int, b *buffer.Buffer) {
	switch m := &w.monitor; {
	case b == nil:
		w.perform(m.Replied(tag))
	case message.EnvelopeOf(b).Kind == message.Dispute:
		w.node.Fail(m.History().Disagreement(w.rank, from, message.History(b)))
		b.Release()
	default:
		w.perform(m.Arrive(monitor.Name{Context: context &^ service, Tag: tag}, from, b))
	}
}

// perform does what the protocol asks for, and empties the list. It never waits.
func (w *World) perform(todo *monitor.Actions) {
	if len(todo.List) > 0 { // most steps have nothing to do, and this much is inlined
		w.performEach(todo)
	}
}

func (w *World) performEach(todo *monitor.Actions) {
	for k := range todo.List {
		switch a := &todo.List[k]; a.Kind {
		case protocol.Answer:
			w.reply(a.Array.(*Share), a.Message)
		case protocol.Acknowledge:
			ack, _ := message.New[byte](a.At, 0)
			w.post(w.registry.arc(a.Message.Arc), answer, a.Peer, ack)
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
			a.Message.Buffer.Release()
			w.dispute(a.Peer)
		}
	}
	todo.Reset()
}

// reply reads the share without the lock: it cannot change before the reader has this reply.
func (w *World) reply(s *Share, request monitor.Inbound) {
	e := *message.EnvelopeOf(request.Buffer)
	asked := schedule.SelectionIn(request.Buffer, message.EnvelopeSize, schedule.Encoding(e.Flag))
	values := message.Pack(e.Stamp, &s.Shard, asked)
	if e.Serial == 0 {
		asked.Release()
	} else {
		w.registry.keepRequest(e.Serial, schedule.Send{To: request.From, Selection: asked})
	}
	w.post(w.registry.arc(request.Arc), answer, request.From, values)
}

// postControl sends the peer's handler a message that belongs to no arc.
func (w *World) postControl(to, tag int, b *buffer.Buffer) {
	w.node.Post(w.own.context|service, to, tag, b)
}
