package job

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/commopt/commopt/internal/job/control"
	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/partition"
	"github.com/commopt/commopt/internal/job/control/rendezvous"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
)

// reportersLead is the time that another process gets to report a failure,
// before this one exits and a launcher may kill them all.
const reportersLead = 500 * time.Millisecond

// runAsClient runs a rank whose coordinator is in another process.
func runAsClient(c *config.Config, member *rendezvous.Member, body func(*node.Node) error) error {
	line, secret, err := member.Join(c.Settings)
	switch {
	case errors.Is(err, rendezvous.ErrCalledOff):
		return errReported
	case errors.Is(err, handshake.ErrVersion): // the coordinator has seen that too
		time.Sleep(reportersLead)
		return errReported
	case err != nil:
		return fmt.Errorf("rank %d: %w", member.Rank, err)
	}
	defer line.Close()
	p := &process{config: c, body: body, secret: secret}
	r := p.addRank(member.Rank, line.Send)
	defer p.close(exitGrace)

	var patience time.Duration
	if !member.Led && c.Timeout > 0 {
		patience = c.Timeout + control.HostsLead
	}
	for deputy := 1; ; {
		order, err := line.ReceiveWithin(patience)
		if err != nil {
			err = describeLoss(c, member, err)
			r.node.Abort(err)
			if member.Led || member.Rank == deputy {
				announce(err)
			} else {
				time.Sleep(reportersLead)
			}
			return errReported
		}
		r.obey(order)
		switch order.Kind {
		case control.Connect:
			deputy = deputyAmong(order.Addresses)
		case control.End:
			if !r.isInMPI() {
				return nil
			}
			// Rank 0 hangs up once every rank has settled. Cut off, MPI would wait for ever to finalize.
			if last, err := line.ReceiveWithin(patience); last.Kind == control.Abort || partition.Is(err) {
				return errReported
			}
			return nil
		case control.Abort:
			return errReported
		}
	}
}

// deputyAmong chooses the rank that reports the loss of rank 0: if possible,
// one that would not be lost with its host.
func deputyAmong(addresses []control.Address) int {
	return max(1, slices.IndexFunc(addresses, func(a control.Address) bool { return a.Host != addresses[0].Host }))
}

// describeLoss explains a broken line to the coordinator.
func describeLoss(c *config.Config, member *rendezvous.Member, err error) error {
	switch {
	case member.Led:
		return fmt.Errorf("rank %d: the launcher has gone: %w", member.Rank, err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("%w: rank 0 sent no heartbeat for %v", control.ErrTimeout, c.Timeout)
	case partition.Is(err):
		return fmt.Errorf("rank %d is cut off from rank 0, whose host has not answered for %v", member.Rank, c.NetworkTimeout)
	}
	return fmt.Errorf("rank 0 has gone before the end of the job: %s", control.WaysToGo)
}
