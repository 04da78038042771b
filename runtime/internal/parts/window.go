package parts

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// A window is a copy of some adjacent parts. It goes back when no thread holds it and another is needed.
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

// A run is parts of one shape, whose threads follow each other on this rank. It spares all but the first from looking for theirs.
type run struct {
	outer    [2]int // the threads' first indices
	lo, hi   int    // and the local range of their last
	items    element.Items
	apart, n int
	window   *window // that has the items, unless the shard does
}

// lend returns a thread's part, and its window if it needs one.
func (p *Parts) lend(thread layout.Index) (element.Items, *window) {
	r := &p.run
	_, nth := p.Threads.Layout().Axes[2].Locate(thread[2])
	if nth < r.lo || nth >= r.hi || thread[0] != r.outer[0] || thread[1] != r.outer[1] {
		*r = p.runOf(thread, nth)
	}
	start := (nth - r.lo) * r.apart
	return p.home.Type.Cut(r.items, start, start+r.n), r.window
}

func (p *Parts) runOf(thread layout.Index, nth int) run {
	s, across := &p.home, 2 // the axis on which the parts follow each other
	if p.along == 2 {
		across = 1
	}
	b := s.Local(p.Box(thread))
	size := layout.Index{b.Hi[0] - b.Lo[0], b.Hi[1] - b.Lo[1], b.Hi[2] - b.Lo[2]}
	steps := layout.Extent{s.Count[1] * s.Count[2], s.Count[2], 1}
	offset := func(at layout.Index) int { return at[0]*steps[0] + at[1]*steps[1] + at[2] }
	r := run{outer: [2]int(thread[:]), hi: s.Count[across] / p.size[across], n: b.Len()}
	if r.n == 0 {
		return r
	} else if nth >= r.hi {
		r.lo, r.hi = nth, nth+1 // a short tile, at the edge
	}
	inPlace := offset(layout.Index{b.Hi[0] - 1, b.Hi[1] - 1, b.Hi[2] - 1}) == offset(b.Lo)+r.n-1
	if !inPlace {
		together := p.together(r.n)
		r.lo = max(r.lo, nth/together*together)
		r.hi = min(r.hi, r.lo+together)
	}
	if b.Lo[across] = r.lo * p.size[across]; inPlace {
		r.items, r.apart = s.Type.From(s.Data, offset(b.Lo)), p.size[across]*steps[across]
		return r
	}
	if r.apart = r.n; p.along >= 0 {
		// The gap keeps lines whose length is a power of two from competing for a few sets of the cache.
		r.apart += max(lineBytes/max(s.Type.Size, 1), 1)
	}
	if p.last == nil || p.last.first != b.Lo {
		p.evictIfIdle(p.last)
		if p.last = p.windows[b.Lo]; p.last == nil {
			steps[3] = size[2]
			p.last = p.load(b.Lo, element.Move{
				To:     layout.Linear{Step: layout.Extent{size[1] * size[2], size[2], 1, r.apart}},
				From:   layout.Linear{First: offset(b.Lo), Step: steps},
				Extent: layout.Extent{size[0], size[1], size[2], r.hi - r.lo, 1, 1},
			}, r.apart*(r.hi-r.lo))
		}
	}
	r.items, r.window = p.last.items.Items, p.last
	return r
}

// together returns how many parts of n elements a window takes: what fits, but enough to use whole lines of the cache.
func (p *Parts) together(n int) int {
	bytes := max(p.home.Type.Size, 1)
	return max(windowBytes/(n*bytes), lineBytes/(p.size[2]*bytes), 1)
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
