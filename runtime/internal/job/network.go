package job

import (
	"fmt"
	"runtime"
	"time"

	"github.com/commopt/commopt/internal/control"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/transport/mesh"
)

// listen opens the rank's mesh, unless the ranks are joined directly.
func (r *rank) listen(answer *control.Notice) (err error) {
	p := r.process
	if p.direct {
		return nil
	}
	r.mesh, err = mesh.Listen(r.node.Rank(), p.config, p.secret, r.node, func(err error) { r.report(control.Lost, err) })
	if err == nil {
		answer.Address = r.mesh.Address()
		answer.Terms = fmt.Sprintf("-n %d -mode %v -topology %v", p.config.Ranks, p.config.Mode, p.config.Topology)
	}
	return err
}

func (r *rank) connect(order control.Order) {
	connected := func() { r.notify(control.Notice{Kind: control.Answer}) }
	if r.mesh == nil {
		connected()
		return
	}
	neighbours := 0
	for _, address := range order.Addresses {
		if address.Host == r.mesh.Address().Host {
			neighbours++
		}
	}
	pace, shortcut := r.process.meshPace(r.mesh, neighbours), r.mesh.Shortcut()
	if pace.Burst <= 1 {
		shortcut = nil // it never yields
	}
	r.node.Use(r.mesh, shortcut, pace)
	r.mesh.Connect(order.Addresses, order.Tree, connected)
}

// meshPace chooses how a rank waits, given the number of ranks on its host.
// With a core each they spin long, since a wake-up costs as much as several
// messages. Otherwise they yield after every poll, and soon park.
func (p *process) meshPace(m *mesh.Mesh, neighbours int) node.Pace {
	pace := node.Pace{Burst: 1, Spin: 50 * time.Microsecond, Yield: mesh.YieldProcessor}
	if len(p.ranks) > 1 {
		pace.Yield = runtime.Gosched
	}
	switch {
	case !m.Polls():
		return node.Pace{Yield: runtime.Gosched}
	case neighbours > p.config.Cores:
	case m.Address().Shared == "":
		pace.Burst, pace.Spin = 8, time.Millisecond // each poll is a system call
	default:
		pace.Burst, pace.Spin = 50, time.Millisecond
	}
	return pace
}
