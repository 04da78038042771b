package update

import (
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// An Outbox takes a phase's updates of one array in place of the log, when they
// are all of one kind and no thread reads its own. They then need no thread
// numbers: either they commute, or the threads run in order and so do the ranks.
// Each goes straight into its owner's message.
type Outbox[T any] struct {
	// Cells, if there are any, stand for the array by flat index, and are updated
	// in place of calling Post.
	Cells []T
	// Tallies, if there are any, take the additions of integers that fit in them.
	Tallies []uint8
	// Post takes an update for which there is no cell.
	Post func(flat int, v T)
}

// An outbox starts with the fields of an Outbox, of whatever type.
type outbox struct {
	Cells   element.Items
	Tallies []uint8
	Post    poster

	store   *Store
	shard   *element.Shard
	combine *combining
	plainly poster // without tallies
	counter counting

	op      Op
	state   outboxState
	ordered bool // the array's flat indices are its positions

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

func posterOf[T any](post func(flat int, v T)) poster { return *(*poster)(unsafe.Pointer(&post)) }

type outboxState uint8

const (
	shut    outboxState = iota
	logging             // a condition has failed, and updates go to the log after all
	posting
	inPlace // the cells are the shard
)

// A Phase is what decides the way that an outbox takes.
type Phase struct {
	Domain   *layout.Layout // of the threads
	Threads  int            // on this rank
	Private  bool           // no thread reads the array
	Repeated bool           // more than one place in the block updates it
}

// OpenOutbox returns the outbox of a store whose updates are of type T. If direct, it
// writes to the shard itself, which no other rank may then still be reading.
func OpenOutbox[T any](s *Store, op Op, phase Phase) (_ *Outbox[T], direct bool) {
	o, direct := s.outbox.open(op, phase)
	if o.plainly == nil {
		o.plainly = posterOf(func(flat int, v T) { *(*T)(o.post(flat)) = v })
	}
	if o.Post == nil {
		o.Post = o.plainly
	}
	return (*Outbox[T])(unsafe.Pointer(o)), direct
}

func (o *outbox) open(op Op, phase Phase) (_ *outbox, direct bool) {
	s := o.shard
	if o.state != shut && o.op != op {
		// The array has two names, and another kind of update under each.
		return &outbox{store: o.store, shard: s, op: op, state: logging}, false
	}
	if o.state != shut {
		return o, false
	}
	o.op, o.ordered, o.toDense = op, s.RankOrdered(), -1
	commutes := o.combine != nil && op != Set
	switch {
	case phase.Repeated || int64(s.Len()) > element.MaxNarrow:
		o.state = logging
	case !commutes && !phase.Domain.RankOrdered():
		o.state = logging
	case phase.Private && s.Ranks() == 1 && s.Type.Row == nil && (!commutes || !o.suitsTallies(phase.Threads)):
		o.state, o.Cells, direct = inPlace, s.Data, true
	default:
		if o.state = posting; o.outgoing == nil {
			o.outgoing = make([]openMessage, s.Ranks())
		}
		if commutes {
			o.planCombining(phase.Threads)
		}
		o.own = commutes && phase.Private && s.Ranks() == 1
		direct = o.own
	}
	return o, direct
}

// Flat returns the flat index of an index, and panics if it is out of range.
func (o *Outbox[T]) Flat(i, j, k int) int {
	s := (*outbox)(unsafe.Pointer(o)).shard
	if !s.Has(i, j, k) {
		panic(s.OutOfRange(i, j, k))
	}
	return s.Flat(i, j, k)
}

// post returns where the value of an update goes.
func (o *outbox) post(flat int) unsafe.Pointer {
	s, position := o.shard, flat
	if uint(flat) >= uint(s.Len()) {
		panic(s.OutOfRange(0, 0, flat))
	}
	if !o.ordered || o.state == logging {
		at := s.Unflat(flat)
		if o.state == logging {
			return o.store.record(o.op, at[0], at[1], at[2])
		}
		position = s.Position(at[0], at[1], at[2])
	}
	owner, offset := s.Holder(position)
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
	d.grow(o.store.header, room, o.store.value.Size)
}

func (o *outbox) hasUpdates() bool {
	return o.state == inPlace || len(o.owners) > 0 || o.tallies.Items != nil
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
			messages = append(messages, o.outgoing[owner].seal(owner))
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
		if d := &o.outgoing[owner]; d.buffer != nil {
			d.seal(owner).Buffer.Release()
		}
	}
	clear(o.scatters)
	o.cells.Release()
	o.tallies.Release()
	o.state, o.Cells, o.Tallies, o.Post, o.owners = shut, element.Items{}, nil, nil, o.owners[:0]
}
