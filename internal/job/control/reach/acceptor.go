package reach

import (
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/commopt/commopt/internal/job/control/handshake"
)

// acceptRespite follows an error of the network's, which passes.
const acceptRespite = 10 * time.Millisecond

// An Acceptor admits the members of a job. Each connection has a goroutine of
// its own, so a slow one delays no other. Those that have not authenticated wait
// in a backlog of a fixed size, so they cannot use up the process's descriptors:
// a new one takes the place of the oldest. A member that is dropped dials again.
type Acceptor struct {
	gate        *Gate
	admit       func(conn net.Conn, peer int)
	fail        func(error)
	backlogSize int
	tasks       sync.WaitGroup

	mu        sync.Mutex
	listeners []net.Listener
	pending   map[net.Conn]struct{} // until they are admitted; nil once closed
	backlog   []net.Conn
}

// Open returns an acceptor that listens nowhere yet. It gives the connections of
// members to admit. It tells fail of a lack of descriptors, and of a member
// that speaks another version.
func (g *Gate) Open(admit func(conn net.Conn, peer int), fail func(error)) *Acceptor {
	const largestBacklog = 1024
	return &Acceptor{
		gate: g, admit: admit, fail: fail,
		backlogSize: int(max(2, min(largestBacklog, descriptorLimit()/8))),
		pending:     make(map[net.Conn]struct{}),
	}
}

// Serve lets members in at a listener, which the acceptor then owns.
func (a *Acceptor) Serve(listener net.Listener) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.pending == nil {
		_ = listener.Close()
		return
	}
	a.listeners = append(a.listeners, listener)
	a.tasks.Go(func() { a.acceptAll(listener) })
}

func (a *Acceptor) acceptAll(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			a.receive(conn)
		case errors.Is(err, net.ErrClosed):
			return
		case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
			a.fail(err)
			return
		default:
			time.Sleep(acceptRespite)
		}
	}
}

func (a *Acceptor) receive(conn net.Conn) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.pending == nil {
		_ = conn.Close()
		return
	}
	if len(a.backlog) == a.backlogSize {
		delete(a.pending, a.backlog[0])
		_ = a.backlog[0].Close()
		a.backlog = slices.Delete(a.backlog, 0, 1)
	}
	a.backlog = append(a.backlog, conn)
	a.pending[conn] = struct{}{}
	a.tasks.Go(func() { a.attend(conn) })
}

func (a *Acceptor) attend(conn net.Conn) {
	_ = conn.SetDeadline(time.Now().Add(greetingPatience))
	greeted, peer, err := a.gate.member.Accept(conn, func() { a.leaveBacklog(conn) })
	if err == nil {
		_, err = io.ReadFull(greeted, make([]byte, 1)) // chosen
	}
	_ = conn.SetDeadline(time.Time{})

	a.leaveBacklog(conn)
	a.mu.Lock()
	_, present := a.pending[conn]
	delete(a.pending, conn)
	a.mu.Unlock()
	if err == nil && present {
		a.admit(greeted, peer)
		return
	}
	if errors.Is(err, handshake.ErrVersion) {
		a.fail(err)
	}
	_ = conn.Close()
}

func (a *Acceptor) leaveBacklog(conn net.Conn) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := slices.Index(a.backlog, conn); i >= 0 {
		a.backlog = slices.Delete(a.backlog, i, i+1)
	}
}

// StopListening lets the handshakes that have begun go on.
func (a *Acceptor) StopListening() {
	a.mu.Lock()
	listeners := a.listeners
	a.listeners = nil
	a.mu.Unlock()
	for _, listener := range listeners {
		_ = listener.Close()
	}
}

// Close drops the connections that are still in their handshake, and waits for every
// call of admit to return.
func (a *Acceptor) Close() {
	a.mu.Lock()
	pending := a.pending
	a.pending = nil
	a.mu.Unlock()
	a.StopListening()
	for conn := range pending {
		_ = conn.Close()
	}
	a.tasks.Wait()
}
