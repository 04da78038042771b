package engine

import (
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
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

	share   *Share
	combine *combining
	plainly poster // without tallies
	counter counting

	op      Op
	state   outboxState
	ordered bool // the array's flat indices are its positions

	drafts  []draft // by owner
	owners  []int   // whose drafts are begun
	mail    []element.Scatter
	cells   element.PooledItems
	own     bool // the share can stand in for cells
	tallies element.Pooled[uint8]
	toDense int // how many more updates make cells worth their cost
}

// A poster is a Post of whatever type.
type poster func()

func posterOf[T any](post func(flat int, v T)) poster { return *(*poster)(unsafe.Pointer(&post)) }

type outboxState uint8

const (
	shut    outboxState = iota
	logging             // a condition has failed, and updates go to the log after all
	posting
	inPlace // the cells are the share
)

// OutboxOf returns the outbox of a share whose updates are of type T. It is called after the
// phase's announcements. If private, no thread reads s in this phase.
func OutboxOf[T any](x *Exec, s *Share, op Op, private bool) *Outbox[T] {
	o := s.store.outbox.open(x, op, private)
	if o.plainly == nil {
		o.plainly = posterOf(func(flat int, v T) { *(*T)(o.post(flat)) = v })
	}
	if o.Post == nil {
		o.Post = o.plainly
	}
	return (*Outbox[T])(unsafe.Pointer(o))
}

func (o *outbox) open(x *Exec, op Op, private bool) *outbox {
	s := o.share
	if o.state != shut && o.op != op {
		// The array has two names, and another kind of update under each.
		return &outbox{share: s, op: op, state: logging}
	}
	if o.state != shut {
		return o
	}
	o.op, o.ordered, o.toDense = op, s.RankOrdered(), -1
	commutes := o.combine != nil && op != Set
	switch {
	case s.announcements > 1 || int64(s.Len()) > element.MaxNarrow:
		o.state = logging
	case !commutes && !x.domain.space.RankOrdered():
		o.state = logging
	case private && s.Ranks() == 1 && s.Type.Row == nil && (!commutes || !o.suitsTallies(x.Threads())):
		s.quiesce()
		o.state, o.Cells = inPlace, s.Data
	default:
		if o.state = posting; o.drafts == nil {
			o.drafts = make([]draft, s.Ranks())
		}
		if commutes {
			o.planCombining(x.Threads())
		}
		if o.own = commutes && private && s.Ranks() == 1; o.own {
			s.quiesce()
		}
	}
	return o
}

// Flat returns the flat index of an index, and panics if it is out of range.
func (o *Outbox[T]) Flat(i, j, k int) int {
	s := (*outbox)(unsafe.Pointer(o)).share
	if !s.Has(i, j, k) {
		panic(s.OutOfRange(i, j, k))
	}
	return s.Flat(i, j, k)
}

// post returns where the value of an update goes.
func (o *outbox) post(flat int) unsafe.Pointer {
	s, position := o.share, flat
	if uint(flat) >= uint(s.Len()) {
		panic(s.OutOfRange(0, 0, flat))
	}
	if !o.ordered || o.state == logging {
		at := s.Unflat(flat)
		if o.state == logging {
			return s.logUpdate(o.op, at[0], at[1], at[2])
		}
		position = s.Position(at[0], at[1], at[2])
	}
	owner, offset := s.Holder(position)
	d := &o.drafts[owner]
	if d.N == d.room {
		o.makeRoom(owner)
	}
	if o.toDense--; o.toDense == 0 {
		o.openCells()
	}
	return d.Add(offset)
}

func (o *outbox) makeRoom(owner int) {
	d := &o.drafts[owner]
	room := 2 * d.N
	if d.N == 0 {
		o.owners, room = append(o.owners, owner), d.last+d.last/16+16
	}
	d.grow(room, o.share.store.value.Size)
}

func (o *outbox) hasUpdates() bool {
	return o.state == inPlace || len(o.owners) > 0 || o.tallies.Items != nil
}

// divide appends a message for each other owner that has updates, and keeps this rank's.
func (o *outbox) divide(parcels []parcel, header envelope) []parcel {
	if o.tallies.Items != nil {
		o.counter.finish()
	}
	if o.cells.N > 0 || o.Tallies != nil {
		return o.divideCells(parcels, header)
	}
	slices.Sort(o.owners)
	for _, owner := range o.owners {
		if owner != o.share.Rank {
			parcels = append(parcels, parcel{owner, o.drafts[owner].seal(header)})
		}
	}
	return parcels
}

// letters merges in the updates that were combined, and returns the others. They are,
// like the deliveries, in the order of their ranks.
func (o *outbox) letters(deliveries []delivery) []element.Scatter {
	s, letters := o.share, o.mail[:0]
	if o.cells.N > 0 {
		o.combine.mergeCells(s.Data, o.op, s.Type.Cut(o.cells.Items, s.Base, s.Base+s.Data.N))
	}
	if o.Tallies != nil {
		o.combine.mergeTallies(s.Data, o.Tallies[s.Base:][:s.Data.N])
	}
	before := 0
	for _, d := range deliveries {
		switch {
		case d.share != s.id:
		case d.flag != 0:
			o.combine.merge(s.Data, o.op, d.message)
		default:
			if letters = append(letters, element.Scatter{N: int(d.version), Size: s.store.value.Size, Bytes: payloadOf[byte, envelope](d.message)}); d.from < s.Rank {
				before++
			}
		}
	}
	o.mail = slices.Insert(letters, before, o.drafts[s.Rank].Scatter)
	return o.mail
}

func (o *outbox) shut() {
	for _, owner := range o.owners {
		if d := &o.drafts[owner]; d.message != nil {
			d.seal(envelope{}).Release()
		}
	}
	clear(o.mail)
	o.cells.Release()
	o.tallies.Release()
	o.state, o.Cells, o.Tallies, o.Post, o.owners = shut, element.Items{}, nil, nil, o.owners[:0]
}
