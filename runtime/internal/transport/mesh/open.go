package mesh

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// After the handshake, the listener answers with one of these bytes.
const (
	refused  = 0
	accepted = 1
)

// redialDelay follows a refusal, which means that another connection to the
// same peer is about to open or to finish closing.
const redialDelay = time.Millisecond

var errRefused = errors.New("refused")

// dial connects the channel, unless the peer does so first.
func (c *channel) dial() {
	for {
		err := c.dialOnce()
		if err != nil && err != errRefused {
			c.mesh.fail(fmt.Errorf("connecting to rank %d: %w", c.peer, err))
			return
		}
		if err == errRefused {
			time.Sleep(redialDelay)
		}
		if !c.mustRedial() {
			return
		}
	}
}

func (c *channel) dialOnce() error {
	m := c.mesh
	conn, err := m.gate.Dial(m.ctx, c.peer, m.wayTo(m.addresses[c.peer]))
	if err != nil {
		return err
	}
	hangUp := func() { _ = conn.Close() }
	defer context.AfterFunc(m.ctx, hangUp)()
	l := m.newLink(c.peer)
	if l.pipe, err = m.driver.join(l, conn); err != nil {
		hangUp()
		return err
	}
	c.claimWhenFree()
	m.open(l, true)
	return nil
}

func (m *Mesh) wayTo(peer control.Address) (addresses string) {
	switch {
	case peer.Host != m.address.Host:
		return peer.Outward
	case peer.Shared != "" && m.address.Shared != "":
		return peer.Shared
	}
	return peer.TCP
}

// admit takes a connection from a peer that has proved itself.
func (m *Mesh) admit(conn net.Conn, peer int) {
	select {
	case <-m.planned:
	case <-m.ctx.Done():
	}
	if m.ctx.Err() != nil || peer < 0 || peer >= len(m.channels) || peer == m.rank ||
		!m.plan.oneWay && !m.channels[peer].claimForPeer() {
		_, _ = conn.Write([]byte{refused})
		_ = conn.Close()
		return
	}
	if _, shared := conn.(*net.UnixConn); shared {
		m.segments.Add(1)
	} else {
		m.connections.Add(1)
	}
	l := m.newLink(peer)
	var err error
	if l.pipe, err = m.driver.welcome(l, conn); err != nil {
		_ = conn.Close()
		m.fail(fmt.Errorf("accepting rank %d: %w", peer, err))
		return
	}
	m.open(l, !m.plan.oneWay)
}

func (m *Mesh) newLink(peer int) *link {
	l := &link{mesh: m, channel: m.channels[peer]}
	l.decoder = wire.NewDecoder(len(m.channels), l)
	return l
}

// open puts a link to use. It becomes the writer before it is read, so that a
// Bye finds it in place.
func (m *Mesh) open(l *link, writes bool) {
	c := l.channel
	c.mu.Lock()
	m.mu.Lock()
	closed := m.links == nil
	if !closed {
		m.links[l] = struct{}{}
	}
	m.mu.Unlock()
	if writes && !closed {
		c.link = l
	}
	c.mu.Unlock()
	if closed {
		l.pipe.close(false)
		return
	}
	if err := l.pipe.start(); err != nil {
		l.broke(err)
		return
	}
	c.flush()
	if m.plan.onDemand {
		m.makeRoomFor(l)
		return
	}
	select {
	case m.opened <- struct{}{}:
	default:
	}
}

// explain adds advice to an error that a smaller topology would avoid.
func explain(err error) error {
	if errors.Is(err, syscall.EMFILE) {
		return fmt.Errorf("%w; raise `ulimit -n`, or use -topology dynamic or tree", err)
	}
	return err
}
