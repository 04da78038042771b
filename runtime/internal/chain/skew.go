package chain

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// An array is what the links so far have done to one.
type array struct {
	share   *engine.Share
	written bool // by any link of the chain

	// The skews that a link needs, to come after the last writer and after all readers.
	afterWrite, afterReads layout.Index

	// Running ahead, a link may read the elements that are valid, and write those that are free too.
	valid, free  layout.Box
	data, shadow element.Items
}

// far is beyond any index, and does not overflow when it is shifted.
const far = 1 << 60

func (c *Chain) arrayOf(s *engine.Share) *array {
	at := slices.IndexFunc(c.arrays, func(a array) bool { return a.share == s })
	if at < 0 {
		before := layout.Index{-far, -far, -far}
		at, c.arrays = len(c.arrays), append(c.arrays, array{share: s, afterWrite: before, afterReads: before})
	}
	return &c.arrays[at]
}

// cut gives the first links their skews, and returns how many are to share their tiles. It
// goes by what is the same on all ranks, so that none waits while another runs ahead.
func (c *Chain) cut(links []*link) (n int) {
	clear(c.arrays) // those of a longer cut would never be freed
	if c.arrays = c.arrays[:0]; len(links) == 1 {
		return 1
	}
	dims, most := 0, 0
	for n, l := range links {
		c.describe(l)
		if !l.opaque && dims == 0 {
			dims, most = l.layout().Dims, c.deepestSkew(l.layout())
		}
		l.opaque = l.opaque || l.layout().Dims != dims
		if l.opaque && l.isWide() {
			return max(n, 1)
		}
		if c.skew(l); n > 0 && slices.Max(l.skew[:]) > most {
			return n
		}
		for _, a := range l.accesses {
			c.arrayOf(a.share).note(a, l)
		}
	}
	return len(links)
}

// isWide reports whether an opaque link touches so much that the interiors of later links would be small.
func (l *link) isWide() bool {
	return l.sweeps < 0 || slices.ContainsFunc(l.accesses, func(a *access) bool {
		return a.writes && slices.ContainsFunc(l.footprint(a), func(b layout.Box) bool { return 4*b.Len() > a.share.Len() })
	})
}

// skew puts a link's tiles so far behind that each finds what it reads, and overwrites nothing that is still to be read.
func (c *Chain) skew(l *link) {
	l.skew = layout.Index{}
	for k := 0; k < len(l.accesses) && !l.opaque; k++ {
		a := l.accesses[k]
		before := c.arrayOf(a.share)
		for axis := range l.skew {
			if l.skew[axis] = max(l.skew[axis], before.afterWrite[axis]+a.hi[axis]); a.writes {
				l.skew[axis] = max(l.skew[axis], before.afterReads[axis])
			}
		}
	}
}

func (r *array) note(a *access, l *link) {
	if r.written = r.written || a.writes; l.opaque {
		return
	}
	for axis, skew := range l.skew {
		if r.afterReads[axis] = max(r.afterReads[axis], skew-a.lo[axis]); a.writes {
			r.afterWrite[axis] = skew
		}
	}
}
