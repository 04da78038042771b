package control

import (
	"errors"
	"fmt"
	"net"
	"sync"
	"syscall"
	"time"

	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/partition"
	"github.com/commopt/commopt/internal/job/control/reach"
)

// A Server lets ranks in other processes join a coordinator.
type Server struct {
	coordinator *Coordinator
	acceptor    *reach.Acceptor
	address     string
	closing     chan struct{}
}

// Serve listens for the ranks that hold secret, at a place that reach.Acceptor.Listen takes.
func (c *Coordinator) Serve(where, secret string) (_ *Server, err error) {
	s := &Server{coordinator: c, closing: make(chan struct{})}
	s.acceptor = reach.NewGate(secret, handshake.Coordinator, c.settings.Network).Open(s.Attend, func(err error) {
		if errors.Is(err, syscall.EMFILE) {
			err = fmt.Errorf("listening for ranks: %w; the coordinator needs a descriptor for each of %d ranks, so raise `ulimit -n`", err, c.settings.Ranks)
		}
		c.Fail(NewFailure(err))
	})
	if s.address, err = s.acceptor.Listen(where); err != nil {
		s.acceptor.Close()
		return nil, fmt.Errorf("listening for ranks: %w", err)
	}
	return s, nil
}

// Address returns where the server listens.
func (s *Server) Address() string { return s.address }

// StopListening keeps the lines of the ranks that have joined.
func (s *Server) StopListening() { s.acceptor.StopListening() }

// Close sends the orders that have been given, and hangs up on every rank.
func (s *Server) Close() {
	close(s.closing)
	s.acceptor.Close()
}

// Attend keeps the line to a rank that has proved itself, until Close.
func (s *Server) Attend(conn net.Conn, rank int) {
	c, line := s.coordinator, newLine[Notice, Order](conn)
	var listening sync.WaitGroup
	defer listening.Wait()
	defer line.Close()
	if rank < 0 || rank >= c.settings.Ranks {
		c.Fail(NewFailure(fmt.Errorf("rank %d joined a job of %d ranks", rank, c.settings.Ranks)))
		return
	}
	partition.Bound(conn, c.settings.NetworkTimeout)
	// An order is answered before the next is given, so at most an Abort joins it here.
	orders := make(chan Order, 2)
	if !c.Join(rank, func(order Order) { orders <- order }) {
		c.Fail(NewFailure(fmt.Errorf("rank %d joined the job twice", rank)))
		return
	}
	listening.Go(func() {
		for {
			notice, err := line.ReceiveWithin(0)
			if err != nil {
				c.leave(rank, err)
				return
			}
			c.Hear(rank, notice)
		}
	})
	listening.Go(func() {
		<-s.closing
		_ = conn.SetWriteDeadline(time.Now().Add(time.Second)) // the rank may be stopped
	})
	for {
		select {
		case order := <-orders:
			line.Send(order)
		case <-s.closing:
			if len(orders) == 0 {
				return
			}
		}
	}
}
