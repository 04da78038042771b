package mesh

import (
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/control/traffic"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/wire"
)

const secret = "the test's secret"

// A member is a mesh whose frames and errors go to the test.
type member struct {
	*Mesh
	frames chan wire.Header // unbuffered, so a test that does not read holds the mesh up
	errors chan error
}

func (*member) Place(wire.Header, int) ([]byte, error) { return nil, nil }

func (m *member) Deliver(f wire.Frame) {
	f.Finish()
	select {
	case m.frames <- f.Header:
	case <-m.ctx.Done():
	}
}

func configs(ranks int, topology settings.Topology) map[string]*config.Config {
	all := map[string]*config.Config{"tcp": {}, "shm": {}, "portable": {Portable: true}, "tls": {Hosts: ranks}, "portable-tls": {Portable: true, Hosts: ranks}}
	for name, c := range all {
		c.Settings, c.Stderr = settings.Defaults(), io.Discard
		c.Interfaces = "127.0.0.1"
		if c.Ranks, c.Topology = ranks, topology; name == "tcp" {
			c.Transport = settings.TCP
		}
	}
	return all
}

func listen(t *testing.T, c *config.Config) (members []*member, addresses []control.Address) {
	for rank := range c.Ranks {
		m := &member{frames: make(chan wire.Header), errors: make(chan error, 100)}
		var err error
		if m.Mesh, err = Listen(rank, c, secret, m, func(err error) { m.errors <- err }); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(m.Close)
		if c.Hosts > 1 {
			if err := m.Expose(); err != nil {
				t.Fatal(err)
			}
		}
		members, addresses = append(members, m), append(addresses, m.Address())
	}
	return members, addresses
}

func connect(members []*member, addresses []control.Address, tree []traffic.Edge) {
	var connecting sync.WaitGroup
	for _, m := range members {
		connecting.Add(1)
		m.Connect(addresses, tree, connecting.Done)
	}
	connecting.Wait()
}

func TestRoutingTable(t *testing.T) {
	tree := []traffic.Edge{{0, 3}, {1, 3}, {3, 4}, {2, 4}, {4, 5}, {2, 6}}
	p := treePlan(4, 7, tree)
	if !slices.Equal(p.firstHop, []int{3, 3, 2, 3, 4, 5, 2}) || !slices.Equal(p.dial, []int{5}) || p.accept != 2 {
		t.Errorf("got %+v", p)
	}
}

type loan struct{}

func (loan) Returned() {}

func TestForwardingIsBounded(t *testing.T) {
	const pieces = 96
	payload := make([]byte, pieces*wire.MaxPayload)
	for name, c := range configs(3, settings.Tree) {
		t.Run(name, func(t *testing.T) {
			members, addresses := listen(t, c)
			connect(members, addresses, []traffic.Edge{{0, 1}, {1, 2}})
			members[0].Send(wire.Frame{Header: wire.Header{Kind: wire.Data, To: 2}, Payload: payload, Lender: loan{}})

			out := members[1].channels[2]
			backlog := func() int {
				out.mu.Lock()
				defer out.mu.Unlock()
				return out.backlog
			}
			for backlog() <= forwardLimit/2 { // until the unread frames have filled the way to rank 2
				time.Sleep(time.Millisecond)
			}
			time.Sleep(50 * time.Millisecond)
			for piece := range int64(pieces) {
				if held := backlog(); held > forwardLimit+2*wire.MaxPayload {
					t.Fatalf("the rank in between holds %d bytes", held)
				}
				if h := <-members[2].frames; h.Size != piece*wire.MaxPayload {
					t.Fatalf("piece %d is for offset %d", piece, h.Size)
				}
			}
		})
	}
}

func TestStrangersNeitherJoinNorDelay(t *testing.T) {
	members, addresses := listen(t, configs(2, settings.Dynamic)["tcp"])
	visit := func() net.Conn {
		conn, err := net.Dial("tcp", addresses[1].TCP)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	visit() // and stall
	if _, err := io.WriteString(visit(), strings.Repeat("GET / HTTP/1.1\r\n", 9)); err != nil {
		t.Fatal(err)
	}
	if _, err := (&handshake.Member{Secret: "a guess"}).Dial(visit(), 1); !errors.Is(err, handshake.ErrStranger) {
		t.Errorf("a wrong secret gave %v", err)
	}
	connect(members, addresses, nil)
	members[0].Send(wire.Frame{Header: wire.Header{Kind: wire.Eager, To: 1, Tag: 5}})
	h := <-members[1].frames
	if connections, _ := members[1].Counts(); h.Tag != 5 || connections != 1 || len(members[1].errors) > 0 {
		t.Errorf("got %+v over %d connections", h, connections)
	}
	if !strings.HasPrefix(addresses[1].TCP, "127.0.0.1:") {
		t.Errorf("listening at %s", addresses[1].TCP)
	}
}

func TestBadFramesBreakTheLink(t *testing.T) {
	for want, h := range map[string]wire.Header{
		"unknown kind":      {Kind: 99, To: 1},
		"is not by here":    {Kind: wire.Eager, From: 2, To: 1},
		"an unexpected Bye": {Kind: wire.Bye, To: 1},
	} {
		for name, c := range configs(3, settings.Static) {
			t.Run(name+"/"+want, func(t *testing.T) {
				members, addresses := listen(t, c)
				connect(members, addresses, nil)
				members[0].Send(wire.Frame{Header: h})
				if err := <-members[1].errors; !errors.Is(err, wire.ErrMalformed) || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v", err)
				}
			})
		}
	}
}

func TestALostPeerIsNamed(t *testing.T) {
	for name, c := range configs(2, settings.Static) {
		members, addresses := listen(t, c)
		connect(members, addresses, nil)
		members[1].Close()
		if err := <-members[0].errors; !strings.Contains(err.Error(), "lost the connection to rank 1") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSharedMemoryFallsBackToTCP(t *testing.T) {
	var stderr strings.Builder
	c := configs(2, settings.Static)["portable"]
	c.Transport, c.Stderr = settings.SharedMemory, &stderr
	members, addresses := listen(t, c)
	connect(members, addresses, nil)
	if connections, _ := members[1].Counts(); connections != 1 || strings.Count(stderr.String(), "using TCP") != 1 {
		t.Errorf("%d connections, after the warning %q", connections, &stderr)
	}
}
