package job

import (
	"slices"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/processor"
	"github.com/commopt/commopt/runtime/internal/transport"
	"github.com/commopt/commopt/runtime/internal/transport/local"
	"github.com/commopt/commopt/runtime/internal/transport/mesh"
)

// WithHosts deals the ranks round so many imagined hosts, between which they
// use TLS. They meet on loopback.
func WithHosts(hosts int) Option {
	return func(c *config.Config) { c.Hosts, c.Interfaces = hosts, "127.0.0.1" }
}

// listen opens the rank's mesh, unless the ranks are joined directly or by MPI.
func (r *rank) listen(answer *control.Notice) (err error) {
	p := r.process
	if len(p.ranks) < p.config.Ranks {
		answer.Terms = terms(p.config)
	}
	switch {
	case p.direct:
	case p.config.Transport == settings.MPI:
		answer.Address, err = r.addressInMPI()
	default:
		if r.mesh, err = mesh.Listen(r.node.Rank(), p.config, p.secret, r.node, r.lose); err == nil {
			answer.Address = r.mesh.Address()
		}
	}
	return err
}

func (r *rank) lose(err error) { r.report(control.Lost, err) }

func (r *rank) expose(answer *control.Notice) (err error) {
	if r.mesh == nil {
		answer.Address, err = r.addressInMPI()
		return err
	}
	err = r.mesh.Expose()
	answer.Address = r.mesh.Address()
	return err
}

func (r *rank) connect(order control.Order) {
	p, connected := r.process, func() { r.notify(control.Notice{Kind: control.Answer}) }
	if p.direct {
		connected()
		return
	}
	for _, address := range order.Addresses {
		if address.Host == order.Addresses[r.node.Rank()].Host {
			r.node.OnHost++
		}
		r.node.Wired = r.node.Wired || address.Shared == "" || address.Host != order.Addresses[0].Host
	}
	pace := p.pace(transport.NeighbourhoodOf(r.node.Rank(), order.Addresses, p.config.Cores))
	if r.mesh == nil {
		if err := r.connectByMPI(pace); err != nil {
			r.node.Fail(err)
			return
		}
		connected()
		return
	}
	own, shortcut := r.mesh.Address(), r.mesh.Shortcut()
	r.node.Nearby.Possible = len(order.Addresses) > 1 && !r.node.Wired
	switch {
	case !r.mesh.Polls():
		pace = node.Pace{Yield: processor.YieldGoroutine}
	case pace.Burst == 1:
		shortcut = nil // it never yields
	case own.Shared == "" || slices.ContainsFunc(order.Addresses, func(a control.Address) bool { return a.Host != own.Host }):
		pace.Burst = 8 // each poll is a system call
	}
	if p.config.Jitter {
		r.delayed = local.NewDelayed(r.mesh, p.config, uint64(node.Par))
		r.node.Use(r.delayed, nil, node.Pace{Yield: processor.YieldGoroutine})
	} else {
		r.node.Use(r.mesh, shortcut, pace)
	}
	r.mesh.Connect(order.Addresses, order.Tree, connected)
}

// spinPerRank is how long a waiter polls in vain before it parks, which costs
// as much as many messages. Ranks that share a core share that time too.
const spinPerRank = 500 * time.Microsecond

// pace chooses how a rank waits on a transport whose polls are cheap.
func (p *process) pace(n transport.Neighbourhood) node.Pace {
	pace := node.Pace{Burst: 50, Spin: spinPerRank * time.Duration(n.Crowding), Yield: processor.Yielder(n.Place, n.Ranks)}
	if len(p.ranks) > 1 {
		pace.Spin, pace.Yield = spinPerRank/10, processor.YieldGoroutine // a switch of goroutines is cheap
	}
	if n.Crowding > 1 {
		pace.Burst = 1
	}
	return pace
}
