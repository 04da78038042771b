package engine

import (
	"github.com/commopt/commopt/runtime/internal/node"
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

	share   *Share
	log     func(op Op, i, j, k int, v T)
	combine *combining[T]

	op      Op
	state   outboxState
	ordered bool // the array's flat indices are its positions

	drafts  []draft[T] // by owner
	owners  []int      // whose drafts are begun
	mail    []letter[T]
	cells   pooled[T]
	own     []T // the share, if it can stand in for cells
	tallies pooled[uint8]
	counter counting[T]
	plainly func(flat int, v T) // Post, without tallies
	toDense int                 // how many more updates make cells worth their cost
}

type outboxState uint8

const (
	shut    outboxState = iota
	logging             // a condition has failed, and updates go to the log after all
	posting
	inPlace // the cells are the share
)

// A pair is two updates. Apart, each offset could be followed by padding.
type pair[T any] struct {
	offsets [2]uint32
	values  [2]T
}

// A letter is one rank's n updates for one owner, in order.
type letter[T any] struct {
	n     int
	pairs []pair[T]
}

func (l *letter[T]) at(k int) (offset uint32, value T) {
	p := &l.pairs[k>>1]
	return p.offsets[k&1], p.values[k&1]
}

func (l *letter[T]) add(offset int, value T) {
	p := &l.pairs[l.n>>1]
	p.offsets[l.n&1], p.values[l.n&1] = uint32(offset), value
	l.n++
}

// A draft is a letter that is being written in its message.
type draft[T any] struct {
	letter[T]
	message *node.Buffer
	last    int // the length of the one before it
}

func (d *draft[T]) grow(room int) {
	b, pairs := newMessage[pair[T]](envelope{}, (room+1)/2)
	copy(pairs, d.pairs)
	d.message.Release()
	d.message, d.pairs = b, pairs
}

// seal returns the message, and leaves d empty.
func (d *draft[T]) seal(header envelope) *node.Buffer {
	b := d.message
	header.version = uint64(d.n)
	*headerOf[envelope](b) = header
	b.Bytes = b.Bytes[:sizeOf[envelope]()+(d.n+1)/2*sizeOf[pair[T]]()]
	*d = draft[T]{last: d.n}
	return b
}

// OutboxOf returns the outbox of a share whose updates are of type T. It is called after the
// phase's announcements. If private, no thread reads s in this phase.
func OutboxOf[T any](x *Exec, s *Share, op Op, private bool) *Outbox[T] {
	o := &s.store.(*Store[T]).outbox
	if o.state != shut && o.op != op {
		// The array has two names, and another kind of update under each.
		other := &Outbox[T]{share: o.share, log: o.log, op: op, state: logging}
		other.Post = other.post
		return other
	}
	if o.state != shut {
		return o
	}
	o.op, o.ordered, o.toDense = op, s.RankOrdered(), -1
	commutes := o.combine != nil && op != Set
	switch {
	case s.announcements > 1 || int64(s.Len()) > maxNarrow:
		o.state = logging
	case !commutes && !x.domain.space.RankOrdered():
		o.state = logging
	case private && s.Ranks() == 1 && s.form.row == nil && (!commutes || !o.suitsTallies(x.Threads())):
		s.quiesce()
		o.state, o.Cells = inPlace, As[T](s.data)
	default:
		if o.state = posting; o.drafts == nil {
			o.drafts = make([]draft[T], s.Ranks())
		}
		if commutes {
			o.planCombining(x.Threads())
		}
		if commutes && private && s.Ranks() == 1 {
			s.quiesce()
			o.own = As[T](s.data)
		}
	}
	return o
}

// Flat returns the flat index of an index, and panics if it is out of range.
func (o *Outbox[T]) Flat(i, j, k int) int {
	if !o.share.Has(i, j, k) {
		panic(o.share.OutOfRange(i, j, k))
	}
	return o.share.Flat(i, j, k)
}

func (o *Outbox[T]) post(flat int, v T) {
	s, position := o.share, flat
	if uint(flat) >= uint(s.Len()) {
		panic(s.OutOfRange(0, 0, flat))
	}
	if !o.ordered || o.state == logging {
		at := s.Unflat(flat)
		if o.state == logging {
			o.log(o.op, at[0], at[1], at[2], v)
			return
		}
		position = s.Position(at[0], at[1], at[2])
	}
	owner, offset := s.Holder(position)
	d := &o.drafts[owner]
	if d.n == 2*len(d.pairs) {
		o.makeRoom(owner)
	}
	d.add(offset, v)
	if o.toDense--; o.toDense == 0 {
		o.openCells()
	}
}

func (o *Outbox[T]) makeRoom(owner int) {
	d := &o.drafts[owner]
	if d.n > 0 {
		d.grow(2 * d.n)
		return
	}
	o.owners = append(o.owners, owner)
	d.grow(d.last + d.last/16 + 16)
}

func (o *Outbox[T]) hasUpdates() bool {
	return o.state == inPlace || len(o.owners) > 0 || o.tallies.items != nil
}

// divide appends a message for each other owner that has updates, and keeps this rank's.
func (o *Outbox[T]) divide(parcels []parcel, header envelope) []parcel {
	if o.tallies.items != nil {
		o.counter.finish()
	}
	if o.cells.items != nil || o.Tallies != nil {
		return o.divideCells(parcels, header)
	}
	o.owners = distinct(o.owners)
	for _, owner := range o.owners {
		if owner != o.share.Rank {
			parcels = append(parcels, parcel{owner, o.drafts[owner].seal(header)})
		}
	}
	return parcels
}

// letters merges in the updates that were combined, and returns the others. They are, like the deliveries, in the order of their ranks.
func (o *Outbox[T]) letters(data []T, deliveries []delivery) []letter[T] {
	s, letters := o.share, o.mail[:0]
	if o.cells.items != nil {
		o.combine.mergeCells(data, o.op, o.cells.items[s.Base:][:len(data)])
	}
	if o.Tallies != nil {
		o.combine.mergeTallies(data, Add, o.Tallies[s.Base:][:len(data)])
	}
	before := 0
	for _, d := range deliveries {
		switch {
		case d.share != s.id:
		case d.flag != 0:
			o.combine.merge(data, o.op, d.message)
		default:
			if letters = append(letters, letter[T]{int(d.version), payloadOf[pair[T], envelope](d.message)}); d.from < s.Rank {
				before++
			}
		}
	}
	o.mail = append(letters, letter[T]{})
	copy(o.mail[before+1:], letters[before:])
	o.mail[before] = o.drafts[s.Rank].letter
	return o.mail
}

func (o *Outbox[T]) shut() {
	for _, owner := range o.owners {
		if d := &o.drafts[owner]; d.message != nil {
			d.seal(envelope{}).Release()
		}
	}
	clear(o.mail)
	o.cells.release()
	o.tallies.release()
	o.own = nil
	o.state, o.Cells, o.Tallies, o.Post, o.owners = shut, nil, nil, o.plainly, o.owners[:0]
}
