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

// A Door admits the members of a job. Each visitor has a goroutine of its own,
// so a stranger delays nobody. Those who have proved nothing wait in a lobby
// of a fixed size, so strangers cannot use up the process's descriptors: a
// newcomer takes the place of whoever has waited longest. A member who is put
// out like that dials again.
type Door struct {
	gate      *Gate
	admit     func(conn net.Conn, peer int)
	fail      func(error)
	lobbySize int
	tasks     sync.WaitGroup

	mu        sync.Mutex
	listeners []net.Listener
	visitors  map[net.Conn]struct{} // until they are admitted; nil once closed
	lobby     []net.Conn
}

// Open returns a door that listens nowhere yet. It gives the connections of
// members to admit. It tells fail of a lack of descriptors, and of a member
// that speaks another version.
func (g *Gate) Open(admit func(conn net.Conn, peer int), fail func(error)) *Door {
	const largestLobby = 1024
	return &Door{
		gate: g, admit: admit, fail: fail,
		lobbySize: int(max(2, min(largestLobby, descriptorLimit()/8))),
		visitors:  make(map[net.Conn]struct{}),
	}
}

// Serve lets members in at a listener, which the door then owns.
func (d *Door) Serve(listener net.Listener) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.visitors == nil {
		_ = listener.Close()
		return
	}
	d.listeners = append(d.listeners, listener)
	d.tasks.Go(func() { d.acceptAll(listener) })
}

func (d *Door) acceptAll(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			d.receive(conn)
		case errors.Is(err, net.ErrClosed):
			return
		case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
			d.fail(err)
			return
		default:
			time.Sleep(acceptRespite)
		}
	}
}

func (d *Door) receive(conn net.Conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.visitors == nil {
		_ = conn.Close()
		return
	}
	if len(d.lobby) == d.lobbySize {
		delete(d.visitors, d.lobby[0])
		_ = d.lobby[0].Close()
		d.lobby = slices.Delete(d.lobby, 0, 1)
	}
	d.lobby = append(d.lobby, conn)
	d.visitors[conn] = struct{}{}
	d.tasks.Go(func() { d.attend(conn) })
}

func (d *Door) attend(conn net.Conn) {
	_ = conn.SetDeadline(time.Now().Add(greetingPatience))
	greeted, peer, err := d.gate.member.Accept(conn, func() { d.leaveLobby(conn) })
	if err == nil {
		_, err = io.ReadFull(greeted, make([]byte, 1)) // chosen
	}
	_ = conn.SetDeadline(time.Time{})

	d.leaveLobby(conn)
	d.mu.Lock()
	_, present := d.visitors[conn]
	delete(d.visitors, conn)
	d.mu.Unlock()
	if err == nil && present {
		d.admit(greeted, peer)
		return
	}
	if errors.Is(err, handshake.ErrVersion) {
		d.fail(err)
	}
	_ = conn.Close()
}

func (d *Door) leaveLobby(conn net.Conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.Index(d.lobby, conn); i >= 0 {
		d.lobby = slices.Delete(d.lobby, i, i+1)
	}
}

// StopListening leaves those who have come to be attended to.
func (d *Door) StopListening() {
	d.mu.Lock()
	listeners := d.listeners
	d.listeners = nil
	d.mu.Unlock()
	for _, listener := range listeners {
		_ = listener.Close()
	}
}

// Close turns away those who are still being greeted, and waits for every
// call of admit to return.
func (d *Door) Close() {
	d.mu.Lock()
	visitors := d.visitors
	d.visitors = nil
	d.mu.Unlock()
	d.StopListening()
	for conn := range visitors {
		_ = conn.Close()
	}
	d.tasks.Wait()
}
