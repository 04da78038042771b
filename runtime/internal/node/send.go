package node

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/match"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// A Mode says when a send may complete.
type Mode uint8

// The send modes.
const (
	Standard    Mode = iota // at once within the eager limit, else when received
	Synchronous             // when received
	Buffered                // at once, from a copy in the attached room
	Ready                   // as Standard, but the receive must be posted
)

// Uncounted is the tag, in par's contexts, of shutdown traffic, which the statistics leave out.
const Uncounted = 1<<31 - 1

// wireTag refuses a tag that would be cut short, and so be taken for another.
func wireTag(tag int) int32 {
	if int(int32(tag)) != tag {
		panic("commopt: a tag does not fit in a frame")
	}
	return int32(tag)
}

// Send starts to send data, which is lent until the request is complete, and
// sets r, which must be zero.
func (n *Node) Send(r *Request, mode Mode, ctx Context, to, tag int, elements wire.Type, data []byte) {
	if r.Result.Err = n.Err(); r.Result.Err != nil {
		return
	}
	if mode == Standard && n.shortcut != nil && len(data) <= n.quickSize && to != n.rank && n.sendQuickly(ctx, to, tag, elements, data) {
		return
	}
	var f wire.Frame
	f.To, f.Tag, f.Context, f.Type, f.Payload = int32(to), wireTag(tag), uint64(ctx), elements, data
	if mode == Buffered {
		if r.Result.Err = n.takeAttached(len(data)); r.Result.Err != nil {
			return
		}
		f.Owner = buffer.Clone(data)
		f.Payload = f.Owner.Bytes
	}
	r.operation, r.use = n.start(mode, &f)
	r.pars = isPars(f.Context)
}

// Post sends b in standard mode and takes ownership of it. It never blocks,
// and never runs this node's handler. Once the job has ended it drops b.
func (n *Node) Post(ctx Context, to, tag int, b *Buffer) {
	if n.Err() != nil {
		b.Release()
		return
	}
	f := wire.Frame{Payload: b.Bytes, Owner: b}
	f.To, f.Tag, f.Context = int32(to), wireTag(tag), uint64(ctx)
	n.start(Standard, &f)
}

// start sends the message in f or offers it. It returns the operation and its
// use if the caller must wait for one.
func (n *Node) start(mode Mode, f *wire.Frame) (lender *operation, use uint64) {
	f.Size = int64(len(f.Payload))
	if mode == Ready {
		f.Flags = wire.Ready
	}
	eager := n.isEager(mode, len(f.Payload))
	if n.recorder != nil {
		n.recordSend(f.Header)
	}

	n.mu.Lock()
	p := n.peer(f.To)
	n.begun++
	n.par.begin(f.Context, 1)
	if Context(f.Context)&Par == 0 || f.Tag != Uncounted {
		p.count(f.Size)
	}
	if eager && f.Size <= wire.MaxPayload && p.spent+cost(f.Size) <= n.window {
		n.spend(p, cost(f.Size))
		f.Kind = wire.Eager
	} else {
		if op := n.offer(mode, f); op.role == sending {
			lender, use = op, op.collections
		}
		if eager {
			f.Flags |= wire.Bufferable
		}
	}
	n.mu.Unlock()
	n.transmit(f)
	return lender, use
}

func (n *Node) isEager(mode Mode, size int) bool {
	return size <= n.config.Eager && (mode == Ready || mode == Standard && !n.config.SyncSends)
}

// offer moves the payload of f to a new operation, and makes f its offer.
func (n *Node) offer(mode Mode, f *wire.Frame) *operation {
	r := sending
	if mode == Buffered {
		r = buffering
	} else if f.Owner != nil {
		r = posting
	}
	op := n.newOperation(r, match.Envelope{Context: f.Context, Source: f.To, Tag: f.Tag})
	op.mode, op.data, op.result.Buffer = mode, f.Payload, f.Owner
	// IDs wrap, and pass over those still in use.
	for n.lastOffer++; n.offers[n.lastOffer] != nil; n.lastOffer++ {
	}
	n.offers[n.lastOffer], op.offer = op, n.lastOffer
	f.Kind, f.ID, f.Payload, f.Owner = wire.Offer, n.lastOffer, nil, nil
	return op
}

// onAccept sends the data that the receiver of an offer asks for.
func (n *Node) onAccept(h *wire.Header) error {
	n.mu.Lock()
	op := n.offers[h.ID]
	if op == nil || op.shared || op.envelope.Source != h.From || h.Size > int64(len(op.data)) {
		n.mu.Unlock()
		return fmt.Errorf("%w: rank %d accepts what was not offered", wire.ErrMalformed, h.From)
	}
	n.ended++
	if op.role == buffering {
		n.buffered -= len(op.data)
	}
	if op.shared = h.Context != 0 && h.Size >= shortestShared && n.reaches(h.From); op.shared {
		n.begun += 2
		data := op.data[:h.Size]
		n.mu.Unlock()
		n.share(h, data)
		return nil
	}
	delete(n.offers, h.ID)
	n.begun++
	f := wire.Frame{
		Header:  wire.Header{Kind: wire.Data, To: h.From, ID: h.ID},
		Payload: op.data[:h.Size],
		Owner:   op.result.Buffer,
	}
	if op.role == sending {
		f.Lender = op
		n.begun++
	} else {
		n.complete(op)
		n.recycle(op)
	}
	n.mu.Unlock()
	n.transmit(&f)
	return nil
}

// Returned implements wire.Lender: the send is complete.
func (op *operation) Returned() {
	n := op.node
	n.mu.Lock()
	n.complete(op)
	n.ended++
	n.mu.Unlock()
}

// Attach sets the room for buffered sends. A message takes its size from it
// until a receive has matched it.
func (n *Node) Attach(bytes int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.attached = max(0, bytes)
}

func (n *Node) takeAttached(size int) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if size > n.attached-n.buffered {
		return fmt.Errorf("%w: it has %d bytes, and %d of the %d given to Attach are in use",
			ErrBufferFull, size, n.buffered, n.attached)
	}
	n.buffered += size
	return nil
}
