package update

import (
	"bytes"
	"errors"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/number"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// Layers take the Adds of a flux whose threads are dealt in turn, so that hardly any element has
// them all from one rank. Each Add in the code, a site, has a layer with a value for each of the rank's
// threads. The owner of an element adds up the layers in the order of their shifts, which is that of the threads.
type layers struct {
	*Claim
	values  element.PooledItems
	threads layout.Box // by local index

	// The thread that has last had to look for its place.
	thread, seq int
	index       layout.Index
}

// A summing is what layers need of a type of number.
type summing struct {
	nothing element.Items // the one that changes no sum
	fill    func(element.Items)
	add     func(to, from element.Items, m *element.Move)
}

func summingOf[T number.Number](nothing T) *summing {
	return &summing{element.ItemsOf([]T{nothing}), func(items element.Items) { element.Fill(element.As[T](items), nothing) }, addMoved[T]}
}

func addMoved[T number.Number](to, from element.Items, m *element.Move) {
	sums, values := element.As[T](to), element.As[T](from)
	m.EachRow(func(at, step, source, sourceStep, n int) {
		if step == 1 && sourceStep == 1 {
			row := sums[at:][:n]
			for k, v := range values[source:][:n] {
				row[k] += v
			}
			return
		}
		for range n {
			sums[at] += values[source]
			at, source = at+step, source+sourceStep
		}
	})
}

// openLayers returns the table in which a sweep finds the lanes of the sites.
func (o *outbox) openLayers(c *Claim) *schedule.Table {
	l, p := &o.layers, &o.patch
	*l = layers{Claim: c, threads: c.domain.Local(c.box), thread: -1}
	l.values = o.shard.Type.Borrow(len(c.sites) * l.threads.Len())
	o.store.sum.fill(l.values.Items)
	p.memory, p.box = *o.shard, o.shard.Whole()
	p.memory.Data = l.values.Items
	table := p.tableFor(c)
	table.Layers = c.sites
	return table
}

var errUnforeseen = errors.New("par: an update is not among those worked out for the block; a number captured into an index must not change during it")

// placeInLayers returns where the running thread's Add to an element goes, if that has no lane. Of the
// sites that have its shift it takes the first that is free, which keeps their order.
func (o *outbox) placeInLayers(i, j, k int) unsafe.Pointer {
	l, s := &o.layers, o.shard
	if !s.Has(i, j, k) {
		panic(s.OutOfRange(i, j, k))
	}
	l.enter(*o.thread)
	by, nothing := layout.Index{i - l.index[0], j - l.index[1], k - l.index[2]}, s.Type.Bytes(o.store.sum.nothing)
	for n := range l.layered.shifts {
		if shift := &l.layered.shifts[n]; shift.By == by && shift.Threads.Has(l.index) {
			if place := s.Type.At(l.values.Items, shift.layer*l.threads.Len()+l.seq); bytes.Equal(unsafe.Slice((*byte)(place), len(nothing)), nothing) {
				return place
			}
		}
	}
	panic(errUnforeseen)
}

func (l *layers) enter(thread int) {
	switch {
	case thread == l.thread:
	case thread == l.thread+1 && l.thread >= 0 && l.index[2]+1 < l.box.Hi[2]:
		l.index[2], l.seq = l.index[2]+1, l.seq+1
	default:
		l.index, l.seq = l.domain.Unflat(thread), 0
		for axis, a := range l.domain.Axes {
			_, local := a.Locate(l.index[axis])
			l.seq = l.seq*(l.threads.Hi[axis]-l.threads.Lo[axis]) + local - l.threads.Lo[axis]
		}
	}
	l.thread = thread
}

// divideLayers appends a message for each other owner that this rank's threads reach.
func (o *outbox) divideLayers(messages []Message) []Message {
	t := o.shard.Type
	for _, send := range o.layers.layered.sends {
		if send.peer == o.shard.Rank {
			continue
		}
		b, payload := element.WithHeader[byte](o.store.header, send.size*t.Size)
		for _, moves := range send.moves {
			for k := range moves {
				t.Move(t.View(payload, send.size), o.layers.values.Items, &moves[k])
			}
		}
		messages = append(messages, Message{Peer: send.peer, Buffer: b, Count: send.size})
	}
	return messages
}

func (o *outbox) applyLayers(received []Message) {
	l, s := &o.layers, o.shard
	add := func(from element.Items, moves []element.Move) {
		for k := range moves {
			o.store.sum.add(s.Data, from, &moves[k])
		}
	}
	for shift := range l.layered.shifts {
		for _, send := range l.layered.sends {
			if send.peer == s.Rank {
				add(l.values.Items, send.moves[shift])
			}
		}
		for _, m := range received {
			if m.Count > 0 {
				add(s.Type.View(m.Buffer.Bytes[o.store.header:], m.Count), l.from(m.Peer, s.Layout).moves[shift])
			}
		}
	}
}
