package reach

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/settings"
)

const secret = "the test's secret"

var onLoopback = settings.Network{Interfaces: "127.0.0.1"}

func get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open returns a rank's acceptor, which tells each member that it admits the rank that it took it for.
func open(t *testing.T, secret string, rank int, network settings.Network) (acceptor *Acceptor, admitted chan int) {
	admitted = make(chan int, 1000)
	acceptor = NewGate(secret, rank, network).Open(func(conn net.Conn, peer int) {
		admitted <- peer
		_, _ = conn.Write([]byte{byte(peer)})
		_ = conn.Close()
	}, func(err error) { t.Error(err) })
	t.Cleanup(acceptor.Close)
	return acceptor, admitted
}

// visit dials rank 1 from another host, and waits to be admitted.
func visit(ctx context.Context, rank int, addresses ...string) error {
	conn, err := NewGateOn("elsewhere", secret, rank, settings.Network{}).Dial(ctx, 1, strings.Join(addresses, ","))
	if err != nil {
		return err
	}
	defer conn.Close()
	if got, err := io.ReadAll(conn); err != nil || !slices.Equal(got, []byte{byte(rank)}) {
		return fmt.Errorf("read %v, %v", got, err)
	}
	return nil
}

// deadEnds returns addresses that do not lead to rank 1, each with what is to be said of it.
func deadEnds(t *testing.T) map[string]string {
	silent := get(net.Listen("tcp", Loopback))
	t.Cleanup(func() { _ = silent.Close() })
	otherRank, _ := open(t, secret, 7, onLoopback)
	otherJob, _ := open(t, "another secret", 1, onLoopback)
	ends := map[string]string{
		silent.Addr().String():          "no answer",
		get(otherRank.Listen(Loopback)): "rank 7 answered in place of rank 1",
		get(otherJob.Listen(Loopback)):  handshake.ErrStranger.Error(),
	}
	closed := get(net.Listen("tcp", Loopback))
	ends[closed.Addr().String()] = "refused"
	_ = closed.Close()
	return ends
}

func TestOneWayThatWorksIsEnough(t *testing.T) {
	acceptor, admitted := open(t, secret, 1, onLoopback)
	ways := []string{get(acceptor.Listen(Loopback)), get(acceptor.Listen(Outward))}
	for address := range deadEnds(t) {
		ways = slices.Insert(ways, 0, address)
	}
	if err := visit(t.Context(), 2, ways...); err != nil {
		t.Fatal(err)
	}
	if acceptor.Close(); len(admitted) != 1 {
		t.Errorf("admitted %d times", len(admitted))
	}
}

func TestEveryAddressThatFailsIsNamed(t *testing.T) {
	for address, why := range deadEnds(t) {
		patience := time.Minute
		if why == "no answer" {
			patience = 10 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		err := visit(ctx, 2, address, "nonsense")
		cancel()
		first, second, _ := strings.Cut(fmt.Sprint(err), "; ")
		if both := []string{first, second}; !slices.ContainsFunc(both, func(text string) bool {
			return strings.HasPrefix(text, address+": ") && strings.HasSuffix(text, why)
		}) || !strings.Contains(first+second, "nonsense: ") {
			t.Errorf("got %v, want %s: %s", err, address, why)
		}
	}
}

func TestStrangersCannotFillTheLobby(t *testing.T) {
	acceptor, admitted := open(t, secret, 1, onLoopback)
	acceptor.backlogSize = 4
	address := get(acceptor.Listen(Loopback))
	var strangers []net.Conn
	for i := range 60 {
		conn := get(net.Dial("tcp", address))
		defer conn.Close()
		_, _ = io.WriteString(conn, []string{"", "commopt", strings.Repeat("GET / HTTP/1.1\r\n", 9)}[i%3])
		strangers = append(strangers, conn)
	}
	for _, conn := range strangers[:40] {
		_, _ = io.Copy(io.Discard, conn) // until it is put out
	}
	// There are more members than the backlog holds, so they put each other out too.
	const members = 20
	errs := make(chan error)
	for rank := range members {
		go func() { errs <- visit(t.Context(), rank, address) }()
	}
	for range members {
		if err := <-errs; err != nil {
			t.Error(err)
		}
	}
	if acceptor.Close(); len(admitted) != members {
		t.Errorf("admitted %d", len(admitted))
	}
}

// The visitor follows docs/reference/wire.md, as a later version must.
func TestOnlyAMemberOfAnotherVersionFailsTheJob(t *testing.T) {
	failures := make(chan error, 2)
	acceptor := NewGate(secret, 1, onLoopback).Open(nil, func(err error) { failures <- err })
	address := get(acceptor.Listen(Loopback))
	for _, key := range []string{"a guess", secret} {
		conn := get(net.Dial("tcp", address))
		defer conn.Close()
		mine, theirs := make([]byte, 45), make([]byte, 45)
		copy(mine, "commopt\x63\x05")
		get(conn.Write(mine))
		get(io.ReadFull(conn, theirs))
		proof := hmac.New(sha256.New, []byte(key))
		proof.Write(slices.Concat([]byte("dialer"), mine, theirs))
		get(conn.Write(proof.Sum(nil)))
		get(io.ReadAll(conn))
	}
	acceptor.Close()
	want := fmt.Sprintf("rank 1 speaks version %d, but rank 5 version 99", handshake.Version)
	if count := len(failures); count != 1 || !strings.Contains((<-failures).Error(), want) {
		t.Errorf("%d failures, want one that says %q", count, want)
	}
}

func TestPortsStayInTheirRange(t *testing.T) {
	first, _ := open(t, secret, 0, onLoopback)
	taken := netip.MustParseAddrPort(get(first.Listen(Outward)))
	network := onLoopback
	network.Ports = settings.Ports{First: taken.Port(), Last: taken.Port()}
	acceptor, _ := open(t, secret, 1, network)
	if _, err := acceptor.Listen(Outward); err == nil || !strings.Contains(err.Error(), fmt.Sprint("no port of -ports ", network.Ports)) {
		t.Errorf("got %v", err)
	}
	first.Close()
	if got, err := acceptor.Listen(Outward); got != taken.String() {
		t.Errorf("got %s, %v; want %s", got, err, taken)
	}
}

func TestABadPlaceIsAnError(t *testing.T) {
	acceptor, _ := open(t, secret, 0, onLoopback)
	if _, err := acceptor.Listen("no port"); !errors.As(err, new(*net.AddrError)) {
		t.Errorf("got %v", err)
	}
}

func someEndpoints() (all []endpoint) {
	for _, line := range []string{"lo 127.0.0.1/8", "eth0 fd00::1/64", "eth0 10.0.0.1/24", "docker0 172.17.0.1/16", "ib0 10.1.0.1/16"} {
		device, prefix, _ := strings.Cut(line, " ")
		all = append(all, endpoint{device, netip.MustParsePrefix(prefix)})
	}
	return all
}

func TestWhatIsOffered(t *testing.T) {
	for wanted, want := range map[settings.Interfaces]string{
		"":          "10.0.0.1 172.17.0.1 10.1.0.1 fd00::1",
		"ib*, eth0": "10.1.0.1 10.0.0.1 fd00::1",
		"fd00::/8":  "fd00::1",
		"10.1.0.1":  "10.1.0.1",
		"lo":        "127.0.0.1",
	} {
		var got []string
		for _, e := range get(offer(someEndpoints(), wanted)) {
			got = append(got, e.Addr().String())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("-iface %q offers %v, want %s", wanted, got, want)
		}
	}
	if _, err := offer(someEndpoints(), "ib1"); err == nil || !strings.Contains(err.Error(), "ib0 10.1.0.1/16") {
		t.Errorf("got %v", err)
	}
}

func TestLikelyAddressesComeFirst(t *testing.T) {
	g := NewGate(secret, 0, settings.Network{})
	g.subnets = someEndpoints
	g.prefer("[fd00::3]:1")
	got := g.order([]string{"172.17.0.1:1", "192.168.0.2:1", "10.0.0.2:1", "10.1.0.2:1", "[fd00::2]:1"})
	if want := []string{"[fd00::2]:1", "10.0.0.2:1", "10.1.0.2:1", "192.168.0.2:1", "172.17.0.1:1"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
