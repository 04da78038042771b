package mesh

import (
	"github.com/commopt/commopt/runtime/internal/transport"
	"github.com/commopt/commopt/runtime/internal/transport/ring"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// shortcutLooks is how many times Next looks at a ring.
const shortcutLooks = 2000

// A shortcut implements transport.Shortcut.
type shortcut struct {
	mesh   *Mesh
	poller *poller
	found  *segment // where Next found its frame
}

func (p *poller) shortcut(m *Mesh) transport.Shortcut { return &shortcut{mesh: m, poller: p} }

func (s *shortcut) Put(to, tag int32, context uint64, elements wire.Type, payload []byte) {
	var f wire.Frame
	f.Kind, f.From, f.To, f.Tag, f.Context = wire.Eager, int32(s.mesh.rank), to, tag, context
	f.Type, f.Size, f.Payload = elements, int64(len(payload)), payload
	c := s.mesh.channels[to]
	c.mu.Lock()
	if !c.putInSlot(&f) {
		c.submit(&f)
	}
	c.mu.Unlock()
}

// putInSlot encodes a frame in place, if it fits in a slot and is next in line.
func (c *channel) putInSlot(f *wire.Frame) bool {
	if wire.HeaderSize+len(f.Payload) > ring.InlineSize || c.link == nil || c.next < len(c.queue) {
		return false
	}
	s, shared := c.link.pipe.(*segment)
	if !shared {
		return false
	}
	slot := s.out.Reserve()
	if slot == nil {
		return false
	}
	length := copy(slot[wire.HeaderSize:], f.Payload)
	f.Encode((*[wire.HeaderSize]byte)(slot[:]), length)
	if s.out.Commit(wire.HeaderSize + length); s.out.MustWake() {
		s.ringBell()
	}
	c.touch()
	return true
}

func (s *shortcut) Seize() bool { return s.poller.seize() }

func (s *shortcut) Next() *wire.Frame {
	segments := s.poller.segments
	for looks := 0; looks < shortcutLooks && len(segments) > 0; looks += len(segments) {
		for _, each := range segments {
			if each.in.Ready() {
				s.found = each
				return each.whole()
			}
			if looks == 0 && each.link.blocked.Load() {
				return nil // the answer may depend on what is still to be written
			}
		}
	}
	return nil
}

func (s *segment) whole() *wire.Frame {
	inline, bulk, err := s.in.Peek()
	if err != nil {
		return nil
	}
	l := s.link
	f := l.decoder.Whole(inline, bulk)
	if f == nil || int(f.To) != l.mesh.rank || int(f.From) != l.channel.peer {
		return nil
	}
	return f
}

func (s *shortcut) Release(taken bool) {
	if taken {
		s.found.advance()
	}
	s.poller.mu.Unlock()
}
