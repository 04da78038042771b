package chain

import (
	"time"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/record"
)

// deepestSkew returns how far the last link of a chain may lag behind the first. A deeper chain passes through
// memory less often, but more of a tile's elements are then its neighbours', and more of a share is rim.
func (c *Chain) deepestSkew(l *layout.Layout) int {
	most := [...]int{1: 4 * mostLinks, 2: 24, 3: 12}[l.Dims]
	for axis, a := range l.Axes {
		if a.Ranks > 1 && !c.tiny {
			most = min(most, l.Size[axis]/a.Ranks/6)
		}
	}
	return most
}

// tileSize returns that of the tiles in a box. They follow each other along the first axis that the box has,
// so that what a tile shares with the one before it is still in the cache.
func (c *Chain) tileSize(all layout.Box, skew layout.Index, dims, cache int) (size layout.Index) {
	bytes := 0
	for _, r := range c.arrays {
		if r.share.Dims == dims {
			bytes += r.share.Type.Size * (1 + min(r.shadow.N, 1))
		}
	}
	room, first := cache/max(bytes, 1), 3-dims
	for axis := range size {
		size[axis] = all.Hi[axis] - all.Lo[axis]
	}
	// A tile's own threads take a third of the room, and its skew the rest.
	section := max((room-room/3)/(skew[first]+1), 1)
	switch dims {
	case 3:
		if rows := section/size[2] - skew[1]; rows < 2*skew[1] {
			size[2] = evenly(size[2], max(section/(3*skew[1]+1), c.shortestRow()))
		}
		size[1] = evenly(size[1], max(section/size[2]-skew[1], skew[1], 2))
	case 2:
		size[2] = evenly(size[2], max(section, c.shortestRow()))
	}
	size[first] = 1
	size[first] = max(room/(size[0]*size[1]*size[2])-skew[first], room/3/(size[0]*size[1]*size[2]), 1)
	return size
}

// shortestRow is the least that is worth its start.
func (c *Chain) shortestRow() int {
	if c.tiny {
		return 2
	}
	return 256
}

// evenly returns the length of the fewest equal parts of n that are no longer than most.
func evenly(n, most int) int {
	parts := (n + most - 1) / most
	return (n + parts - 1) / parts
}

// runAhead runs the interiors. If a thread fails, it goes on with the links before that thread's,
// any of which may have a failure that comes first. It returns those, and the failure.
func (c *Chain) runAhead(links []*link) (_ []*link, failure error) {
	var skew layout.Index
	var lines []record.Block
	var key digest.Digest
	dims, threads, recorder := 1, 1, c.world.Node().Recorder()
	for _, l := range links {
		if !l.interior.Empty() && l.sweeps > 0 {
			key = max(key, l.kernel.Domain.Key())
			if threads += l.interior.Meet(l.layout().Mine).Meet(l.kernel.Domain.Box()).Len(); recorder != nil {
				lines = append(lines, l.kernel.Line)
			}
		}
		for axis := 0; axis < len(skew) && !l.interior.Empty(); axis++ {
			skew[axis], dims = max(skew[axis], l.skew[axis]), l.layout().Dims
		}
	}
	all := c.hull(links)
	if all.Empty() {
		return links, nil
	}
	defer recorder.Tiled(lines, recorder.Now())
	sizing, began := c.sizings.Get(key, func() *sizing { return new(sizing) }), time.Now()
	size := c.tileSize(all, skew, dims, c.caches[sizing.begin()])
	var tile layout.Box
	for tile.Lo[2] = all.Lo[2]; tile.Lo[2] < all.Hi[2]; tile.Lo[2] += size[2] {
		for tile.Lo[1] = all.Lo[1]; tile.Lo[1] < all.Hi[1]; tile.Lo[1] += size[1] {
			for tile.Lo[0] = all.Lo[0]; tile.Lo[0] < all.Hi[0]; tile.Lo[0] += size[0] {
				tile.Hi = layout.Index{tile.Lo[0] + size[0], tile.Lo[1] + size[1], tile.Lo[2] + size[2]}
				for k := 0; k < len(links); k++ {
					l := links[k]
					if err := c.runPart(l, within(tile, l.skew, l.skew).Meet(l.interior)); err != nil {
						links, failure = links[:k], err
					}
				}
			}
		}
	}
	sizing.end(float64(time.Since(began)) / float64(threads))
	return links, failure
}

func (c *Chain) runPart(l *link, box layout.Box) (failure error) {
	if box.Empty() {
		return nil
	} else if l.isPoint() {
		s := &l.accesses[0].shard
		offset, _ := s.Near(box.Lo[0], box.Lo[1], box.Lo[2])
		l.point.ApplyTo(s.Type.At(s.Data, offset))
		return nil
	} else if l.sweeps == 0 {
		return nil
	}
	d := l.kernel.Domain
	threads := d.Layout().Local(box.Meet(d.Box()))
	for _, a := range l.accesses {
		if a.aside {
			a.fill(d.Layout().Local(box), threads)
		}
	}
	if threads.Empty() {
		return nil
	}
	return c.play(l, threads)
}
