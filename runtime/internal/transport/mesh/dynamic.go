package mesh

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/commopt/commopt/runtime/internal/wire"
)

// Under the dynamic topology a pair has at most one connection at a time, and
// the next is not read before the last has ended, which keeps frames in order.
//
// Opening: a listener refuses while it has a connection to that peer, or is
// dialing it and has the lower rank. So of two crossing dials one succeeds.
//
// Closing: either end queues a Bye, and the other answers with its own. Frames
// behind a Bye wait for the next connection.

// dialIfNeeded starts to connect a channel that has something to send.
func (c *channel) dialIfNeeded() {
	if !c.claimed && !c.dialing {
		c.dialing = true
		c.mesh.spawn(c.dial)
	}
}

// mustRedial reports whether frames still lack a connection, and otherwise ends the dialing.
func (c *channel) mustRedial() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialing = !c.claimed && c.next < len(c.queue) && c.mesh.ctx.Err() == nil
	return c.dialing
}

// claimForPeer decides on a connection that the peer has dialed.
func (c *channel) claimForPeer() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.claimed || c.dialing && c.mesh.rank < c.peer {
		return false
	}
	c.claim()
	return true
}

// claimWhenFree is for a connection that the peer has accepted. The peer is
// then done with the last one, but this end may have its Bye still to read.
func (c *channel) claimWhenFree() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.claimed && c.mesh.ctx.Err() == nil {
		freed := c.freed
		c.mu.Unlock()
		select {
		case <-freed:
		case <-c.mesh.ctx.Done():
		}
		c.mu.Lock()
	}
	c.claim()
}

func (c *channel) claim() { c.claimed, c.freed = true, make(chan struct{}) }

func (c *channel) touch() {
	if now := c.mesh.clock.Load(); c.lastUsed.Load() != now {
		c.lastUsed.Store(now)
	}
}

// makeRoomFor closes the links that have been idle longest, down to the cap.
func (m *Mesh) makeRoomFor(newest *link) {
	newest.channel.lastUsed.Store(m.clock.Add(1))
	type candidate struct {
		link     *link
		lastUsed int64
	}
	var others []candidate
	m.mu.Lock()
	for l := range m.links {
		if l != newest && !l.leaving.Load() {
			others = append(others, candidate{l, l.channel.lastUsed.Load()})
		}
	}
	m.mu.Unlock()
	slices.SortFunc(others, func(a, b candidate) int { return cmp.Compare(b.lastUsed, a.lastUsed) })
	for _, idle := range others[min(len(others), m.config.MaxChannels-1):] {
		idle.link.leave()
	}
}

// leave queues this end's Bye, once.
func (l *link) leave() {
	if !l.leaving.Swap(true) {
		l.channel.send(&wire.Frame{Header: wire.Header{Kind: wire.Bye, From: int32(l.mesh.rank), To: int32(l.channel.peer)}})
	}
}

func (l *link) onBye() error {
	if !l.mesh.plan.onDemand || l.heardBye.Swap(true) {
		return fmt.Errorf("%w: an unexpected Bye", wire.ErrMalformed)
	}
	l.leave()
	l.noteBye()
	return nil
}

// noteBye counts a Bye that was written or heard, and retires the link after
// both. That takes locks that the caller may hold.
func (l *link) noteBye() {
	if l.byes.Add(1) == 2 {
		l.mesh.spawn(l.retire)
	}
}

func (l *link) retire() {
	m, c := l.mesh, l.channel
	l.close(true)
	m.mu.Lock()
	delete(m.links, l)
	m.mu.Unlock()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.claimed = false
	close(c.freed)
	if c.next < len(c.queue) {
		c.dialIfNeeded()
	}
}
