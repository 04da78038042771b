package chain

import (
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/message"
)

// An episode is some blocks that have run on copies of the shares with wide margins.
type episode struct {
	possible bool // there is a network, or jitter
	gauge
	frame   *frame // the last, even between episodes
	wanted  shape  // by the links that have fitted it
	members []*member
	bytes   int // that they take, on any rank
	served  int // halos, since the last exchange
}

// A member is an array in an episode.
type member struct {
	share        *engine.Share
	plate        *plate
	data, shadow element.PooledItems
	valid        margin
	changed      bool
	exchanged    bool // its margins have been filled
	shadowed     bool // this rank may need no memory for that
}

// find returns an element, or nil if this rank has no copy of it.
func (m *member) find(at layout.Index) unsafe.Pointer {
	if offset, here := m.plate.Near(at[0], at[1], at[2]); here {
		return m.share.Type.At(m.data.Items, offset)
	}
	return nil
}

// mostBytes bounds the copies of a rank. A step over more takes longer than any message.
const mostBytes = 32 << 20

func (e *episode) isOn() bool { return len(e.members) > 0 }

// considers reports whether a block may run in an episode, as far as its domain tells.
func (e *episode) considers(d engine.Domain, anyRank bool) bool {
	return e.isOn() || e.possible && anyRank && d.Layout().Contiguous() && mostThreads(d.Layout()) <= mostBytes/leastThreadBytes && !e.isResting()
}

// admit reports whether a link is to run in an episode, which it begins if need be. If not, none is on.
func (c *Chain) admit(l *link) bool {
	e := &c.episode
	if c.describe(l); l.kernel.IsPrefetch() {
		return e.isOn()
	}
	if e.isOn() && e.isDue() {
		e.compareTimes(c.world, e.frame)
		c.endEpisode()
	}
	last, wanted, fits := e.frame, shape{}, false
	if last != nil {
		if wanted, fits = l.shapeIn(last.anchor, e.wanted); fits && e.isOn() && wanted == last.shape && e.hasRoom(l) {
			return true
		}
	}
	c.endEpisode()
	own, alone := l.shapeIn(l.layout(), shape{})
	if fits {
		e.wanted = wanted // for the next episode, if this link begins none
	}
	if !alone || own.reach == 0 || !l.anyRank || e.rest > 0 {
		return false
	} else if c.world.CatchUp(true); e.latency == 0 && e.fixed == 0 {
		e.measureLink(c.world)
	}
	// A program tends to go on as it has, so the last frame's shape is kept if the link fits that.
	anchor := l.layout()
	if fits {
		anchor, own = last.anchor, wanted
	}
	if width := e.width(anchor, own); !fits || own != last.shape || width != last.width {
		e.frame = newFrame(anchor, own, width)
	}
	if e.wanted = own; e.frame.width == 0 || !e.hasRoom(l) {
		e.frame = nil
		e.backOff()
		return false
	}
	return true
}

// shapeIn adds to a shape what a link needs in the frame of an anchor, and reports whether one can hold it.
func (l *link) shapeIn(anchor *layout.Layout, s shape) (_ shape, fits bool) {
	fits = !l.opaque
	sizes := [3]bool{} // that differ
	add := func(other *layout.Layout) {
		slack, alike := slackOf(other, anchor)
		s.slack, fits = max(s.slack, slack), fits && alike
		for axis, n := range other.Size {
			sizes[axis] = sizes[axis] || n != anchor.Size[axis]
		}
	}
	add(l.layout())
	for _, a := range l.accesses {
		add(a.share.Layout)
		fits = fits && a.isShift && a.share.Type.Row == nil
		s.reach = max(s.reach, slices.Max(a.across[0][:]), slices.Max(a.across[1][:]))
		for axis, wraps := range a.wraps {
			s.periodic[axis] = s.periodic[axis] || wraps
		}
	}
	for axis, differ := range sizes {
		fits = fits && (!s.periodic[axis] || !differ && s.slack == 0)
	}
	return s, fits && s.reach <= longestShort && (l.anyRank || s.slack == 0)
}

func (e *episode) memberOf(s *engine.Share) *member {
	if at := slices.IndexFunc(e.members, func(m *member) bool { return m.share == s }); at >= 0 {
		return e.members[at]
	}
	return nil
}

// hasRoom reports whether the copies that a link needs can be made.
func (e *episode) hasRoom(l *link) bool {
	bytes := e.bytes
	for k, a := range l.accesses {
		m, size := e.memberOf(a.share), 0
		if m == nil && !slices.ContainsFunc(l.accesses[:k], func(other *access) bool { return other.share == a.share }) {
			size++
		}
		if a.aside && (m == nil || !m.shadowed) {
			size++
		}
		if size > 0 {
			bytes += size * e.frame.plateOf(a.share.Domain()).mostElements * a.share.Type.Size
		}
	}
	return bytes <= mostBytes
}

// join returns the member that an array is, or becomes.
func (e *episode) join(s *engine.Share, aside bool) *member {
	m := e.memberOf(s)
	borrow := func() element.PooledItems {
		e.bytes += m.plate.mostElements * s.Type.Size
		return s.Type.Borrow(m.plate.Share())
	}
	if m == nil {
		slack, _ := slackOf(s.Layout, e.frame.anchor)
		m = &member{share: s, plate: e.frame.plateOf(s.Domain()), valid: e.frame.across(-slack)}
		m.data, e.members = borrow(), append(e.members, m)
		s.Type.CopyBox(m.data.Items, m.plate.Mine, s.Data, s.Mine, s.Mine)
	}
	if aside && !m.shadowed {
		m.shadow, m.shadowed = borrow(), true
	}
	return m
}

// endEpisode puts the results in the shares.
func (c *Chain) endEpisode() {
	e := &c.episode
	if !e.isOn() {
		return
	}
	for _, m := range e.members {
		if s := m.share; m.changed {
			s.Change(func() { s.Type.CopyBox(s.Data, s.Mine, m.data.Items, m.plate.Mine, s.Mine) })
		}
		m.data.Release()
		m.shadow.Release()
	}
	clear(e.members)
	c.edge.profiles = nil
	e.endRound(e.served, e.frame.anchor)
	e.members, e.bytes, e.served, c.world.Behind = e.members[:0], 0, 0, false
}

// exchange fills the margins of all members, with one message for each peer.
func (e *episode) exchange(l engine.Link) {
	full := evenMargin(e.frame.width)
	// each visits the parts of a message, and returns its length.
	each := func(boxes func(*plate) []layout.Box, visit func(m *member, b layout.Box, at int)) (length int) {
		for _, m := range e.members {
			for _, b := range boxes(m.plate) {
				if m.valid != full {
					visit(m, b, length)
					length += (b.Len()*m.share.Type.Size + 7) &^ 7
				}
			}
		}
		return length
	}
	for k, peer := range e.frame.peers {
		sent := func(p *plate) []layout.Box { return p.sent[k] }
		all, payload := message.New[byte](l.Stamp(), each(sent, func(*member, layout.Box, int) {}))
		each(sent, func(m *member, b layout.Box, at int) {
			t := m.share.Type
			t.CopyBox(t.View(payload[at:], b.Len()), b, m.data.Items, m.plate.Mine, b)
		})
		l.Send(peer, all)
	}
	for k, peer := range e.frame.peers {
		all := l.Receive(peer)
		each(func(p *plate) []layout.Box { return p.received[k] }, func(m *member, b layout.Box, at int) {
			t := m.share.Type
			t.CopyBox(m.data.Items, m.plate.Mine, t.View(all.Bytes[message.StampSize+at:], b.Len()), b, b)
		})
		all.Release()
	}
	for _, m := range e.members {
		m.valid, m.exchanged = full, true
	}
}

// update makes one in a member, and reports whether the array is one.
func (e *episode) update(p *engine.Point) bool {
	m := e.memberOf(p.Share)
	if m == nil {
		return false
	}
	p.Record()
	if to := m.find(p.At); to != nil {
		p.ApplyTo(to)
	}
	m.changed = true
	return true
}
