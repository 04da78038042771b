package node

import (
	"sync/atomic"

	"github.com/commopt/commopt/runtime/internal/wire"
)

const (
	// Peers are made a page at a time, so a job's memory follows the pairs that talk.
	peersPerPage = 16

	// maxWindow is enough credit to keep a connection busy.
	maxWindow = 4 << 20

	// envelopeCost is about what the records of a waiting message take.
	envelopeCost = 320
)

// A peer is what a node remembers about another rank, or about itself.
type peer struct {
	messages, bytes int64       // sent to it
	spent           int         // of our credit with it
	low             atomic.Bool // less than a quarter of that is left; read without the lock
	owed            int         // credit that it may have back
	requests        fifo        // its messages for the handler, from the first that is incomplete
}

type peerPage [peersPerPage]peer

func (n *Node) peer(rank int32) *peer {
	page := &n.peers[uint32(rank)/peersPerPage]
	if page.Load() == nil {
		page.CompareAndSwap(nil, new(peerPage))
	}
	return &page.Load()[uint32(rank)%peersPerPage]
}

// spend takes credit for an eager message or, if negative, gets some back.
func (n *Node) spend(p *peer, credit int) {
	p.spent += credit
	if low := p.spent > n.window/4*3; low != p.low.Load() {
		p.low.Store(low)
	}
}

func (p *peer) count(size int64) {
	p.messages++
	p.bytes += size
}

// cost is what a message takes of its sender's credit or its receiver's room.
func cost(size int64) int { return int(size) + envelopeCost }

// refund returns credit to a sender, in batches.
func (n *Node) refund(rank int32, credit int) {
	p := n.peer(rank)
	if p.owed += credit; p.owed >= n.window/2 {
		n.reply(wire.Header{Kind: wire.Credit, To: rank, Size: int64(p.owed)})
		p.owed = 0
	}
}

// reserve takes room for an unexpected message, if there is enough.
func (n *Node) reserve(size int64) bool {
	if cost(size) > n.room-n.stored {
		return false
	}
	n.stored += cost(size)
	return true
}
