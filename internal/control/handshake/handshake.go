// Package handshake owns the first bytes of every connection in a job, in
// which both ends prove that they hold the job's secret without sending it.
package handshake

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"
)

// Version is that of the wire format and the control protocol, in docs/wire.md.
const Version = 1

const (
	magic        = "commopt"
	nonceSize    = 16
	greetingSize = len(magic) + 1 + 4 + nonceSize

	// patience frees the descriptor of a stranger who stalls. It is long
	// because a member on a crowded host can be slow too.
	patience = 2 * time.Minute
)

// Coordinator stands for the job's coordinator where a rank is expected.
const Coordinator = -1

// ErrStranger means that the other end is not part of this job.
var ErrStranger = errors.New("the other end does not hold this job's secret")

// NewSecret returns a secret for one job.
func NewSecret() string { return rand.Text() }

// Dial greets the listener at the other end of conn, which must be peer.
func Dial(conn net.Conn, secret string, self, peer int) error {
	answered, err := exchange(conn, secret, self, true)
	if err == nil && answered != peer {
		return fmt.Errorf("rank %d answered in place of rank %d", answered, peer)
	}
	return err
}

// exchange swaps greetings, then proofs. The dialer proves itself first, so a
// stranger who dials learns nothing to test guesses against.
func exchange(conn net.Conn, secret string, self int, dialing bool) (peer int, err error) {
	mine := binary.LittleEndian.AppendUint32(append([]byte(magic), Version), uint32(self))
	mine = append(mine, make([]byte, nonceSize)...)
	rand.Read(mine[greetingSize-nonceSize:])
	theirs := make([]byte, greetingSize)
	if _, err := conn.Write(mine); err != nil {
		return 0, err
	}
	if _, err := io.ReadFull(conn, theirs); err != nil {
		return 0, err
	}
	if string(theirs[:len(magic)]) != magic {
		return 0, ErrStranger
	}
	if version := theirs[len(magic)]; version != Version {
		return 0, fmt.Errorf("the other end speaks version %d of commopt's wire format, and this end version %d", version, Version)
	}

	prove := func() error {
		_, err := conn.Write(proof(secret, dialing, mine, theirs))
		return err
	}
	verify := func() error {
		claim := make([]byte, sha256.Size)
		if _, err := io.ReadFull(conn, claim); err != nil {
			return fmt.Errorf("%w, or has gone: %w", ErrStranger, err)
		}
		if !hmac.Equal(claim, proof(secret, !dialing, theirs, mine)) {
			return ErrStranger
		}
		return nil
	}
	first, second := verify, prove
	if dialing {
		first, second = prove, verify
	}
	if err := first(); err != nil {
		return 0, err
	}
	return int(int32(binary.LittleEndian.Uint32(theirs[len(magic)+1:]))), second()
}

func proof(secret string, dialing bool, prover, verifier []byte) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	role := "listener"
	if dialing {
		role = "dialer"
	}
	mac.Write([]byte(role))
	mac.Write(prover)
	mac.Write(verifier)
	return mac.Sum(nil)
}

// A Door admits the members of a job at a listener. Each visitor has a
// goroutine of its own, so a stranger delays nobody.
type Door struct {
	listener net.Listener
	visits   sync.WaitGroup

	mu       sync.Mutex
	greeting map[net.Conn]struct{} // nil once closed
}

// Open starts to accept connections. It gives those of members to admit, and
// an error that stops it, such as a lack of descriptors, to fail.
func Open(listener net.Listener, secret string, self int, admit func(conn net.Conn, peer int), fail func(error)) *Door {
	d := &Door{listener: listener, greeting: make(map[net.Conn]struct{})}
	d.visits.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				if !errors.Is(err, net.ErrClosed) {
					fail(err)
				}
				return
			}
			d.visits.Go(func() {
				if peer, ok := d.greet(conn, secret, self); ok {
					admit(conn, peer)
				} else {
					_ = conn.Close()
				}
			})
		}
	})
	return d
}

func (d *Door) greet(conn net.Conn, secret string, self int) (peer int, ok bool) {
	d.mu.Lock()
	if d.greeting == nil {
		d.mu.Unlock()
		return 0, false
	}
	d.greeting[conn] = struct{}{}
	d.mu.Unlock()

	_ = conn.SetDeadline(time.Now().Add(patience))
	peer, err := exchange(conn, secret, self, false)
	_ = conn.SetDeadline(time.Time{})

	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.greeting, conn)
	return peer, err == nil && d.greeting != nil
}

// Close turns away those who are still being greeted, and waits for every
// call of admit to return.
func (d *Door) Close() {
	_ = d.listener.Close()
	d.mu.Lock()
	for conn := range d.greeting {
		_ = conn.Close()
	}
	d.greeting = nil
	d.mu.Unlock()
	d.visits.Wait()
}
