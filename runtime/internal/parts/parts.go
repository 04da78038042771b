// Package parts lends the lines or the tiles of an array to the threads of a block, as slices.
//
// Each part has to lie on one rank. If the array's layout cuts some, the elements move to a layout that
// does not, in one exchange, and back in another. A part that is contiguous there is lent as it is. The
// others are copied to a window, several adjacent ones at a time so that no line of the cache is read twice.
package parts

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// Parts are those of an array, for the length of a block.
type Parts struct {
	Threads engine.Domain // one for each

	share   *engine.Share
	call    string
	size    layout.Index // of a part, but at the edges
	along   int          // the axis of the lines, or -1
	home    element.Shard
	moved   element.PooledItems // its memory, unless that is the share
	windows map[layout.Index]*window
	last    *window
	run     run // of the latest thread
}

// Lines begins a collective call over the lines along a user's axis.
func Lines(s *engine.Share, call string, axis int) *Parts {
	layout.CheckAxis(call, axis, s.Dims)
	p := &Parts{share: s, call: call, size: layout.Index{1, 1, 1}, along: axis + 3 - s.Dims}
	p.size[p.along] = s.Size[p.along]
	axes := linesOf(s.Layout, p.along)
	p.open(axes, append(axes[:axis:axis], axes[axis+1:]...))
	p.Threads = p.Threads.Named(func(thread int) string {
		threads := p.Threads.Layout()
		return "the thread of line " + threads.Format(threads.Unflat(thread))
	})
	return p
}

// Tiles begins a collective call over the tiles of a size.
func Tiles(s *engine.Share, call string, size ...int) *Parts {
	p := &Parts{share: s, call: call, size: layout.Index{1, 1, 1}, along: -1}
	for k, n := range size {
		if n < 1 {
			panic(fmt.Errorf("par: %s needs tiles whose sides are at least 1, not %d", call, n))
		}
		p.size[3-s.Dims+k] = max(min(n, s.Size[3-s.Dims+k]), 1)
	}
	p.open(tilesOf(s.Layout, p.size))
	threads := p.Threads.Layout()
	p.Threads = p.Threads.Named(func(thread int) string {
		return "the thread of the tile at " + s.Format(p.Box(threads.Unflat(thread)).Lo)
	})
	return p
}

func (p *Parts) open(axes, threads []layout.Axis) {
	s, w := p.share, p.share.Domain().World()
	s.Collective(p.call, p.size[0], p.size[1], p.size[2], p.along)
	s.Quiesce()
	p.Threads, p.home, s.Lent = w.NewDomain(threads), s.Shard, true
	if home := w.NewDomain(axes); home.LayoutKey() != s.Domain().LayoutKey() {
		p.moved = s.Type.Borrow(home.Layout().Share())
		p.home.Layout, p.home.Data = home.Layout(), p.moved.Items
		collective.Redistribute(w.Collective(p.call, digest.Digest(0)), &p.home, &s.Shard)
	}
}

// Close ends the call, after the block.
func (p *Parts) Close() {
	for _, win := range p.windows {
		p.evict(win)
	}
	s := p.share
	if p.home.Layout != s.Layout {
		collective.Redistribute(s.Collective(p.call), &s.Shard, &p.home)
		p.moved.Release()
	}
	s.Lent = false
	s.Publish()
}

// Size returns that of a part, and that of the array, along one of the user's axes.
func (p *Parts) Size(axis int) (part, whole int) {
	axis += 3 - p.share.Dims
	return p.size[axis], p.share.Size[axis]
}

// Box returns the indices of a thread's part.
func (p *Parts) Box(thread layout.Index) (b layout.Box) {
	if p.along >= 0 {
		copy(thread[:p.along], thread[1:])
		thread[p.along] = 0
	}
	for axis, nth := range thread {
		b.Lo[axis], b.Hi[axis] = nth*p.size[axis], min((nth+1)*p.size[axis], p.share.Size[axis])
	}
	return b
}

// Batched runs the block, whose body is at a code address, and closes p.
func (p *Parts) Batched(site uintptr, body Body) {
	engine.Batched(p.Threads, site, func(i, j, k int) {
		part, win := p.lend(layout.Index{i, j, k})
		win.hold(1)
		body(layout.Index{i, j, k}, part)
		if win.hold(-1); win != p.last {
			p.evictIfIdle(win)
		}
	})
	p.Close()
}

// Of returns a thread's part, for compiled code.
func (p *Parts) Of(thread layout.Index) element.Items {
	part, win := p.lend(thread)
	if !p.Threads.World().ReusesScratch() {
		win.hold(1)
	}
	return part
}
