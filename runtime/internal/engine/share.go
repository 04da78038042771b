package engine

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/nearby"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/update"
)

// A Share is this rank's shard of a distributed array or Lists, whatever its type,
// with its version and all that the rank keeps for it.
type Share struct {
	element.Shard
	Lent    bool // the running block has its lines or tiles
	value   reflect.Type
	adds    bool // it is a number or a vector
	space   *indexSpace
	world   *World
	id      uint64 // the print of its creation, so the same on ranks that agree
	seq     uint64
	state   monitor.Array // its version, and the lease of its readers
	changed int           // in the time of the convoys
	arc     *exchange.Arc // of its logged updates in this phase
	lengths *Share        // of the rows, in a Lists

	store   *update.Store
	overlay func(thread, position int, seen element.Items) // applies a thread's updates to seen
	seen    element.Items                                  // one element
	cache   cache
	copies  []*Copy // of remote elements, at the current version
	spare   []*Copy
	view    view
	near    nearby.Array

	elements  any         // of a Lists, as its last ForEach took them
	schedules scheduleSet // of schedules whose indices come from it

	announcements int           // of updates, in this phase
	claim         *update.Claim // if they have closed forms

	// In a closed phase, the ranks that this one may update, and that may update it.
	owners, updaters []int
}

func (s *Share) init(d Domain, what string, t *element.Type, value reflect.Type) {
	s.Type, s.value, s.adds = t, value, t.Row != nil || element.Component(value) != nil
	s.store = update.NewStore(&s.Shard, value, message.EnvelopeSize, s.logUpdate)
	w := d.World()
	w.collective(what, d.space.print.Ints(int(value.Size())))
	s.Layout, s.space, s.world, s.overlay = d.space.Layout, d.space, w, s.store.Replay
	s.id, s.seq = uint64(w.Now().Print), w.Now().Seq
	s.space.plans() // which last as long as any array of the layout
	w.host.Tidy()
	w.bundle.convoys.Forget()
	s.changed = w.bundle.convoys.Now()
	s.Data = s.allocateShard()
	s.register()
}

var errLent = errors.New("par: a block over the lines or tiles of an array reaches it only through its slices; to read other elements, read a copy")

// NewLike returns a zeroed array or Lists with the type of s.
func (s *Share) NewLike(d Domain) *Share {
	like := new(Share)
	if s.Type.Row != nil {
		like.initLists(d, s.value)
	} else {
		like.initArray(d, s.value)
	}
	return like
}

func (s *Share) register() {
	s.seen = s.Type.Make(1)
	s.world.Perform(s.world.Monitor.Create(s.id, &s.state, s))
}

// Domain returns all the indices of s.
func (s *Share) Domain() Domain { return Domain{s.space, s.Whole()} }

// Identity is the same on ranks that mean the same array.
func (s *Share) Identity() digest.Digest { return digest.Digest(s.id) }

// Quiesce waits until s may be overwritten.
func (s *Share) Quiesce() {
	s.world.finishTransfers(func(t *Copy) bool { return t.share == s })
	s.world.Settle(&s.state.Readers)
	if s.lengths != nil {
		s.lengths.Quiesce()
	}
}

// Publish makes what has been written the next version.
func (s *Share) Publish() {
	if s.lengths != nil {
		s.lengths.Publish()
	}
	s.changed = s.world.bundle.convoys.Now()
	if s.outdate(); s.near.Shared() {
		s.near.Publish(&s.Shard, s.world.Monitor.NextFence(), &s.view.shadow, s.store.Shadow())
	}
	s.world.Perform(s.world.Monitor.Publish(&s.state))
}

func (s *Share) outdate() {
	for _, c := range s.copies {
		c.recycle()
	}
	clear(s.copies)
	s.copies = s.copies[:0]
	s.cache.forget()
}

// Get returns an element, as the running thread sees it or, outside blocks, on every rank.
func Get[V any](s *Share, i, j, k int) V { return *(*V)(s.find(i, j, k)) }

func (s *Share) find(i, j, k int) (found unsafe.Pointer) {
	if in := s.world.StandIn; in != nil {
		return in.Find(s, s.checked(i, j, k))
	} else if s.Lent {
		panic(errLent)
	}
	position, t := s.Position(i, j, k), s.world.thread
	if t == nil {
		return s.broadcast(position)
	}
	if offset, held := s.local(position); held {
		found = s.Type.At(s.Data, offset)
	} else {
		found = s.remote(position)
	}
	if t.Updated&s.bit() == 0 {
		return found
	}
	s.Type.Mover.Assign(s.seen.First, found)
	s.overlay(t.ID, position, s.seen)
	return s.seen.First
}

func (s *Share) bit() uint64 { return 1 << (s.seq % 64) }

// overwrite is a collective call that changes s.
func (s *Share) overwrite(what string, args digest.Digest, change func()) {
	s.world.collective(what, args)
	s.Change(change)
}

// Seen returns v, the value that an element began the phase with, after the
// running thread's logged updates to it.
func Seen[V any](s *Share, v V, i, j, k int) V {
	seen := (*V)(s.seen.First)
	*seen = v
	s.overlay(s.world.thread.ID, s.Position(i, j, k), s.seen)
	return *seen
}

// reply reads the share without the lock: it cannot change before the reader has this reply.
func (w *World) reply(array any, request monitor.Inbound) (values *buffer.Buffer) {
	s := array.(*Share)
	e := *message.EnvelopeOf(request.Buffer)
	asked := schedule.SelectionIn(request.Buffer, message.EnvelopeSize, schedule.Encoding(e.Flag))
	values = message.Pack(e.Stamp, &s.Shard, asked)
	if e.Serial == 0 {
		asked.Release()
	} else {
		w.registry.keepRequest(e.Serial, schedule.Send{To: request.From, Selection: asked})
	}
	return values
}
