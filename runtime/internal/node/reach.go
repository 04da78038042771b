package node

import (
	"fmt"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/wire"
)

// Ranks that can reach each other's memory move a long message in one copy
// instead of two, and each does half of it:
//
//	<- Accept, with the receiver's address
//	Fetch ->, with the sender's    the receiver copies the first half,   <- Fetched
//	the sender copies the second half,   Stored ->
//
// A sender that cannot reach answers with Data as usual.
const (
	shortestShared = 128 << 10 // a shorter message does not repay the system calls
	longestShared  = 64 << 20  // a longer one would hold up the rank's other traffic
)

func addressOf(data []byte) uint64 { return uint64(uintptr(unsafe.Pointer(&data[0]))) }

// destination returns the address for an arrival's Accept, or zero.
func (n *Node) destination(a *arrival) uint64 {
	if a.wanted < shortestShared || a.wanted > longestShared || !n.reaches(a.header.From) {
		return 0
	}
	return addressOf(a.next(a.wanted))
}

func (n *Node) reaches(rank int32) bool { return n.reach != nil && n.reach.Reaches(rank) }

// share does the sender's part. Fetched comes by the link that is delivering
// the Accept, so it cannot end the send before this returns.
func (n *Node) share(accept *wire.Header, data []byte) {
	half := len(data) / 2
	n.transmit(&wire.Frame{Header: wire.Header{Kind: wire.Fetch, To: accept.From, ID: accept.ID, Context: addressOf(data), Size: int64(half)}})
	if n.reach.Store(accept.From, accept.Context+uint64(half), data[half:]) {
		n.transmit(&wire.Frame{Header: wire.Header{Kind: wire.Stored, To: accept.From, ID: accept.ID, Size: int64(len(data) - half)}})
	}
}

// onShare does the receiver's part for a Fetch or a Stored.
func (n *Node) onShare(h *wire.Header) error {
	n.mu.Lock()
	defer n.unlock()
	a := n.transfers[transferName{h.From, h.ID}]
	if a == nil || h.Size == 0 || h.Size > int64(a.wanted-a.received) || !n.reaches(h.From) {
		return fmt.Errorf("%w: rank %d shares what was not asked for", wire.ErrMalformed, h.From)
	}
	if into := a.next(int(h.Size)); h.Kind == wire.Fetch {
		n.mu.Unlock()
		fetched := n.reach.Fetch(h.From, h.Context, into)
		n.mu.Lock()
		if !fetched {
			return nil
		}
		n.reply(wire.Header{Kind: wire.Fetched, To: h.From, ID: h.ID})
		n.ended++
	}
	n.advance(a, int(h.Size))
	return nil
}

func (n *Node) onFetched(h *wire.Header) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	op := n.offers[h.ID]
	if op == nil || op.envelope.Source != h.From || !op.shared {
		return fmt.Errorf("%w: rank %d has fetched what was not shared", wire.ErrMalformed, h.From)
	}
	delete(n.offers, h.ID)
	n.ended++
	op.shared = false
	owned := op.role != sending
	if n.complete(op); owned {
		op.result.Buffer.Release()
		n.recycle(op)
	}
	return nil
}
