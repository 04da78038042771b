package schedule

import (
	"github.com/commopt/commopt/runtime/internal/element"
)

// A Gathered is the values of some irregular reads.
type Gathered struct {
	table *Table
	*Inspection
}

// Gathered returns the values of the reads, which t has once it is filled.
func (in *Inspection) Gathered(t *Table) Gathered { return Gathered{t, in} }

// Table returns the values that one read's slots lead to.
func (g Gathered) Table(read int) element.Items {
	t, w := g.table, &g.wants[read]
	g.startClock()
	switch {
	case w.windows == 0 && g.byPosition && !g.inPlace:
		return g.spread()
	case w.windows == 0:
		return g.values()
	}
	for len(t.strips) <= read {
		t.strips = append(t.strips, element.PooledItems{})
	}
	strips := &t.strips[read]
	if strips.Buffer == nil {
		t.spread.Release()
		*strips = t.shard.Type.Borrow(w.len())
		g.deal(w, strips.Items)
	}
	return strips.Items
}

func (g Gathered) values() element.Items {
	switch {
	case g.Shared:
		return g.table.Whole
	case g.inPlace:
		return g.table.shard.Data
	}
	return g.table.Values.Items
}

// spread returns the shard and the replies, each at its position.
func (g Gathered) spread() element.Items {
	table, s, t := g.table, g.table.shard, g.table.shard.Type
	if table.spread.Buffer != nil {
		return table.spread.Items
	}
	table.releaseStrips()
	table.spread = t.Borrow(s.Len())
	stretch, loops := stretchFor(s.Len()), stagerFor(t.Size)
	for window, first := 0, 0; first < s.Len(); window, first = window+1, first+stretch {
		if holdsWindow(s.Layout, window, stretch) {
			t.Copy(table.spread.Items, first, s.Data, first-s.Base, min(stretch, s.Len()-first))
		} else {
			loops.spread(t.From(table.spread.Items, first), t.From(table.Values.Items, g.wanted.below(first)), g.wanted.inWindow(window, stretch))
		}
	}
	return table.spread.Items
}

func (g Gathered) deal(w *Wants, strips element.Items) {
	s, t, stretch := g.table.shard, g.table.shard.Type, w.stretch
	remote, loops := t.Borrow(stretch), stagerFor(t.Size)
	defer remote.Release()
	loops.deal(&w.staging, strips, func(window int) element.Items {
		switch {
		case !g.byPosition || g.inPlace:
			return windowOf(t, g.values(), window*stretch, stretch)
		case holdsWindow(s.Layout, window, stretch):
			return windowOf(t, s.Data, window*stretch-s.Base, stretch)
		}
		first := g.wanted.below(window * stretch)
		if w.renumbered {
			return windowOf(t, g.table.Values.Items, first, g.wanted.below(min((window+1)*stretch, s.Len()))-first)
		}
		loops.spread(remote.Items, t.From(g.table.Values.Items, first), g.wanted.inWindow(window, stretch))
		return remote.Items
	})
}

// Slots returns one read's slots from its first, at least up to end if there are
// as many. The loop has used those before next, and will use the others now.
func (g Gathered) Slots(read, next, end int) []uint32 {
	g.deinterleave(read)
	end = g.load(read, next, end)
	return g.wants[read].narrow.Items[:end:end]
}

// load brings into the cache the strips that some slots lead into, and returns where those end.
func (g Gathered) load(read, next, end int) int {
	w := &g.wants[read]
	if w.windows == 0 {
		return w.len()
	}
	end = min((end+w.stretch-1)&^(w.stretch-1), w.len())
	t := g.table.shard.Type
	element.Load(t.Bytes(t.Cut(g.table.strips[read].Items, next&^(w.stretch-1), end)))
	return end
}

// Kept returns what Keep has recorded for one read.
func Kept[T any](g Gathered, read int) []T {
	g.deinterleave(read)
	w := &g.wants[read]
	return element.ValuesIn[T](w.kept.Items, w.len())
}

// Inspected reports whether the reads have slots, which they lack if their inspector gave up.
func (g Gathered) Inspected() bool { return !g.gaveUp }

// A Cursor finds one read's values in its table, whether or not they have slots.
type Cursor struct {
	gathered Gathered
	read     int
	slots    []uint32
	next     int
}

// Cursor returns that of a read, after Wait.
func (g Gathered) Cursor(read int) Cursor { return Cursor{gathered: g, read: read} }

// Direct returns the length up to which an index is its own place.
func (c *Cursor) Direct() int {
	if s := c.gathered.table.shard; c.gathered.gaveUp && s.Dims == 1 && s.Contiguous() {
		return s.Len()
	}
	return 0
}

// Next returns the place of the read's next value, which is that of the given index.
func (c *Cursor) Next(i, j, k int) int {
	g := &c.gathered
	if g.gaveUp {
		return g.table.shard.Resolved(g.table.shard.Position(i, j, k))
	}
	if c.next++; c.next > len(c.slots) {
		if c.slots = g.Slots(c.read, c.next-1, c.next); c.next > len(c.slots) {
			panic(ErrRanDry)
		}
	}
	return int(c.slots[c.next-1])
}
