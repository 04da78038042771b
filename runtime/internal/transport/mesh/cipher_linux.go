package mesh

import (
	"net"
	"sync"

	"github.com/commopt/commopt/internal/job/control/handshake"
	"golang.org/x/sys/unix"
)

const (
	recordSize = 16 << 10 // the most that TLS puts in one
	sealBatch  = 4 * recordSize
)

// A cipher runs TLS over a socket that never blocks, so that a waiter can poll
// it like any other. TLS reads from memory and writes to memory, and the cipher
// moves that to and from the socket.
type cipher struct {
	tls     *handshake.Secured
	records records
	owed    int // bytes that have been sealed, and count as written once they are sent
}

// records is what TLS takes for its connection.
type records struct {
	net.Conn // closed; TLS asks only for its addresses
	incoming []byte

	mu       sync.Mutex // a reader too may write, an alert
	outgoing *[]byte    // nil when all has been sent
	sent     int
}

var spareRecords = sync.Pool{New: func() any { return new([]byte) }}

// Read fails in a way that TLS takes as passing, so it keeps a partial record.
func (r *records) Read(p []byte) (int, error) {
	if len(r.incoming) == 0 {
		return 0, unix.EAGAIN
	}
	n := copy(p, r.incoming)
	r.incoming = r.incoming[n:]
	return n, nil
}

func (r *records) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.outgoing == nil {
		r.outgoing = spareRecords.Get().(*[]byte)
	}
	*r.outgoing = append(*r.outgoing, p...)
	return len(p), nil
}

func (r *records) send(fd descriptor) (done bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	n, err := fd.write((*r.outgoing)[r.sent:])
	if r.sent += n; r.sent < len(*r.outgoing) {
		return false, err
	}
	*r.outgoing = (*r.outgoing)[:0]
	spareRecords.Put(r.outgoing)
	r.outgoing, r.sent = nil, 0
	return true, nil
}

// write relies on being offered again what it has not reported as written.
func (c *cipher) write(fd descriptor, head, body []byte) (n int, err error) {
	for n < len(head)+len(body) {
		if c.owed == 0 {
			rest := body[max(0, n-len(head)):]
			if c.owed, err = c.seal(head[min(n, len(head)):], rest[:min(len(rest), sealBatch)]); err != nil {
				return n, err
			}
		}
		if done, err := c.records.send(fd); !done {
			return n, err
		}
		n, c.owed = n+c.owed, 0
	}
	return n, nil
}

func (c *cipher) seal(head, body []byte) (n int, err error) {
	if len(head) > 0 {
		if n, err = c.tls.Write(head); err != nil {
			return n, err
		}
	}
	more, err := c.tls.Write(body)
	return n + more, err
}

// read takes what the socket has, and is called with the poller's lock held.
func (c *cipher) read(fd descriptor, l *link, p *poller) (moved bool, err error) {
	if p.sealed == nil {
		p.sealed = make([]byte, 2*sealBatch)
	}
	n, err := fd.read(p.sealed)
	if n == 0 {
		return false, err
	}
	c.records.incoming = p.sealed[:n]
	return true, c.drain(l, p)
}

// drain leaves no whole record in TLS, where epoll could not see it, even if
// the link is paused meanwhile.
func (c *cipher) drain(l *link, p *poller) error {
	for {
		if _, err := l.readOnce(c.tls.Read, p.staging[:]); err == unix.EAGAIN {
			return nil
		} else if err != nil {
			return err
		}
	}
}
