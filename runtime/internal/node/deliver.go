package node

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/match"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// An arrival is a message whose envelope has come, and that still lacks its
// receive, its data or both.
type arrival struct {
	entry  match.Message[*arrival]
	header wire.Header
	stage  stage
	stored bool       // it takes room; otherwise an eager one still holds its credit
	buffer *Buffer    // its data, unless that goes straight to the receive
	taker  *operation // the receive that matched it
	direct bool       // its data goes straight to the receive

	wanted, received int // bytes, while it is moving
}

type stage uint8

const (
	offered stage = iota
	moving
	whole
)

type transferName struct {
	from int32
	id   uint32
}

// Deliver implements transport.Sink.
func (n *Node) Deliver(f wire.Frame) {
	var err error
	switch f.Kind {
	case wire.Eager, wire.Offer:
		err = n.onEnvelope(&f)
	case wire.Accept:
		err = n.onAccept(&f.Header)
	case wire.Data:
		err = n.onData(&f)
	case wire.Fetch, wire.Stored:
		err = n.onShare(&f.Header)
	case wire.Fetched:
		err = n.onFetched(&f.Header)
	case wire.Credit:
		n.mu.Lock()
		n.ended++
		n.spend(n.peer(f.From), -int(f.Size))
		n.mu.Unlock()
	}
	if err != nil {
		n.Fail(err)
	}
}

func (n *Node) onEnvelope(f *wire.Frame) (err error) {
	envelope := envelopeOf(&f.Header)
	if n.recorder != nil && f.Kind == wire.Eager {
		n.recordArrival(f.Header)
	}
	n.mu.Lock()
	n.ended++
	n.par.end(f.Context)
	op := n.receiveFor(envelope)
	switch {
	case op != nil && f.Kind == wire.Eager:
		op.admit(&f.Header)
		n.fill(op, f.Payload, f.Owner)
		n.refund(f.From, cost(f.Size))
	case op != nil:
		n.claim(n.newArrival(&f.Header), op)
	case f.Flags&wire.Ready != 0:
		n.ended-- // so that the job cannot end well before this is heard
		err = fmt.Errorf("%w: Rsend from rank %d with tag %d", ErrNotReady, f.From, f.Tag)
	default:
		matcherOf(n).AddMessage(envelope, &n.keep(f).entry)
		n.wakeWatchers()
	}
	n.unlock()
	return err
}

// receiveFor returns the receive that takes a new message, or nil.
func (n *Node) receiveFor(envelope match.Envelope) *operation {
	if Context(envelope.Context)&(Par|Service) == Par|Service {
		op := n.newOperation(serving, envelope)
		op.elements = 0
		n.peer(envelope.Source).requests.push(op)
		return op
	}
	if posted := matcherOf(n).TakeReceive(envelope); posted != nil {
		return posted.Value
	}
	return nil
}

func (n *Node) newArrival(h *wire.Header) *arrival {
	a := n.spareArrivals.get()
	a.entry.Value, a.header = a, *h
	return a
}

// keep records an unexpected message, and takes in its data if that is allowed.
func (n *Node) keep(f *wire.Frame) *arrival {
	a := n.newArrival(&f.Header)
	if f.Kind == wire.Eager {
		f.Keep()
		a.stage, a.buffer = whole, f.Owner
		if a.stored = n.reserve(f.Size); a.stored {
			n.refund(f.From, cost(f.Size))
		}
	} else if a.stored = f.Flags&wire.Bufferable != 0 && n.reserve(f.Size); a.stored {
		n.accept(a, int(f.Size))
	} else {
		return a
	}
	n.heldBytes += int(f.Size)
	return a
}

// claim gives an arrival to the receive that matched it.
func (n *Node) claim(a *arrival, op *operation) {
	op.admit(&a.header)
	a.taker = op
	if a.stage == offered {
		a.direct = op.role == receiving
		n.accept(a, op.result.Size)
		return
	}
	n.heldBytes -= int(a.header.Size)
	if a.stored {
		n.stored -= cost(a.header.Size)
	} else {
		n.refund(a.header.From, cost(a.header.Size))
	}
	if a.stage == whole {
		n.handOver(a)
	}
}

func (n *Node) accept(a *arrival, size int) {
	a.stage, a.wanted = moving, size
	h := &a.header
	n.par.begin(h.Context, 2)
	n.transfers[transferName{h.From, h.ID}] = a
	n.reply(wire.Header{Kind: wire.Accept, To: h.From, ID: h.ID, Context: n.destination(a), Size: int64(size)})
}

// handOver completes the receive of a whole message.
func (n *Node) handOver(a *arrival) {
	switch {
	case a.direct:
		n.complete(a.taker)
	case a.buffer == nil:
		n.fill(a.taker, nil, nil)
	default:
		n.fill(a.taker, a.buffer.Bytes, a.buffer)
	}
	*a = arrival{}
	n.spareArrivals.put(a)
}

// Place implements transport.Sink.
func (n *Node) Place(h wire.Header, length int) ([]byte, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	a, err := n.transferOf(&h, length)
	if err != nil {
		return nil, err
	}
	return a.next(length), nil
}

func (n *Node) transferOf(h *wire.Header, length int) (*arrival, error) {
	a := n.transfers[transferName{h.From, h.ID}]
	if a == nil || h.Size != int64(a.received) || length > a.wanted-a.received {
		return nil, fmt.Errorf("%w: rank %d sends data that was not asked for", wire.ErrMalformed, h.From)
	}
	return a, nil
}

// next returns the memory for the next bytes of a moving message.
func (a *arrival) next(length int) []byte {
	if a.direct {
		return a.taker.data[a.received:][:length]
	}
	if a.buffer == nil {
		a.buffer = buffer.New(a.wanted)
	}
	return a.buffer.Bytes[a.received:][:length]
}

// onData stores a piece of a message.
func (n *Node) onData(f *wire.Frame) error {
	defer f.Finish()
	n.mu.Lock()
	defer n.unlock()
	length := len(f.Payload)
	a, err := n.transferOf(&f.Header, length)
	if err != nil {
		return err
	}
	if f.Owner != nil && !a.direct && a.buffer == nil && length == a.wanted {
		a.buffer, f.Owner = f.Owner, nil
	} else if into := a.next(length); length > 0 && &into[0] != &f.Payload[0] {
		n.mu.Unlock() // the copy may be long
		copy(into, f.Payload)
		n.mu.Lock()
	}
	n.advance(a, length)
	return nil
}

// advance counts bytes that are in their place. The last of them end the transfer.
func (n *Node) advance(a *arrival, length int) {
	if a.received += length; a.received < a.wanted {
		return
	}
	n.ended++
	n.par.end(a.header.Context)
	delete(n.transfers, transferName{a.header.From, a.header.ID})
	a.stage = whole
	if n.recorder != nil {
		n.recordArrival(a.header)
	}
	if a.taker != nil {
		n.handOver(a)
	}
}
