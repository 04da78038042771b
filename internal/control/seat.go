package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/commopt/commopt/internal/control/handshake"
	"github.com/commopt/commopt/internal/control/reach"
	"github.com/commopt/commopt/internal/control/settings"
)

// The variables that make a process one rank of a job.
const (
	rankVariable        = "COMMOPT_RANK"
	secretVariable      = "COMMOPT_SECRET"
	coordinatorVariable = "COMMOPT_COORDINATOR"
	rendezvousVariable  = "COMMOPT_RENDEZVOUS"
)

// rendezvousPatience is how long a rank waits for rank 0 to start listening.
const rendezvousPatience = time.Minute

// A Seat is a process's place in a job of several processes.
type Seat struct {
	Rank    int
	Secret  string
	Address string // of the coordinator
	// Rendezvous means that there is no commopt launcher, and that rank 0 is
	// to run the coordinator at Address.
	Rendezvous bool
}

// Environment returns the NAME=value pairs that give a launcher's child its seat.
func (s Seat) Environment() []string {
	return []string{
		rankVariable + "=" + strconv.Itoa(s.Rank),
		secretVariable + "=" + s.Secret,
		coordinatorVariable + "=" + s.Address,
		rendezvousVariable + "=",
	}
}

// TakeSeat returns this process's seat in a job of the given size, or nil if
// it was started alone. It removes the variables, so that the process's
// children neither learn the secret nor take themselves for this rank.
func TakeSeat(ranks int) (*Seat, error) {
	take := func(name string) string {
		defer func() { _ = os.Unsetenv(name) }()
		return os.Getenv(name)
	}
	rank, rendezvous := take(rankVariable), take(rendezvousVariable)
	s := &Seat{Secret: take(secretVariable), Address: take(coordinatorVariable)}
	if s.Address == "" {
		s.Address, s.Rendezvous = rendezvous, true
	}
	if rank == "" && s.Address == "" {
		return nil, nil
	}
	if rank == "" || s.Address == "" || s.Secret == "" || os.Getenv("COMMOPT_N") == "" {
		return nil, fmt.Errorf("a rank needs all of COMMOPT_N, %s, %s and %s", rankVariable, secretVariable, rendezvousVariable)
	}
	var err error
	if s.Rank, err = strconv.Atoi(rank); err != nil || s.Rank < 0 || s.Rank >= ranks {
		return nil, fmt.Errorf("invalid value %q for %s: want 0 to %d", rank, rankVariable, ranks-1)
	}
	return s, nil
}

// Dial connects to the coordinator. At a rendezvous it keeps trying, for the
// job's timeout if there is one, since rank 0 may start last.
func (s Seat) Dial(job settings.Settings) (*Line[Order, Notice], error) {
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(job.Timeout, rendezvousPatience))
	defer cancel()
	gate := reach.NewGate(s.Secret, s.Rank, job.Network)
	conn, err := gate.Dial(ctx, handshake.Coordinator, s.Address)
	for err != nil && s.Rendezvous && ctx.Err() == nil && !isFinal(err) {
		time.Sleep(10 * time.Millisecond)
		if ctx.Err() == nil {
			conn, err = gate.Dial(ctx, handshake.Coordinator, s.Address)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot join the job at %w", err)
	}
	return newLine[Order, Notice](conn), nil
}

func isFinal(err error) bool {
	_, badAddress := errors.AsType[*net.AddrError](err)
	return badAddress || errors.Is(err, handshake.ErrStranger) || errors.Is(err, handshake.ErrVersion)
}
