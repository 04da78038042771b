package exchange

import (
	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// serve is the service handler. It never runs the user's code.
func (end *End) serve(context node.Context, from, tag int, b *buffer.Buffer) {
	switch m := &end.Monitor; {
	case b == nil:
		end.Perform(m.Replied(tag))
	case message.EnvelopeOf(b).Kind == message.Dispute:
		end.node.Fail(m.History().Disagreement(end.rank, from, message.History(b)))
		b.Release()
	default:
		end.Perform(m.Arrive(monitor.Name{Context: context &^ Service, Tag: tag}, from, b))
	}
}

// Perform does what the protocol asks for, and empties the list. It never waits.
func (end *End) Perform(todo *monitor.Actions) {
	if len(todo.List) > 0 { // most steps have nothing to do, and this much is inlined
		end.performEach(todo)
	}
}

func (end *End) performEach(todo *monitor.Actions) {
	for k := range todo.List {
		switch a := &todo.List[k]; a.Kind {
		case protocol.Answer:
			end.Post(end.registry.arc(a.Message.Arc), Answer, a.Message.From, end.reply(a.Array, a.Message))
		case protocol.Acknowledge:
			ack, _ := message.New[byte](a.At, 0)
			end.Post(end.registry.arc(a.Message.Arc), Answer, a.Peer, ack)
		case protocol.FenceUp:
			end.postControl(a.Peer, a.Tag, message.NewFence(message.FenceUp, a.At, a.Fence, a.Verdict))
		case protocol.FenceDown:
			end.postControl(a.Peer, a.Tag, message.NewFence(message.FenceDown, a.At, a.Fence, a.Verdict))
		case protocol.Complete:
			raise(&end.fencesDone, a.Fence)
		case protocol.Credit:
			b, _ := message.New[byte](message.Envelope{Kind: message.Credit}, 0)
			end.postControl(a.Peer, ControlTag, b)
		case protocol.Resume:
			end.credited.Store(true)
		case protocol.Dispute:
			a.Message.Buffer.Release()
			end.dispute(a.Peer)
		}
	}
	todo.Reset()
}

// postControl sends the peer's handler a message that belongs to no arc.
func (end *End) postControl(to, tag int, b *buffer.Buffer) {
	end.node.Post(end.Own.context|Service, to, tag, b)
}
