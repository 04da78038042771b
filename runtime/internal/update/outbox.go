package update

import (
	"slices"
	"strconv"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// An Outbox takes a phase's updates of one array, when no thread reads its own, and
// the rank's threads run in order or their updates commute.
//
// An element that no other rank updates then gets its updates in the right order as they
// come, so it is updated in place. Any other update goes straight into its owner's
// message, if all are of one kind and need no thread numbers: they commute, or the ranks
// are in order too. Otherwise it goes there with its thread's number.
type Outbox[T any] struct {
	Frame
	// Cells stand for the elements that have places below their length, and are
	// updated in place of calling Post.
	Cells []T
	// Tallies, if there are any, take the additions of integers that fit in them.
	Tallies []uint8
	// Post takes an update, of each kind, for which there is no cell.
	Post [ops]func(place int, v T)
	// Patch is where a sweep finds the elements that are updated in place, if it can.
	Patch *schedule.Table
}

// An outbox starts with the fields of an Outbox, of whatever type.
type outbox struct {
	Frame
	Cells   element.Items
	Tallies []uint8
	Post    [ops]poster
	Patch   *schedule.Table

	store   *Store
	shard   *element.Shard
	combine *combining
	plainly [ops]poster // without tallies
	counter counting

	op      Op
	state   outboxState
	ordered bool // the array's flat indices are its positions
	patch   patch
	layers  layers
	direct  uint  // the places below this are positions, and go straight to messages
	bases   []int // of the shards

	thread   *int          // the number of the running one
	outgoing []openMessage // by owner
	owners   []int         // whose messages are begun
	scatters []element.Scatter
	cells    element.PooledItems
	own      bool // the shard can stand in for cells
	tallies  element.Pooled[uint8]
	toDense  int // how many more updates make cells worth their cost
}

// A poster is a Post of whatever type.
type poster func()

func posterOf[T any](post func(place int, v T)) poster { return *(*poster)(unsafe.Pointer(&post)) }

// An outboxState says where an update goes that has no cell.
type outboxState uint8

const (
	shut      outboxState = iota
	logging               // to the store, which other places in the block log to as well
	layered               // to the thread's place in a layer
	numbering             // to the owner's message, as an entry of a log
	posting               // to the owner's message, as a scatter
)

// A Phase is what decides the way that an outbox takes.
type Phase struct {
	Domain   *layout.Layout // of the threads
	Threads  int            // on this rank
	Thread   *int           // the number of the one that runs
	Private  bool           // no thread reads the array
	Repeated bool           // more than one place in the block updates it
	Sites    []int          // if each Add is made once at most: their places in the claim's pattern, in a thread's order
	Claim    *Claim         // nil on all ranks, unless the indices have closed forms
}

// OpenOutbox returns the outbox of a store whose updates are of type T. If direct, it
// writes to the shard itself, which no other rank may then still be reading. That is
// the same on all ranks.
func OpenOutbox[T any](s *Store, op Op, phase Phase) (_ *Outbox[T], direct bool) {
	o := &s.outbox
	if o.plainly[0] == nil {
		for op := range Op(ops) {
			o.plainly[op] = posterOf(newPost[T](o, op))
		}
	}
	return (*Outbox[T])(unsafe.Pointer(o)), o.state == shut && o.open(op, phase)
}

func (o *outbox) open(op Op, phase Phase) (direct bool) {
	s := o.shard
	o.op, o.ordered, o.toDense, o.Post, o.state = op, s.RankOrdered(), -1, o.plainly, logging
	if phase.Repeated || s.Listed() != nil {
		return false
	}
	if c := phase.Claim; c != nil && c.domain != nil && phase.Sites != nil && !s.Contiguous() && c.layering(phase.Sites, s.Layout) != nil {
		o.state, o.thread, o.Patch = layered, phase.Thread, o.openLayers(c)
		return false
	}
	commutes := o.combine != nil && op != Set && op != Mixed
	if o.state, o.thread = numbering, phase.Thread; o.outgoing == nil {
		o.outgoing, o.bases = make([]openMessage, s.Ranks()), s.Bases()
	}
	if op != Mixed && int64(s.Len()) <= element.MaxNarrow && (commutes || phase.Domain.RankOrdered()) {
		o.state = posting
	}
	box, claims := o.claimed(commutes, phase)
	if !box.Empty() {
		o.Frame, o.Cells = frameOf(box, s.Count), o.patch.open(s, box, !phase.Private)
		if phase.Claim != nil {
			o.Patch = o.patch.tableFor(phase.Claim)
		}
	} else if o.state == posting && o.ordered {
		o.frameWhole()
	}
	if o.own = phase.Private && s.Ranks() == 1; commutes && o.state == posting {
		o.planCombining(phase.Threads)
	}
	return o.own || claims && phase.Private
}

// frameWhole makes an element's place its flat index.
func (o *outbox) frameWhole() {
	if o.Frame = frameOf(o.shard.Whole(), o.shard.Size); o.ordered {
		o.direct = uint(o.shard.Len())
	}
}

// copiedPerUpdate is how many elements can be copied to a shadow in the time that it takes to post one.
const copiedPerUpdate = 16

// claimed returns the box to update in place, and whether any rank may have one.
func (o *outbox) claimed(commutes bool, phase Phase) (box layout.Box, claims bool) {
	s, updates := o.shard, phase.Threads
	switch c := phase.Claim; {
	case s.Type.Row != nil || !s.Contiguous():
		return box, false
	case c != nil && commutes:
		box, updates = c.Reached, c.Count
	case c != nil:
		box, updates = c.Alone, c.Count
	case s.Ranks() > 1, commutes && (!phase.Private || o.suitsTallies(phase.Threads)):
		return box, false
	default:
		box = s.Whole()
	}
	if !phase.Private && box.Len()/copiedPerUpdate > updates {
		return layout.Box{}, true
	}
	return box, true
}

// newPost returns post for values of type T. It spells out the usual case, because the
// user's package, which compiles it, cannot inline the functions of this one.
func newPost[T any](o *outbox, op Op) func(place int, v T) {
	pairSize := element.PairSize(element.SizeOf[T]())
	return func(place int, v T) {
		if uint(place) < o.direct && o.toDense != 1 {
			owner := 0 // as in Layout.Holder
			for n := len(o.bases) - 1; n > 1; n -= n >> 1 {
				owner += n >> 1 &^ ((place - o.bases[owner+n>>1]) >> (strconv.IntSize - 1))
			}
			if d := &o.outgoing[owner]; d.N < d.room {
				pair := (*element.Pair[T])(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.Bytes)), d.N>>1*pairSize))
				pair.Offsets[d.N&1], pair.Values[d.N&1] = uint32(place-o.bases[owner]), v
				d.N, o.toDense = d.N+1, o.toDense-1
				return
			}
		}
		*(*T)(o.post(op, place)) = v
	}
}

// post returns where the value of an update goes.
func (o *outbox) post(op Op, place int) unsafe.Pointer {
	s := o.shard
	i, j, k := o.I, o.J, o.K
	switch {
	case s.Dims == 1:
		k = place + o.Lo2
	case place >= 0: // the frame is the whole array's
		if o.ordered {
			return o.postAt(place)
		}
		at := s.Unflat(place)
		i, j, k = at[0], at[1], at[2]
	}
	if o.state == logging {
		return o.store.record(op, i, j, k)
	} else if o.state == layered {
		return o.placeInLayers(i, j, k)
	} else if o.state == posting && o.ordered && s.Has(i, j, k) {
		return o.postAt(s.Flat(i, j, k))
	}
	owner, position := s.Find(i, j, k)
	if o.state == posting {
		return o.postTo(owner, position-o.bases[owner])
	}
	d, stride := &o.outgoing[owner], o.store.stride
	if d.N == d.room {
		o.makeRoom(owner)
	}
	d.N++
	return writeEntry(d.Bytes[(d.N-1)*stride:], stride, *o.thread, position, op)
}

func (o *outbox) postAt(position int) unsafe.Pointer { return o.postTo(o.shard.Holder(position)) }

func (o *outbox) postTo(owner, offset int) unsafe.Pointer {
	d := &o.outgoing[owner]
	if d.N == d.room {
		o.makeRoom(owner)
	}
	if o.toDense--; o.toDense == 0 {
		o.openCells()
	}
	return d.Add(offset)
}

func (o *outbox) makeRoom(owner int) {
	d := &o.outgoing[owner]
	room := 2 * d.N
	if d.N == 0 {
		o.owners, room = append(o.owners, owner), d.last+d.last/16+16
	}
	d.room, d.Size = (room+1)&^1, o.store.value.Size
	d.grow(o.store.header, o.sizeOf(d.room), o.shard.Type.Row != nil && owner == o.shard.Rank)
}

// sizeOf returns the bytes that some updates take in a message.
func (o *outbox) sizeOf(updates int) int {
	if o.state == numbering {
		return updates * o.store.stride
	}
	return (updates + 1) / 2 * element.PairSize(o.store.value.Size)
}

func (o *outbox) seal(owner int) Message {
	d := &o.outgoing[owner]
	return d.seal(owner, o.sizeOf(d.N))
}

// numbered returns how many updates have gone to messages with their threads' numbers.
func (o *outbox) numbered() (n int) {
	for k := 0; o.state == numbering && k < len(o.owners); k++ {
		n += o.outgoing[o.owners[k]].N
	}
	return n
}

func (o *outbox) hasUpdates() bool {
	return !o.patch.box.Empty() || len(o.owners) > 0 || o.tallies.Items != nil
}

// divide appends a message for each other owner that has updates, and keeps this rank's.
func (o *outbox) divide(messages []Message) []Message {
	if o.tallies.Items != nil {
		o.counter.finish()
	}
	if o.cells.N > 0 || o.Tallies != nil {
		return o.divideCells(messages)
	}
	slices.Sort(o.owners)
	for _, owner := range o.owners {
		if owner != o.shard.Rank {
			messages = append(messages, o.seal(owner))
		}
	}
	return messages
}

// collect merges in the updates that were combined, and returns the others. They are,
// like the messages, in the order of their ranks.
func (o *outbox) collect(received []Message) []element.Scatter {
	s, scatters := o.shard, o.scatters[:0]
	if o.cells.N > 0 {
		o.combine.mergeCells(s.Data, o.op, s.Type.Cut(o.cells.Items, s.Base, s.Base+s.Data.N))
	}
	if o.Tallies != nil {
		o.combine.mergeTallies(s.Data, o.Tallies[s.Base:][:s.Data.N])
	}
	before := 0
	for _, m := range received {
		payload := m.Buffer.Bytes[o.store.header:]
		if m.Width != 0 {
			o.combine.merge(s.Data, o.op, m.Width, payload)
			continue
		}
		if scatters = append(scatters, element.Scatter{N: m.Count, Size: o.store.value.Size, Bytes: payload}); m.Peer < s.Rank {
			before++
		}
	}
	o.scatters = slices.Insert(scatters, before, o.outgoing[s.Rank].Scatter)
	return o.scatters
}

// EndPhase shuts the outbox, and returns its memory to the pool.
func (s *Store) EndPhase() {
	o := &s.outbox
	for _, owner := range o.owners {
		if o.outgoing[owner].buffer != nil {
			o.seal(owner).Buffer.Release()
		}
	}
	clear(o.scatters)
	o.cells.Release()
	o.tallies.Release()
	o.layers.values.Release()
	o.layers.Claim = nil
	o.state, o.Frame, o.Cells, o.Tallies, o.owners = shut, Frame{}, element.Items{}, nil, o.owners[:0]
	o.Patch, o.direct = nil, 0
	o.patch.close()
}
