package job

import (
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/rendezvous"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
)

// latecomerGrace is how long a job that has failed at its start stays to say
// so to ranks that have yet to join.
const latecomerGrace = time.Second

// runAsHost runs rank 0 and the coordinator of a job that has no commopt launcher.
func runAsHost(c *config.Config, member *rendezvous.Member, body func(*node.Node) error) error {
	coordinator, err := control.NewCoordinator(c.Settings, c.Stderr)
	if err != nil {
		announce(err)
		member.CallOff(c.Settings)
		return errReported
	}
	coordinator.StandAlone(func(f *control.Failure) { announce(f) })
	server, secret, err := member.Host(coordinator, c.Settings)
	if err != nil {
		announce(err)
		member.CallOff(c.Settings)
		return errReported
	}
	ended, withdrawn := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(withdrawn)
		select {
		case <-coordinator.Complete():
		case <-ended:
		}
		// Whoever comes now is of a script's next job, which has the same secret.
		server.StopListening()
		member.Store.Withdraw()
	}()

	p := &process{config: c, body: body, secret: secret}
	coordinator.Join(0, p.addRank(0, func(notice control.Notice) { coordinator.Hear(0, notice) }).obey)
	_, failure := coordinator.Run()
	select {
	case <-coordinator.Complete():
	case <-time.After(latecomerGrace):
	}
	close(ended)
	<-withdrawn
	server.Close()
	p.close(exitGrace)
	if failure != nil {
		return errReported
	}
	return nil
}
