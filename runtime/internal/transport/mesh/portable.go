package mesh

import (
	"errors"
	"net"
	"sync"

	"github.com/commopt/commopt/runtime/internal/transport"
)

// portable is the driver for any net.Conn on any platform. Each pipe has a
// goroutine to read and one to write, so every message costs a wake-up.
type portable struct{}

func (portable) listenShared() (net.Listener, error) {
	return nil, errors.New("commopt has it on Linux only")
}

func (portable) welcome(l *link, conn net.Conn) (pipe, error) {
	return newPump(l, conn), sendWelcome(conn)
}

func (portable) join(l *link, conn net.Conn) (pipe, error) {
	return newPump(l, conn), awaitWelcome(conn)
}

func (portable) shortcut(*Mesh) transport.Shortcut { return nil }

func (portable) setCrowding(int) {}
func (portable) polls() bool     { return false }
func (portable) poll() bool      { return false }
func (portable) rest()           {}
func (portable) close()          {}

// pumpBuffer bounds what a pump takes from its channel at a time.
const pumpBuffer = 256 << 10

// A pump is the pipe of the portable driver.
type pump struct {
	link             *link
	conn             net.Conn
	reading, writing sync.WaitGroup

	mu               sync.Mutex
	resumed, written sync.Cond
	pending          []byte
	closed           bool
}

func newPump(l *link, conn net.Conn) *pump {
	p := &pump{link: l, conn: conn}
	p.resumed.L, p.written.L = &p.mu, &p.mu
	return p
}

func (p *pump) start() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.reading.Add(1)
		p.writing.Add(1)
		go p.readAll()
		go p.writeAll()
	}
	return nil
}

func (p *pump) write(head, body []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := len(p.pending)
	if before >= pumpBuffer {
		return 0, nil
	}
	p.pending = append(append(p.pending, head...), body[:min(len(body), pumpBuffer-before)]...)
	p.written.Signal()
	return len(p.pending) - before, nil
}

func (p *pump) attend() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.resumed.Signal()
}

func (p *pump) close(linger bool) {
	p.mu.Lock()
	p.closed = true
	p.resumed.Signal()
	p.written.Signal()
	p.mu.Unlock()
	if linger {
		p.writing.Wait()
	}
	_ = p.conn.Close()
	p.writing.Wait()
	p.reading.Wait()
}

func (p *pump) readAll() {
	defer p.reading.Done()
	staging, read := make([]byte, 32<<10), p.conn.Read
	for p.awaitResumption() {
		if _, err := p.link.readOnce(read, staging); err != nil {
			p.link.broke(err)
			return
		}
	}
}

func (p *pump) awaitResumption() (open bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.link.paused.Load() && !p.closed {
		p.resumed.Wait()
	}
	return !p.closed
}

func (p *pump) writeAll() {
	defer p.writing.Done()
	var batch []byte
	for {
		p.mu.Lock()
		for len(p.pending) == 0 && !p.closed {
			p.written.Wait()
		}
		batch, p.pending = p.pending, batch[:0]
		p.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		p.link.channel.flush()
		if _, err := p.conn.Write(batch); err != nil {
			p.link.broke(err)
			return
		}
	}
}
