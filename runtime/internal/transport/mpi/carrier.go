//go:build mpi

package mpi

import (
	"errors"
	"sync"

	"github.com/commopt/commopt/runtime/internal/transport"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// A Carrier implements transport.Transport.
type Carrier struct {
	world   *World
	sink    transport.Sink
	onError func(error)
	progress

	reading sync.Mutex // held to poll and to deliver; taken before mu

	mu      sync.Mutex // held for every call of MPI
	stopped bool       // by an error, or by close
	peers   []*peer    // nil until they are heard from or sent to
	slots   []*slot    // the outgoing ones that have been used, by number
	vacant  []*slot
	turns   []*peer // those that lack only a slot to send, in the order that they get one
}

// A peer is the frames on their way to and from one rank.
type peer struct {
	carrier *Carrier
	rank    int

	// Under mu.
	queue   []*queued
	sending int  // busy slots
	hasTurn bool // it is in the carrier's turns

	decoder *wire.Decoder // under reading
}

// Carry starts to move frames for sink, and is called once. onError is told if MPI fails.
func (w *World) Carry(sink transport.Sink, onError func(error)) (*Carrier, error) {
	if !w.concurrent { // the program may call MPI while the carrier does
		return nil, errors.New(fewThreads + ", or set COMMOPT_TRANSPORT=shm")
	}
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

// fail is called with mu held, and so reports from a goroutine of its own.
func (c *Carrier) fail(err error) {
	if !c.stopped {
		c.stopped = true
		go c.onError(err)
	}
}

// close leaves the slots that are busy to settle.
func (c *Carrier) close() {
	c.mu.Lock()
	c.stopped = true
	c.mu.Unlock()
	c.stopProgress()
}
