package handshake

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"fmt"
	"math/big"
	"net"
)

// A Secured is a connection under TLS 1.3.
type Secured struct {
	*tls.Conn
	under  underlay
	socket net.Conn // what under began as
}

// An underlay is the replaceable connection beneath TLS.
type underlay struct{ net.Conn }

// NetConn continues the chain that tls.Conn's begins, down to the socket.
func (u underlay) NetConn() net.Conn { return u.Conn }

// Divert puts conn beneath TLS, and returns what was there. Nothing but Close
// may be using s meanwhile. TLS may hold records that it has read ahead.
func (s *Secured) Divert(conn net.Conn) (previous net.Conn) {
	previous, s.under.Conn = s.under.Conn, conn
	return previous
}

// Close sends no closing alert, which could wait on a stopped peer. The
// protocols above know for themselves whether a stream has ended early.
func (s *Secured) Close() error { return s.socket.Close() }

// secure runs TLS as one side. Both ends present the job's key, and name the
// session, which ties it to the greetings and so to these two ranks.
func (m *Member) secure(conn net.Conn, side func(net.Conn, *tls.Config) *tls.Conn, session []byte) (net.Conn, error) {
	if m.certifying.Do(m.certify); m.certifyErr != nil {
		return nil, fmt.Errorf("TLS: %w", m.certifyErr)
	}
	key, protocol := m.certificate.PrivateKey.(ed25519.PrivateKey).Public().(ed25519.PublicKey), hex.EncodeToString(session)
	s := &Secured{under: underlay{conn}, socket: conn}
	s.Conn = side(&s.under, &tls.Config{
		MinVersion:                  tls.VersionTLS13,
		Certificates:                []tls.Certificate{m.certificate},
		NextProtos:                  []string{protocol},
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,

		// No authority is involved: VerifyConnection accepts one key alone.
		ClientAuth:         tls.RequireAnyClientCert,
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !key.Equal(state.PeerCertificates[0].PublicKey) || state.NegotiatedProtocol != protocol {
				return ErrStranger
			}
			return nil
		},
	})
	if err := s.Handshake(); err != nil {
		return nil, fmt.Errorf("TLS: %w", err)
	}
	return s, nil
}

// certify derives the job's key from its secret.
func (m *Member) certify() {
	key := ed25519.NewKeyFromSeed(m.mac("key"))
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	m.certificate, m.certifyErr = tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key}, err
}
