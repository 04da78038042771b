package handshake

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
)

const secret = "the test's secret"

// A tap records what is written to a connection, after editing it.
type tap struct {
	net.Conn
	written []byte
	edit    func(p []byte)
	peer    net.Addr // in place of the true one
}

func (t *tap) Write(p []byte) (int, error) {
	if p = bytes.Clone(p); t.edit != nil {
		t.edit(p)
	}
	t.written = append(t.written, p...)
	return t.Conn.Write(p)
}

func (t *tap) RemoteAddr() net.Addr {
	if t.peer != nil {
		return t.peer
	}
	return t.Conn.RemoteAddr()
}

func connect(t *testing.T) (here, there net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if here, err = net.Dial("tcp", listener.Addr().String()); err == nil {
		there, err = listener.Accept()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = here.Close(), there.Close() })
	return here, there
}

type end struct {
	conn net.Conn
	peer int
	err  error
}

// both runs the two ends of a handshake, and hangs up for one that fails.
func both(here, there net.Conn, dial, accept func() end) (dialed, accepted end) {
	done := make(chan end)
	go func() {
		e := accept()
		if e.err != nil {
			_ = there.Close()
		}
		done <- e
	}()
	if dialed = dial(); dialed.err != nil {
		_ = here.Close()
	}
	return dialed, <-done
}

// meet has dialer ask for rank 0 through the tap.
func meet(t *testing.T, dialer, listener *Member, through *tap) (dialed, accepted end) {
	here, there := connect(t)
	through.Conn = here
	return both(here, there, func() (e end) {
		e.conn, e.err = dialer.Dial(through, 0)
		return e
	}, func() (e end) {
		e.conn, e.peer, e.err = listener.Accept(there, func() {})
		return e
	})
}

func TestOnlyTheSecretAdmits(t *testing.T) {
	listener, member := &Member{Secret: secret}, &Member{Secret: secret, Rank: 2}
	var first tap
	if dialed, accepted := meet(t, member, listener, &first); dialed.err != nil || accepted.peer != 2 || bytes.Contains(first.written, []byte(secret)) {
		t.Fatalf("a member got %+v and %+v after writing %q", dialed, accepted, first.written)
	}
	refused := func(who string, dialer *Member, edit func([]byte)) {
		if dialed, accepted := meet(t, dialer, listener, &tap{edit: edit}); dialed.err != ErrStranger || accepted.err != ErrStranger {
			t.Errorf("%s got %v and %v", who, dialed.err, accepted.err)
		}
	}
	refused("another job's member", &Member{Secret: NewSecret()}, nil)
	refused("another job's member, of another version", &Member{Secret: NewSecret(), ahead: 1}, nil)
	refused("a replay", member, func(p []byte) { first.written = first.written[copy(p, first.written):] })
	refused("a greeting edited to waive TLS", member, func(p []byte) {
		if len(p) == greetingSize {
			p[flagsAt] |= waivesTLS
		}
	})
}

func TestDifferencesAreNamed(t *testing.T) {
	dialed, accepted := meet(t, &Member{Secret: secret, Rank: 3, ahead: 1}, &Member{Secret: secret}, &tap{})
	for _, err := range []error{dialed.err, accepted.err} {
		if !errors.Is(err, ErrVersion) || !strings.Contains(err.Error(), fmt.Sprint("version ", Version)) || !strings.Contains(err.Error(), fmt.Sprint("version ", Version+1)) {
			t.Errorf("got %v", err)
		}
	}
	dialed, _ = meet(t, &Member{Secret: secret}, &Member{Secret: secret, Rank: Coordinator}, &tap{})
	if dialed.err == nil || dialed.err.Error() != "the coordinator answered in place of rank 0" {
		t.Errorf("got %v", dialed.err)
	}
}

func TestTLSBetweenHosts(t *testing.T) {
	for name, c := range map[string]struct {
		dialer, listener *Member
		peer             net.Addr
		want             bool
	}{
		"one host":              {&Member{}, &Member{}, nil, false},
		"two hosts":             {&Member{Host: "a"}, &Member{Host: "b"}, nil, true},
		"two hosts of one name": {&Member{}, &Member{}, &net.TCPAddr{IP: net.IPv4(10, 0, 0, 1)}, true},
		"one end waives it":     {&Member{Host: "a", NoTLS: true}, &Member{Host: "b"}, nil, true},
		"both ends waive it":    {&Member{Host: "a", NoTLS: true}, &Member{Host: "b", NoTLS: true}, nil, false},
	} {
		through, message := &tap{peer: c.peer}, []byte("a message in the clear")
		dialed, accepted := meet(t, c.dialer, c.listener, through)
		if dialed.err != nil || accepted.err != nil {
			t.Fatalf("%s: %v, %v", name, dialed.err, accepted.err)
		}
		got := make([]byte, len(message))
		_, _ = dialed.conn.Write(message)
		if _, err := io.ReadFull(accepted.conn, got); err != nil || !bytes.Equal(got, message) {
			t.Errorf("%s: read %q, %v", name, got, err)
		}
		if hidden := !bytes.Contains(through.written, message); hidden != c.want {
			t.Errorf("%s: hidden is %v", name, hidden)
		}
		if !c.want {
			continue
		}
		if version := dialed.conn.(*Secured).ConnectionState().Version; version != tls.VersionTLS13 {
			t.Errorf("%s: %s", name, tls.VersionName(version))
		}
		through.edit = func(p []byte) { p[len(p)/2]++ }
		_, _ = dialed.conn.Write(message)
		if n, err := accepted.conn.Read(got); err == nil {
			t.Errorf("%s: an edited record gave %q", name, got[:n])
		}
	}
}

func TestTLSTakesOnlyThisJobAndThisSession(t *testing.T) {
	for name, other := range map[string]struct{ secret, session string }{
		"another key":     {"another secret", "session"},
		"another session": {secret, "another session"},
	} {
		for _, sides := range [][2]func(net.Conn, *tls.Config) *tls.Conn{{tls.Client, tls.Server}, {tls.Server, tls.Client}} {
			here, there := connect(t)
			ours, _ := both(here, there, func() (e end) {
				_, e.err = (&Member{Secret: secret}).secure(here, sides[0], []byte("session"))
				return e
			}, func() (e end) {
				_, e.err = (&Member{Secret: other.secret}).secure(there, sides[1], []byte(other.session))
				return e
			})
			if ours.err == nil {
				t.Errorf("%s was accepted", name)
			}
		}
	}
}

// A job can end while a connection is being diverted to one that is not yet ready.
func TestCloseDuringDivertClosesTheSocket(t *testing.T) {
	dialed, accepted := meet(t, &Member{Host: "a"}, &Member{Host: "b"}, &tap{})
	if dialed.err != nil || accepted.err != nil {
		t.Fatal(dialed.err, accepted.err)
	}
	socket := dialed.conn.(*Secured).Divert(&tap{})
	if err := dialed.conn.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := socket.Write([]byte{0}); !errors.Is(err, net.ErrClosed) {
		t.Errorf("writing to the socket: %v", err)
	}
}
