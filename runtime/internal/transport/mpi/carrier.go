//go:build mpi

package mpi

import (
	"runtime"
	"sync"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/transport"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// A Carrier implements transport.Transport.
type Carrier struct {
	world   *World
	sink    transport.Sink
	onError func(error)
	progress

	reading  sync.Mutex // held to poll and to deliver; taken before mu
	received []*peer    // whose bodies the last poll found complete

	mu       sync.Mutex // held for every call of MPI
	stopped  bool       // by an error, or by close
	peers    []*peer    // nil until they are heard from or sent to
	requests []*request // by number
	vacant   []*request
	done     []*request // scratch for a poll
}

// A peer is the frames on their way to and from one rank.
type peer struct {
	carrier *Carrier
	rank    int

	// Under mu.
	queue   []*parcel
	sending int // open requests

	// Under reading.
	decoder  *wire.Decoder
	awaiting bool             // a body, before which no later frame may be delivered
	held     []*buffer.Buffer // the slots that have come meanwhile
}

// A request is what MPI does with some memory, until it completes.
type request struct {
	number   int
	peer     *peer
	receives bool
	parcel   *parcel         // of which it sends a body
	slot     *[slotSize]byte // kept from one use to the next
	pinner   runtime.Pinner
}

// Carry starts to move frames for sink, and is called once. onError is told if MPI fails.
func (w *World) Carry(sink transport.Sink, onError func(error)) (*Carrier, error) {
	if err := listen(); err != nil {
		return nil, err
	}
	c := &Carrier{world: w, sink: sink, onError: onError, peers: make([]*peer, w.Size)}
	c.startProgress()
	w.carrier = c
	return c, nil
}

func (c *Carrier) peer(rank int) *peer {
	if c.peers[rank] == nil {
		p := &peer{carrier: c, rank: rank}
		p.decoder = wire.NewDecoder(c.world.Size, p)
		c.peers[rank] = p
	}
	return c.peers[rank]
}

func (c *Carrier) newRequest(p *peer) *request {
	if len(c.vacant) == 0 {
		r := &request{number: len(c.requests)}
		c.requests, c.vacant = append(c.requests, r), append(c.vacant, r)
	}
	r := c.vacant[len(c.vacant)-1]
	c.vacant = c.vacant[:len(c.vacant)-1]
	r.peer = p
	return r
}

func (c *Carrier) release(r *request) {
	r.pinner.Unpin()
	r.parcel, r.receives = nil, false
	c.vacant = append(c.vacant, r)
}

// fail is called with mu held, and so reports from a goroutine of its own.
func (c *Carrier) fail(err error) {
	if !c.stopped {
		c.stopped = true
		go c.onError(err)
	}
}

// close leaves the requests that are open to settle.
func (c *Carrier) close() {
	c.mu.Lock()
	c.stopped = true
	c.mu.Unlock()
	c.stopProgress()
}
