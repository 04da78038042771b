// Package mesh owns the transport between processes: which ranks are connected
// and when, the queues of frames that wait for a connection, and forwarding.
//
// A channel is the way out to one neighbour, and outlives connections. A link
// is one connection, which feeds a decoder and may be its channel's writer. A
// pipe is the bytes under a link: a TCP socket, with or without TLS, or a pair
// of rings in shared memory. A driver moves the pipes. Topologies know nothing of pipes, so each
// works over every kind.
package mesh

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/reach"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/control/traffic"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/processor"
	"github.com/commopt/commopt/runtime/internal/transport"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// A Mesh is one rank's connections. It implements transport.Transport.
type Mesh struct {
	rank     int
	config   *config.Config
	sink     transport.Sink
	onError  func(error)
	driver   driver
	address  control.Address
	gate     *reach.Gate
	acceptor *reach.Acceptor

	ctx    context.Context // ends when the mesh closes
	cancel context.CancelFunc
	tasks  sync.WaitGroup

	planned   chan struct{} // closed once the next three are set
	addresses []control.Address
	plan      plan
	channels  []*channel // the first hop to each rank

	opened                chan struct{} // a token for each link of the plan
	clock                 atomic.Int64  // ticks when a dynamic link opens
	connections, segments atomic.Int64  // counted by the end that accepts
	checked               time.Time     // by CheckLinks

	mu    sync.Mutex
	links map[*link]struct{} // nil once closed
}

// Listen opens a rank's listeners for its own host. onError is told of a connection that fails.
func Listen(rank int, c *config.Config, secret string, sink transport.Sink, onError func(error)) (*Mesh, error) {
	d, err := newDriver(c)
	if err != nil {
		return nil, explain(err)
	}
	host := reach.Host()
	if c.Hosts > 1 {
		host += fmt.Sprint(" ", rank%c.Hosts)
	}
	m := &Mesh{
		rank: rank, config: c, sink: sink, onError: onError, driver: d,
		address: control.Address{Host: host, Cores: processor.Binding()},
		gate:    reach.NewGateOn(host, secret, rank, c.Network),
		planned: make(chan struct{}),
		links:   make(map[*link]struct{}),
	}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	m.gate.GiveUpWithin(c.NetworkTimeout)
	m.gate.GiveUpWithin(c.Timeout / 2) // so that the address is named, and not just the silence
	m.acceptor = m.gate.Open(m.admit, m.fail)
	if m.address.TCP, err = m.acceptor.Listen(reach.Loopback); err != nil {
		m.Close()
		return nil, explain(err)
	}
	if c.Transport == settings.TCP {
		return m, nil
	}
	if listener, err := d.listenShared(); err == nil {
		m.address.Shared = listener.Addr().String()
		m.acceptor.Serve(listener)
	} else if c.Transport == settings.SharedMemory && rank == 0 {
		_, _ = fmt.Fprintf(c.Stderr, "commopt: using TCP, since shared memory is not available: %v\n", err)
	}
	return m, nil
}

// Expose listens for other hosts too. It comes before Connect.
func (m *Mesh) Expose() (err error) {
	if m.address.Outward, err = m.acceptor.Listen(reach.Outward); err != nil {
		return explain(fmt.Errorf("listening for other hosts: %w", err))
	}
	return nil
}

// Address returns where the other ranks are to connect.
func (m *Mesh) Address() control.Address { return m.address }

// Polls reports whether Poll does anything, and so whether waiters should spin.
func (m *Mesh) Polls() bool { return m.driver.polls() }

// Shortcut returns the way to messages in shared memory, or nil if there is none.
func (m *Mesh) Shortcut() transport.Shortcut {
	if m.address.Shared == "" {
		return nil
	}
	return m.driver.shortcut(m)
}

// Connect opens, in the background, the links that the topology has from the
// start. It then calls connected, unless one of them fails.
func (m *Mesh) Connect(addresses []control.Address, tree []traffic.Edge, connected func()) {
	m.addresses = addresses
	m.driver.setCrowding(transport.NeighbourhoodOf(m.rank, addresses, m.config.Cores).Crowding)
	m.plan = planFor(m.config.Topology, m.rank, len(addresses), tree)
	m.channels = make([]*channel, len(addresses))
	for rank, hop := range m.plan.firstHop {
		if m.channels[hop] == nil {
			m.channels[hop] = newChannel(m, hop)
		}
		m.channels[rank] = m.channels[hop]
	}
	due := len(m.plan.dial) + m.plan.accept
	m.opened = make(chan struct{}, due)
	close(m.planned)

	for _, peer := range m.plan.dial {
		m.spawn(m.channels[peer].dial)
	}
	m.spawn(func() {
		for range due {
			select {
			case <-m.opened:
			case <-m.ctx.Done():
				return
			}
		}
		if !m.plan.onDemand {
			m.acceptor.Close()
		}
		connected()
	})
}

// Send implements transport.Transport.
func (m *Mesh) Send(f wire.Frame) { m.channels[f.To].send(&f) }

// Poll implements transport.Transport.
func (m *Mesh) Poll() bool { return m.driver.poll() }

// Rest implements transport.Transport.
func (m *Mesh) Rest() { m.driver.rest() }

// Counts returns the TCP connections and the shared-memory segments that this
// rank has accepted.
func (m *Mesh) Counts() (connections, segments int64) {
	return m.connections.Load(), m.segments.Load()
}

// Close drops every connection and waits for the mesh's goroutines. Frames
// that are sent later go nowhere.
func (m *Mesh) Close() {
	m.cancel()
	m.mu.Lock()
	links := m.links
	m.links = nil
	m.mu.Unlock()
	if links == nil {
		return
	}
	for l := range links {
		l.close(false)
	}
	m.acceptor.Close()
	m.tasks.Wait()
	m.driver.close()
}

// spawn runs a task that Close waits for, unless the mesh is closed.
func (m *Mesh) spawn(task func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.links != nil {
		m.tasks.Add(1)
		go func() {
			defer m.tasks.Done()
			task()
		}()
	}
}

func (m *Mesh) fail(err error) {
	if m.ctx.Err() == nil {
		m.onError(explain(err))
	}
}
