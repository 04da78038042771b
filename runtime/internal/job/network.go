package job

import (
	"time"

	"github.com/commopt/commopt/internal/control"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/processor"
	"github.com/commopt/commopt/runtime/internal/transport/mesh"
)

// WithHosts deals the ranks round so many imagined hosts, between which they
// use TLS. They meet on loopback.
func WithHosts(hosts int) Option {
	return func(c *config.Config) { c.Hosts, c.Interfaces = hosts, "127.0.0.1" }
}

// listen opens the rank's mesh, unless the ranks are joined directly.
func (r *rank) listen(answer *control.Notice) (err error) {
	p := r.process
	if p.direct {
		return nil
	}
	r.mesh, err = mesh.Listen(r.node.Rank(), p.config, p.secret, r.node, func(err error) { r.report(control.Lost, err) })
	if err == nil {
		answer.Address = r.mesh.Address()
	}
	if len(p.ranks) < p.config.Ranks {
		answer.Terms = terms(p.config)
	}
	return err
}

func (r *rank) connect(order control.Order) {
	connected := func() { r.notify(control.Notice{Kind: control.Answer}) }
	if r.mesh == nil {
		connected()
		return
	}
	pace, shortcut := r.process.meshPace(r.mesh, r.mesh.Neighbourhood(order.Addresses)), r.mesh.Shortcut()
	if pace.Burst <= 1 {
		shortcut = nil // it never yields
	}
	r.node.Use(r.mesh, shortcut, pace)
	r.mesh.Connect(order.Addresses, order.Tree, connected)
}

// spinPerRank is how long a waiter polls in vain before it parks, which costs
// as much as many messages. Ranks that share a core share that time too.
const spinPerRank = 500 * time.Microsecond

// meshPace chooses how a rank waits.
func (p *process) meshPace(m *mesh.Mesh, host mesh.Neighbourhood) node.Pace {
	if !m.Polls() {
		return node.Pace{Yield: processor.YieldGoroutine}
	}
	pace := node.Pace{Spin: spinPerRank * time.Duration(host.Crowding), Yield: processor.Yielder(host.Place, host.Ranks)}
	if len(p.ranks) > 1 {
		pace.Spin, pace.Yield = spinPerRank/10, processor.YieldGoroutine // a switch of goroutines is cheap
	}
	switch {
	case host.Crowding > 1:
		pace.Burst = 1
	case m.Address().Shared == "" || host.Ranks < p.config.Ranks:
		pace.Burst = 8 // each poll is a system call
	default:
		pace.Burst = 50
	}
	return pace
}
