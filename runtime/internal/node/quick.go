package node

import (
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// A short message crosses shared memory in about the time of five atomic
// operations, so its latency is the locks that stand between its arrival and
// the next send. The two paths here do what the general ones do, but keep
// their books while the peer has the ball.

// quickSize returns the size up to which a standard send is surely eager, or -1.
func quickSize(c *config.Config, window int) int {
	if c.SyncSends {
		return -1
	}
	return min(c.Eager, 4<<10, window/16-envelopeCost)
}

// sendQuickly sends before it counts, which is safe while credit is plentiful.
func (n *Node) sendQuickly(ctx Context, to, tag int, elements wire.Type, data []byte) bool {
	p := n.peer(int32(to))
	if p.low.Load() {
		return false
	}
	size := int64(len(data))
	n.shortcut.Put(int32(to), wireTag(tag), uint64(ctx), elements, data)
	n.mu.Lock()
	n.begun++
	n.par.begin(uint64(ctx), 1)
	p.count(size)
	n.spend(p, cost(size))
	n.mu.Unlock()
	return true
}

// A catch is a message that was taken by the shortcut, and is yet to be counted.
type catch struct {
	from    int32
	context uint64
	cost    int // zero if there is none
}

// ReceiveSoon is Receive for a caller that will wait at once. If no other
// message or receive could come between them, it first watches briefly for its
// message, and takes it without the matcher.
func (n *Node) ReceiveSoon(r *Request, ctx Context, from, tag int, elements wire.Type, into []byte) {
	if n.shortcut == nil || from == n.rank || !n.shortcut.Seize() {
		n.Receive(r, ctx, from, tag, elements, into)
		return
	}
	wanted := pattern(ctx, from, tag)
	n.mu.Lock()
	first := matcherOf(n).WouldBeFirst(wanted)
	n.countCatchLocked()
	n.unlock()

	var f *wire.Frame
	if first {
		f = n.shortcut.Next()
	}
	if f == nil || f.Kind != wire.Eager || !wanted.Fits(envelopeOf(&f.Header)) || f.Type != elements || len(f.Payload) > len(into) {
		n.shortcut.Release(false)
		n.Receive(r, ctx, from, tag, elements, into)
		return
	}
	r.Result.Source, r.Result.Tag, r.Result.Size = int(f.From), int(f.Tag), copy(into, f.Payload)
	n.caught = catch{f.From, f.Context, cost(f.Size)}
	n.shortcut.Release(true)
}

// countCatch brings the books up to date, unless someone is busy receiving.
func (n *Node) countCatch() {
	if n.shortcut != nil && n.shortcut.Seize() {
		n.mu.Lock()
		n.countCatchLocked()
		n.unlock()
		n.shortcut.Release(false)
	}
}

func (n *Node) countCatchLocked() {
	if n.caught.cost > 0 {
		n.ended++
		n.par.end(n.caught.context)
		n.refund(n.caught.from, n.caught.cost)
		n.caught.cost = 0
	}
}
