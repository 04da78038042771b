package mesh

import (
	"io"
	"net"

	"github.com/commopt/commopt/runtime/internal/transport"
)

// A driver moves the bytes of a mesh's links, when it is polled and when it is not.
type driver interface {
	// listenShared opens the listener whose connections become shared memory.
	listenShared() (net.Listener, error)

	// welcome tells the dialer of conn that it is accepted, and makes the pipe.
	welcome(l *link, conn net.Conn) (pipe, error)
	// join is the dialer's half of welcome. It may return errRefused.
	join(l *link, conn net.Conn) (pipe, error)

	// shortcut is called only if listenShared has succeeded.
	shortcut(m *Mesh) transport.Shortcut

	setCrowding(ranksPerCore int)
	polls() bool
	poll() bool
	rest()
	// close follows the closing of every pipe.
	close()
}

// A pipe is the two-way byte stream of a link. Once started, it feeds the
// link's decoder unless the link is paused, and flushes the link's channel
// while the link is blocked.
type pipe interface {
	start() error
	// write takes what it can of head and then body, without blocking. The
	// link's channel calls it, with its lock held.
	write(head, body []byte) (int, error)
	// attend says that the link's paused or blocked has changed.
	attend()
	// close may be called again, and before or during start.
	close(linger bool)
}

// directRead is how much of a payload must be missing for it to be worth a read of its own.
const directRead = 4 << 10

// readOnce moves bytes from read to the link's decoder, straight into a
// payload's place where that pays, and otherwise by way of staging.
func (l *link) readOnce(read func([]byte) (int, error), staging []byte) (moved bool, err error) {
	into, direct := l.decoder.Missing(), true
	if len(into) < directRead {
		into, direct = staging, false
	}
	n, err := read(into)
	switch {
	case n == 0:
		return false, err
	case direct:
		return true, l.decoder.Filled(n)
	}
	return true, l.decoder.Feed(into[:n])
}

func sendWelcome(conn net.Conn) error {
	_, err := conn.Write([]byte{accepted})
	return err
}

func awaitWelcome(conn net.Conn) error {
	var verdict [1]byte
	if _, err := io.ReadFull(conn, verdict[:]); err != nil {
		return err
	}
	if verdict[0] != accepted {
		return errRefused
	}
	return nil
}
