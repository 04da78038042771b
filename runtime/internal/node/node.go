// Package node owns one rank's end of a job: the protocol that turns sends and
// receives into frames, the matcher that pairs them, and the waiting.
//
// A message travels in one of two ways:
//
//	eager:       Eager ->                        within the eager limit and the sender's credit
//	rendezvous:  Offer ->   <- Accept   Data ->  otherwise
//
// An offer is accepted when a receive matches it. One that only lacked credit,
// or was too long for a frame, is marked Bufferable, and is accepted at once
// while the receiver has room. So credit bounds what is under way, room bounds
// what waits, and only a lack of room makes an eager Send wait for its receive.
//
// quick.go and reach.go have faster ways for short and for long messages between
// ranks that share memory.
//
// One mutex guards a node. It is never held across a call to the transport or
// the handler.
package node

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/match"
	"github.com/commopt/commopt/runtime/internal/record"
	"github.com/commopt/commopt/runtime/internal/stats"
	"github.com/commopt/commopt/runtime/internal/transport"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// A Context is a private space of tags. Those of users' communicators are below Library.
type Context uint64

const (
	// Par marks par's contexts. Their receives never use a wildcard tag.
	Par Context = 1 << 63
	// Service, together with Par, marks the contexts of the Serve handler.
	Service Context = 1 << 62
	// Collective marks the context of a communicator's collectives.
	Collective Context = 1 << 61
	// Library, without Par, marks a communicator that only the runtime's packages
	// use, within calls that are collective as par's are.
	Library Context = 1 << 60
)

// Any is the wildcard for a receive's source or tag.
const Any = match.Any

// The errors of package comm, which documents them.
var (
	ErrTruncated  = errors.New("message truncated")
	ErrType       = errors.New("wrong element type")
	ErrBufferFull = errors.New("no room for a buffered send")
	ErrNotReady   = errors.New("no receive is posted for a ready send")
	ErrOverlap    = errors.New("the buffer overlaps that of a pending receive")
)

var errEnded = errors.New("the job has ended: every rank's body has returned")

// A Buffer is pooled memory with one owner at a time.
type Buffer = buffer.Buffer

// NewBuffer returns a buffer of size bytes, which are not zeroed.
func NewBuffer(size int) *Buffer { return buffer.New(size) }

// A Node is safe for use from several goroutines.
type Node struct {
	OnHost int  // ranks, this one too; 0 if all are in this process
	Wired  bool // some ranks share no memory; all know that alike
	Nearby config.Nearby

	rank      int
	config    *config.Config
	transport transport.Transport
	shortcut  transport.Shortcut // nil unless it is worth trying
	reach     transport.Reach    // nil if the transport is none
	pace      Pace
	onFailure func(error)
	stats     stats.Rank
	recorder  *record.Recorder // nil without -stats and -trace
	quickSize int              // the longest message for sendQuickly
	window    int              // a sender's full credit
	room      int              // for unexpected messages whose credit has been returned

	failure   atomic.Pointer[error]
	contexts  atomic.Uint64
	spinning  atomic.Bool
	sleepers  atomic.Int32 // len(parked), for reading without the lock
	surveying atomic.Bool  // waiters are to park, even while frames keep coming

	caught catch // guarded by having seized the shortcut

	mu           sync.Mutex
	begun, ended uint64 // frames and loans; see control.Motion
	matcher      any    // see matcherOf
	peers        []atomic.Pointer[peerPage]
	outbox       []wire.Header // for unlock to send
	offers       map[uint32]*operation
	lastOffer    uint32
	transfers    map[transferName]*arrival
	stored       int // how much of room is taken
	heldBytes    int // the payloads of unexpected messages
	attached     int // room for buffered sends
	buffered     int // how much of that is taken
	parked       map[*waiter]struct{}
	watchers     []*waiter // the parked that any event may satisfy
	service      service
	loans        loans
	par          parState

	spareOperations spares[operation]
	spareArrivals   spares[arrival]
	spareWaiters    spares[waiter]
}

type matcher = match.Matcher[*arrival, *operation]

// matcherOf hides the matcher's type. Go compiles the methods of a generic type again in
// every package that can reach it through fields or methods, as all users' packages would.
func matcherOf(n *Node) *matcher { return n.matcher.(*matcher) }

// New returns the node of a rank. onFailure is told of a failure that starts
// here, and must see to it that every other node is aborted.
func New(rank int, c *config.Config, onFailure func(error)) *Node {
	window := min(maxWindow, c.Unexpected/4/c.Ranks)
	return &Node{
		Nearby:    config.Nearby{Eager: c.Jitter && c.JitterSeed%2 == 1, Refused: c.RingsOnly && rank == c.Ranks-1},
		rank:      rank,
		matcher:   new(matcher),
		config:    c,
		onFailure: onFailure,
		quickSize: quickSize(c, window),
		window:    window,
		room:      c.Unexpected - window*c.Ranks,
		peers:     make([]atomic.Pointer[peerPage], (c.Ranks+peersPerPage-1)/peersPerPage),
		offers:    make(map[uint32]*operation),
		transfers: make(map[transferName]*arrival),
		parked:    make(map[*waiter]struct{}),
	}
}

// Use gives the node its transport, before any rank sends. shortcut may be nil.
func (n *Node) Use(t transport.Transport, shortcut transport.Shortcut, pace Pace) {
	if n.recorder != nil {
		shortcut = nil // its messages and waits would go unrecorded
	}
	n.transport, n.shortcut, n.pace = t, shortcut, pace
	n.reach, _ = t.(transport.Reach)
}

// Rank returns the node's place in the job.
func (n *Node) Rank() int { return n.rank }

// Size returns the number of ranks in the job.
func (n *Node) Size() int { return n.config.Ranks }

// Stats returns the rank's counters.
func (n *Node) Stats() *stats.Rank { return &n.stats }

// Config returns the job's configuration, which must not be changed.
func (n *Node) Config() *config.Config { return n.config }

// A communicator's context is the rank that made it above a serial number.
const (
	contextRankShift = 40
	lastContext      = 1<<contextRankShift - 1
)

// NewContext returns a communicator's context that no other call returns, on
// any rank, and that is not zero. If none is left, it fails the job.
func (n *Node) NewContext() Context {
	serial := n.contexts.Add(1)
	if serial > lastContext {
		n.Fail(fmt.Errorf("too many communicators: a rank can call Dup and Split %d times", uint64(lastContext)))
	}
	return Context(n.rank)<<contextRankShift | Context(serial)
}

// Err returns the error that ended the job, or nil while it runs.
func (n *Node) Err() error {
	if failure := n.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// Fail ends the job on every rank. The first error is reported, with its rank.
func (n *Node) Fail(err error) {
	if earlier := n.Err(); earlier == nil || earlier == errEnded {
		n.onFailure(err)
		n.Abort(err)
	}
}

// Seal aborts the node of a job whose bodies have all returned. What is still
// to arrive can yet fail the job.
func (n *Node) Seal() { n.Abort(errEnded) }

// Abort makes this node's waits and later calls return err, unless it has an
// error already. Frames are still taken in, so that leaks can be counted.
func (n *Node) Abort(err error) {
	if !n.failure.CompareAndSwap(nil, &err) {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for w := range n.parked {
		w.wake()
	}
	n.service.rouse()
}

// transmit sends a frame that has been counted as begun. The lock must not be held.
func (n *Node) transmit(f *wire.Frame) {
	f.From = int32(n.rank)
	if f.To == f.From {
		n.Deliver(*f)
	} else {
		n.transport.Send(*f)
	}
}

// reply has unlock send a frame.
func (n *Node) reply(h wire.Header) {
	n.begun++
	n.outbox = append(n.outbox, h)
}

// unlock releases the lock and sends the replies that were decided under it.
// They carry no envelope, so their order does not matter.
func (n *Node) unlock() {
	for len(n.outbox) > 0 {
		last := len(n.outbox) - 1
		reply := wire.Frame{Header: n.outbox[last]}
		n.outbox = n.outbox[:last]
		n.mu.Unlock()
		n.transmit(&reply)
		n.mu.Lock()
	}
	n.mu.Unlock()
}

// spares is a free list, bounded so that a burst does not pin its memory.
type spares[T any] []*T

func (s *spares[T]) get() *T {
	last := len(*s) - 1
	if last < 0 {
		return new(T)
	}
	item := (*s)[last]
	*s = (*s)[:last]
	return item
}

func (s *spares[T]) put(item *T) {
	const limit = 1 << 14
	if len(*s) < limit {
		*s = append(*s, item)
	}
}
