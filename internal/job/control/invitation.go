package control

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/commopt/commopt/internal/job/control/handshake"
	"github.com/commopt/commopt/internal/job/control/partition"
	"github.com/commopt/commopt/internal/job/control/reach"
	"github.com/commopt/commopt/internal/job/control/settings"
)

// A rank waits longer for the coordinator than that does for the rank, so that
// the coordinator's report comes first.
const (
	HostsLead   = time.Second     // on top of -timeout, where the coordinator is in rank 0
	networkLead = 2 * time.Second // on top of -network-timeout
)

// An Invitation is what it takes to join a job.
type Invitation struct {
	Addresses string // of the coordinator, as package reach lists them
	Secret    string
}

// JoinPatience is how long ranks wait for each other to turn up, where no
// launcher of ours can tell whether they are still coming.
func JoinPatience(job settings.Settings) time.Duration { return cmp.Or(job.Timeout, time.Minute) }

// Dial connects a rank to the coordinator.
func Dial(ctx context.Context, to Invitation, rank int, job settings.Settings) (*Line[Order, Notice], error) {
	conn, err := reach.NewGate(to.Secret, rank, job.Network).Dial(ctx, handshake.Coordinator, to.Addresses)
	if err != nil {
		return nil, fmt.Errorf("cannot join the job at %w", err)
	}
	partition.Bound(conn, job.NetworkTimeout+networkLead)
	return newLine[Order, Notice](conn), nil
}
