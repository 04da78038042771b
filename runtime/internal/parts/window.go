package parts

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A window is a copy of a tile, or of some adjacent lines. It goes back when no thread holds it and another is needed.
type window struct {
	first   layout.Index // local
	move    element.Move // from the shard
	items   element.PooledItems
	holders int
}

func (w *window) hold(more int) {
	if w != nil {
		w.holders += more
	}
}

// windowBytes fit the second level of a cache with room to spare, and a line of one takes lineBytes.
const windowBytes, lineBytes = 128 << 10, 64

// lend returns a thread's part, and its window if it needs one.
func (p *Parts) lend(thread layout.Index) (element.Items, *window) {
	s, t := &p.home, p.home.Type
	b := s.Local(p.Box(thread))
	size, n := layout.Index{b.Hi[0] - b.Lo[0], b.Hi[1] - b.Lo[1], b.Hi[2] - b.Lo[2]}, b.Len()
	steps := layout.Extent{s.Count[1] * s.Count[2], s.Count[2], 1}
	offset := func(at layout.Index) int { return at[0]*steps[0] + at[1]*steps[1] + at[2] }
	if n == 0 {
		return element.Items{}, nil
	} else if first := offset(b.Lo); offset(layout.Index{b.Hi[0] - 1, b.Hi[1] - 1, b.Hi[2] - 1}) == first+n-1 {
		return t.Cut(s.Data, first, first+n), nil
	}
	m := element.Move{To: layout.Linear{Step: layout.Extent{size[1] * size[2], size[2], 1}}, From: layout.Linear{Step: steps}, Extent: layout.Extent{size[0], size[1], size[2], 1, 1, 1}}
	start, room := 0, n
	if bytes := max(t.Size, 1); p.along >= 0 {
		// The gap keeps lines whose length is a power of two from competing for a few sets of the cache.
		apart, lines := n+max(lineBytes/bytes, 1), max(min(windowBytes/(n*bytes), 8*lineBytes/bytes), lineBytes/bytes, 1)
		start, b.Lo[2] = b.Lo[2]%lines*apart, b.Lo[2]/lines*lines
		m.To.Step[2], m.Extent[2] = apart, min(lines, s.Count[2]-b.Lo[2])
		room = apart * m.Extent[2]
	}
	if p.last == nil || p.last.first != b.Lo {
		p.evictIfIdle(p.last)
		if p.last = p.windows[b.Lo]; p.last == nil {
			m.From.First = offset(b.Lo)
			p.last = p.load(b.Lo, m, room)
		}
	}
	return t.Cut(p.last.items.Items, start, start+n), p.last
}

func (p *Parts) load(first layout.Index, m element.Move, room int) *window {
	win := &window{first: first, move: m, items: p.home.Type.Borrow(room)}
	p.home.Type.Move(win.items.Items, p.home.Data, new(m.Simplified()))
	if p.windows == nil {
		p.windows = make(map[layout.Index]*window)
	}
	p.windows[first] = win
	return win
}

func (p *Parts) evictIfIdle(win *window) {
	if win != nil && win.holders == 0 {
		p.evict(win)
	}
}

func (p *Parts) evict(win *window) {
	p.home.Type.Move(p.home.Data, win.items.Items, new(win.move.Reversed().Simplified()))
	win.items.Release()
	delete(p.windows, win.first)
}
