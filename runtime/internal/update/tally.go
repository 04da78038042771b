package update

import (
	"math"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/number"
)

// Counts for a large array first go to tallies of one byte, which stay in the
// cache, and carry into an ordinary update. Where even those are too many, each
// count waits in the queue of its stretch of them, until that is worth loading.

const (
	tallyBits  = 16 // of a place in a stretch
	tallyQueue = 1 << (tallyBits - 3)
)

// cachedCells and cachedTallies are how many bytes of each are quick enough.
var cachedCells, cachedTallies = 256 << 10, 2 << 20

func (o *outbox) suitsTallies(threads int) bool {
	elements, size := o.shard.Len(), o.shard.Type.Size
	return o.op == Add && o.ordered && elements <= 8*threads && size > 1 && elements > cachedCells/size
}

// A counter is an outbox's tallies.
type counter[T number.Integer] struct {
	box     *outbox // not embedded, or each of its methods would be wrapped for each T
	all     []uint8
	queues  element.Pooled[[tallyQueue + element.CacheLine/2]uint16] // padded, or their ends would compete for a few sets of the cache
	lengths element.Pooled[uint16]
}

// startCounting has the first small addition open the tallies.
func (o *outbox) startCounting() {
	if o.counter.first == nil {
		o.counter = o.combine.newCounter(o)
	}
	o.Post[Add] = o.counter.first
}

// counting is a counter's methods, whatever its type.
type counting struct {
	first, tally, queue poster
	finish              func()
}

func newCounter[T number.Integer](o *outbox) counting {
	c := &counter[T]{box: o}
	return counting{posterOf(c.first), posterOf(c.tally), posterOf(c.queuer()), c.finish}
}

func isSmall[T number.Integer](v T) bool { return uint64(v) < 16 }

func (c *counter[T]) first(flat int, v T) {
	if !isSmall(v) {
		*(*T)(c.box.post(Add, flat)) = v
		return
	}
	c.box.tallies.Resize(c.box.shard.Len())
	c.all = c.box.tallies.Items
	clear(c.all)
	if len(c.all) <= cachedTallies {
		c.box.Tallies, c.box.Post[Add] = c.all, c.box.counter.tally
	} else {
		c.queues.Resize(len(c.all)>>tallyBits + 1)
		c.lengths.Resize(len(c.queues.Items))
		clear(c.lengths.Items)
		c.box.Post[Add] = c.box.counter.queue
	}
	c.tally(flat, v)
}

func (c *counter[T]) tally(flat int, v T) {
	if uint(flat) < uint(len(c.all)) {
		tally := &c.all[flat]
		if sum := uint64(*tally) + uint64(v); sum <= math.MaxUint8 {
			*tally = uint8(sum)
			return
		}
		v, *tally = v+T(*tally), 0
	}
	*(*T)(c.box.post(Add, flat)) = v
}

// queuer returns a closure, where a method value would cost each count two more calls.
func (c *counter[T]) queuer() func(flat int, v T) {
	return func(flat int, v T) {
		if v != 1 || uint(flat) >= uint(len(c.all)) {
			c.tally(flat, v)
			return
		}
		stretch := flat >> tallyBits
		n := c.lengths.Items[stretch]
		c.queues.Items[stretch][n%tallyQueue], c.lengths.Items[stretch] = uint16(flat), n+1
		if n+1 == tallyQueue {
			c.drain(stretch)
		}
	}
}

func (c *counter[T]) drain(stretch int) {
	first := stretch << tallyBits
	tallies := c.all[first:min(first+1<<tallyBits, len(c.all))]
	element.Load(tallies)
	for places := c.queues.Items[stretch][:c.lengths.Items[stretch]]; len(places) > 0; {
		if places = countUp(tallies, places); len(places) > 0 {
			c.tally(first+int(places[0]), 1)
			places = places[1:]
		}
	}
	c.lengths.Items[stretch] = 0
}

// countUp stops at a tally that is full, and returns the places from that one on.
func countUp(tallies []uint8, places []uint16) []uint16 {
	for k, place := range places {
		if tallies[place] == math.MaxUint8 {
			return places[k:]
		}
		tallies[place]++
	}
	return nil
}

// finish brings the tallies up to date.
func (c *counter[T]) finish() {
	for stretch := range c.queues.Items {
		c.drain(stretch)
	}
	c.queues.Release()
	c.lengths.Release()
	c.box.Tallies, c.all = c.all, nil
}
