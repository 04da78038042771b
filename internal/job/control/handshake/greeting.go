package handshake

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"net"
)

// A greeting is the first thing that each end sends. Its layout and the proofs
// must be the same in every later version, so that two can tell that they differ.
type greeting []byte

const magic = "commopt"

// Where a greeting's fields begin.
const (
	versionAt    = len(magic)
	rankAt       = versionAt + 1
	flagsAt      = rankAt + 4
	hostAt       = flagsAt + 1
	nonceAt      = hostAt + 16
	greetingSize = nonceAt + 16
)

// The flags.
const (
	waivesTLS  = 1 << iota
	seesRemote // by its addresses, the connection leaves the sender's host
)

func (m *Member) newGreeting(conn net.Conn) greeting {
	g := make(greeting, greetingSize)
	copy(g, magic)
	g[versionAt] = Version + m.ahead
	binary.LittleEndian.PutUint32(g[rankAt:], uint32(m.Rank))
	if m.NoTLS {
		g[flagsAt] |= waivesTLS
	}
	if leavesHost(conn) {
		g[flagsAt] |= seesRemote
	}
	host := sha256.Sum256([]byte(m.Host))
	copy(g.host(), host[:])
	rand.Read(g[nonceAt:])
	return g
}

func readGreeting(conn net.Conn) (greeting, error) {
	g := make(greeting, greetingSize)
	n, err := io.ReadAtLeast(conn, g, len(magic))
	if err != nil {
		return nil, err
	}
	if string(g[:len(magic)]) != magic {
		return nil, ErrStranger
	}
	_, err = io.ReadFull(conn, g[n:])
	return g, err
}

func (g greeting) version() byte { return g[versionAt] }
func (g greeting) rank() int     { return int(int32(binary.LittleEndian.Uint32(g[rankAt:]))) }
func (g greeting) host() []byte  { return g[hostAt:nonceAt] }

// needTLS trusts neither sign of a single host alone: a relay can make a
// connection look local, and two hosts can have one name.
func needTLS(a, b greeting) bool {
	remote := !bytes.Equal(a.host(), b.host()) || (a[flagsAt]|b[flagsAt])&seesRemote != 0
	return remote && a[flagsAt]&b[flagsAt]&waivesTLS == 0
}

func leavesHost(conn net.Conn) bool {
	here, isTCP := conn.LocalAddr().(*net.TCPAddr)
	there, _ := conn.RemoteAddr().(*net.TCPAddr)
	return isTCP && (there == nil || !there.IP.IsLoopback() && !there.IP.Equal(here.IP))
}
