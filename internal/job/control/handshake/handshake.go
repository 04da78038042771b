// Package handshake owns the first bytes of every connection in a job, in
// which both ends prove that they hold the job's secret without sending it,
// and go on to TLS if the connection leaves its host.
package handshake

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
)

// Version is that of the wire format and the control protocol, in docs/reference/wire.md.
// Only a test changes it, to stand for another release.
var Version byte = 3

// Coordinator stands for the job's coordinator where a rank is expected.
const Coordinator = -1

var (
	// ErrStranger means that the other end is not part of this job.
	ErrStranger = errors.New("the other end does not hold this job's secret")

	// ErrVersion is found only between ends that have proved themselves, so a
	// stranger cannot cause it.
	ErrVersion = errors.New("the wire formats differ")
)

// NewSecret returns a secret for one job.
func NewSecret() string { return rand.Text() }

// A Member is one end of a job's connections: a rank, or the coordinator.
type Member struct {
	Secret string
	Rank   int
	Host   string // equal for members that share one
	NoTLS  bool   // has effect only if the other end agrees

	ahead uint8 // of Version, in tests

	certifying  sync.Once
	certificate tls.Certificate
	certifyErr  error
}

// Dial greets the listener at the other end of conn, which must be peer. It
// returns conn, or a *Secured over it. The caller closes conn after an error.
func (m *Member) Dial(conn net.Conn, peer int) (net.Conn, error) {
	mine, theirs, err := m.greet(conn)
	if err != nil {
		return nil, err
	}
	if theirs.rank() != peer {
		return nil, fmt.Errorf("%s answered in place of %s", name(theirs.rank()), name(peer))
	}
	// The dialer proves itself first, so a stranger who dials learns nothing
	// to test guesses against.
	if _, err := conn.Write(m.mac("dialer", mine, theirs)); err != nil {
		return nil, err
	}
	if err := expect(conn, m.mac("listener", theirs, mine)); err != nil {
		return nil, err
	}
	return m.conclude(conn, mine, theirs, true)
}

// Accept is the listener's half of Dial. It calls proven once the dialer is
// known to hold the secret.
func (m *Member) Accept(conn net.Conn, proven func()) (_ net.Conn, peer int, err error) {
	mine, theirs, err := m.greet(conn)
	if err != nil {
		return nil, 0, err
	}
	if err := expect(conn, m.mac("dialer", theirs, mine)); err != nil {
		_, _ = conn.Write(make([]byte, sha256.Size)) // a refusal, unlike a hang-up, is not worth another try
		return nil, 0, err
	}
	proven()
	if _, err := conn.Write(m.mac("listener", mine, theirs)); err != nil {
		return nil, 0, err
	}
	conn, err = m.conclude(conn, mine, theirs, false)
	return conn, theirs.rank(), err
}

func (m *Member) greet(conn net.Conn) (mine, theirs greeting, err error) {
	mine = m.newGreeting(conn)
	if _, err := conn.Write(mine); err != nil {
		return nil, nil, err
	}
	theirs, err = readGreeting(conn)
	return mine, theirs, err
}

// conclude acts on greetings that the proofs have vouched for.
func (m *Member) conclude(conn net.Conn, mine, theirs greeting, dialing bool) (net.Conn, error) {
	switch {
	case mine.version() != theirs.version():
		return nil, fmt.Errorf("%w: %s speaks version %d, but %s version %d; build the program and its launcher with one release of commopt",
			ErrVersion, name(mine.rank()), mine.version(), name(theirs.rank()), theirs.version())
	case !needTLS(mine, theirs):
		return conn, nil
	case dialing:
		return m.secure(conn, tls.Client, m.mac("session", mine, theirs))
	}
	return m.secure(conn, tls.Server, m.mac("session", theirs, mine))
}

func (m *Member) mac(purpose string, greetings ...greeting) []byte {
	mac := hmac.New(sha256.New, []byte(m.Secret))
	mac.Write([]byte(purpose))
	for _, g := range greetings {
		mac.Write(g)
	}
	return mac.Sum(nil)
}

func expect(conn net.Conn, proof []byte) error {
	claim := make([]byte, len(proof))
	if _, err := io.ReadFull(conn, claim); err != nil {
		return err
	}
	if !hmac.Equal(claim, proof) {
		return ErrStranger
	}
	return nil
}

func name(rank int) string {
	if rank == Coordinator {
		return "the coordinator"
	}
	return fmt.Sprint("rank ", rank)
}
