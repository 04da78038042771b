package mesh

import "github.com/commopt/commopt/runtime/internal/wire"

// shortcutLooks is how many times Next looks at a ring.
const shortcutLooks = 2000

// Seize implements transport.Shortcut.
func (p *poller) Seize() bool {
	if !p.polled.Load() {
		p.polled.Store(true)
	}
	return p.mu.TryLock()
}

// Next implements transport.Shortcut.
func (p *poller) Next() *wire.Frame {
	for looks := 0; looks < shortcutLooks && len(p.segments) > 0; looks += len(p.segments) {
		for _, s := range p.segments {
			if s.in.Ready() {
				p.found = s
				return s.whole()
			}
			if looks == 0 && s.link.blocked.Load() {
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

// Release implements transport.Shortcut.
func (p *poller) Release(taken bool) {
	if taken {
		p.found.advance()
	}
	p.mu.Unlock()
}
