//go:build mpi

package mpi

import (
	"sync/atomic"
	"time"
)

// MPI moves only while it is called, and has nothing that a thread could sleep
// on. So while no waiter polls, a goroutine does, between naps that grow with
// the time since anything moved.
const (
	shortestNap = 20 * time.Microsecond
	longestNap  = time.Millisecond
	napShare    = 16
)

type progress struct {
	polled   atomic.Bool // since the goroutine last looked
	rested   chan struct{}
	stopping atomic.Bool
	halted   chan struct{}
}

// Poll implements transport.Transport.
func (c *Carrier) Poll() bool {
	if !c.polled.Load() {
		c.polled.Store(true)
	}
	return c.move()
}

// Rest implements transport.Transport.
func (c *Carrier) Rest() {
	c.polled.Store(false)
	select {
	case c.rested <- struct{}{}:
	default:
	}
}

func (c *Carrier) startProgress() {
	c.rested, c.halted = make(chan struct{}, 1), make(chan struct{})
	go c.keepMoving()
}

func (c *Carrier) stopProgress() {
	c.stopping.Store(true)
	<-c.halted
}

func (c *Carrier) keepMoving() {
	defer close(c.halted)
	timer := time.NewTimer(longestNap)
	for lastMoved := time.Now(); !c.stopping.Load(); {
		if c.polled.Swap(false) {
			lastMoved = time.Now()
		} else if c.move() {
			lastMoved = time.Now()
			continue
		} else if nap := max(shortestNap, time.Since(lastMoved)/napShare); nap < longestNap {
			doze(nap)
			continue
		}
		timer.Reset(longestNap)
		select {
		case <-timer.C:
		case <-c.rested:
			lastMoved = time.Now()
		}
	}
}
