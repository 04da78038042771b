package handshake

import (
	"bytes"
	"errors"
	"net"
	"strings"
	"testing"
)

// A tap records what is written to a connection, after editing it.
type tap struct {
	net.Conn
	written []byte
	edit    func(p []byte)
}

func (t *tap) Write(p []byte) (int, error) {
	if p = bytes.Clone(p); t.edit != nil {
		t.edit(p)
	}
	t.written = append(t.written, p...)
	return t.Conn.Write(p)
}

func TestOnlyTheSecretOpensTheDoor(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	secret, admitted := NewSecret(), make(chan int, 10)
	door := Open(listener, secret, 4, func(conn net.Conn, peer int) { admitted <- peer; _ = conn.Close() }, func(err error) { t.Error(err) })
	visit := func(edit func([]byte)) *tap {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return &tap{Conn: conn, edit: edit}
	}

	member := visit(nil)
	if err := Dial(member, secret, 2, 4); err != nil || <-admitted != 2 || bytes.Contains(member.written, []byte(secret)) {
		t.Fatalf("a member got %v after writing %q", err, member.written)
	}
	if err := Dial(visit(nil), NewSecret(), 2, 4); !errors.Is(err, ErrStranger) {
		t.Errorf("another job's member got %v", err)
	}
	recording := member.written
	replay := func(p []byte) { recording = recording[copy(p, recording):] }
	if err := Dial(visit(replay), secret, 2, 4); !errors.Is(err, ErrStranger) {
		t.Errorf("a replay got %v", err)
	}
	visit(nil) // one who stalls must not hold up Close
	if door.Close(); len(admitted) > 0 {
		t.Error("a stranger was admitted")
	}
}

func TestAnotherVersionIsNamed(t *testing.T) {
	here, there := net.Pipe()
	go func() {
		greeting := make([]byte, greetingSize)
		_, _ = there.Read(greeting)
		greeting[len(magic)]++
		_, _ = there.Write(greeting)
	}()
	if err := Dial(here, "secret", 0, 1); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}
