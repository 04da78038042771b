package node

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/match"
	"github.com/commopt/commopt/runtime/internal/wire"
)

func pattern(ctx Context, from, tag int) match.Envelope {
	return match.Envelope{Context: uint64(ctx), Source: int32(from), Tag: wireTag(tag)}
}

func envelopeOf(h *wire.Header) match.Envelope {
	return match.Envelope{Context: h.Context, Source: h.From, Tag: h.Tag}
}

// Receive starts a receive into the caller's memory, and sets r, which must be zero.
func (n *Node) Receive(r *Request, ctx Context, from, tag int, elements wire.Type, into []byte) {
	if r.Result.Err = n.Err(); r.Result.Err == nil {
		r.operation, r.use = n.post(receiving, pattern(ctx, from, tag), elements, into)
		r.pars = isPars(uint64(ctx))
	}
}

// ReceiveSized is like Receive, but the message comes in the result's Buffer.
func (n *Node) ReceiveSized(r *Request, ctx Context, from, tag int, elements wire.Type) {
	if r.Result.Err = n.Err(); r.Result.Err == nil {
		r.operation, r.use = n.post(sizing, pattern(ctx, from, tag), elements, nil)
		r.pars = isPars(uint64(ctx))
	}
}

// A Receipt is a receive of what another rank Posts.
type Receipt operation

// Expect posts a receive that sizes its own buffer. The source may be Any.
// The message then moves with no further call.
func (n *Node) Expect(ctx Context, from, tag int) *Receipt {
	op, _ := n.post(sizing, pattern(ctx, from, tag), 0, nil)
	return (*Receipt)(op)
}

// Ready reports whether the whole message has come.
func (r *Receipt) Ready() bool { return (*operation)(r).isComplete() }

// Take returns the message of a receipt that is Ready, and recycles the receipt.
func (r *Receipt) Take() (from int, b *Buffer) {
	request := (*operation)(r).request()
	if !request.Done() {
		panic("commopt: Take of a receipt that is not ready")
	}
	request.Collect()
	return request.Result.Source, request.Result.Buffer
}

func (n *Node) post(r role, pattern match.Envelope, elements wire.Type, into []byte) (op *operation, use uint64) {
	n.mu.Lock()
	op = n.newOperation(r, pattern)
	op.elements, op.data, use = elements, into, op.collections
	if message := matcherOf(n).TakeMessage(pattern); message != nil {
		n.claim(message.Value, op)
	} else {
		matcherOf(n).AddReceive(pattern, &op.entry)
	}
	n.unlock()
	return op, use
}

// admit checks a matched message against its receive, and settles how many of
// its bytes are taken: none of the wrong type, and no more than fit.
func (op *operation) admit(h *wire.Header) {
	r := &op.result
	r.Source, r.Tag, r.Size = int(h.From), int(h.Tag), int(h.Size)
	if h.Type != op.elements {
		r.Size, r.Err = 0, typeError(h, op.elements)
	} else if op.role == receiving && r.Size > len(op.data) {
		size := h.Type.Size()
		r.Err = fmt.Errorf("%w: rank %d sent %d elements with tag %d, and the receive has room for %d",
			ErrTruncated, h.From, r.Size/size, h.Tag, len(op.data)/size)
		r.Size = len(op.data)
	}
}

func typeError(h *wire.Header, want wire.Type) error {
	return fmt.Errorf("%w: rank %d sent %v with tag %d, and the receive is for %v", ErrType, h.From, h.Type, h.Tag, want)
}

// fill completes an admitted receive from a whole message, and disposes of the
// message's owner, if it has one.
func (n *Node) fill(op *operation, payload []byte, owner *Buffer) {
	payload = payload[:op.result.Size]
	switch {
	case op.role == receiving:
		copy(op.data, payload)
		owner.Release()
	case owner != nil:
		owner.Bytes = payload
		op.result.Buffer = owner
	default:
		op.result.Buffer = buffer.Clone(payload)
	}
	n.complete(op)
}

// Peek describes the message that a receive would take now, if there is one.
func (n *Node) Peek(ctx Context, from, tag int, elements wire.Type) (r Result, found bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	message := matcherOf(n).PeekMessage(pattern(ctx, from, tag))
	if message == nil {
		return r, false
	}
	h := &message.Value.header
	r = Result{Source: int(h.From), Tag: int(h.Tag), Size: int(h.Size)}
	if h.Type != elements {
		r.Size, r.Err = 0, typeError(h, elements)
	}
	return r, true
}

// Unexpected returns the number of messages that wait for a receive, and the
// bytes of theirs that the node holds.
func (n *Node) Unexpected() (messages, bytes int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return matcherOf(n).Depth(), n.heldBytes
}
